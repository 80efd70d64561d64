import { join } from "node:path";
import { Cloud } from "../aws/cloud.ts";
import { Failure, messageOf } from "../failure.ts";
import { painterFor, printable } from "../output/terminal.ts";
import type { Sandbox } from "../sandbox/server.ts";
import type { GlobalFlags, Host } from "./host.ts";

/** Runs `work` against AWS, or against the sandbox stored in the working folder. */
export async function withCloud<Result>(
  flags: GlobalFlags,
  host: Host,
  work: (cloud: Cloud) => Promise<Result>,
): Promise<Result> {
  const sandbox = flags.sandbox ? await openSandbox(host.cwd) : undefined;
  const paint = painterFor(host.stderr);
  const options = { ...flags, endpointUrl: sandbox?.url ?? flags.endpointUrl, signal: host.signal };
  const cloud = new Cloud(options, ({ aws, callerArn }) => {
    const place = `${sandbox ? "Sandbox account" : "Account"} ${aws.accountId}, region ${aws.region}, as ${callerArn}`;
    host.stderr.write(`${paint("dim", printable(place))}\n`);
  });
  try {
    return await work(cloud);
  } finally {
    cloud.close();
    await sandbox?.close();
  }
}

async function openSandbox(cwd: string): Promise<Sandbox> {
  const { startStoredSandbox } = await import("../sandbox/stored.ts");
  return startStoredSandbox(join(cwd, ".reconcile", "sandbox.json")).catch((error: unknown) => {
    throw new Failure(messageOf(error));
  });
}
