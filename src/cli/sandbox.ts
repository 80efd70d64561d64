import { once } from "node:events";
import { Failure, messageOf } from "../failure.ts";
import { EXIT, type Host } from "./host.ts";

export interface SandboxFlags {
  port: number;
}

export async function sandboxCommand({ port }: SandboxFlags, host: Host): Promise<number> {
  const { startSandbox } = await import("../sandbox/server.ts");
  const sandbox = await startSandbox({ port }).catch((error: unknown) => {
    throw new Failure(
      `Cannot serve on port ${port}: ${messageOf(error)}. Choose another with --port; 0 picks a free one.`,
    );
  });
  host.stdout.write(`${sandbox.url}\n`);
  host.stderr.write(
    "The sandbox is up. Give that URL to --endpoint-url, with any credentials. Ctrl-C ends and forgets it.\n",
  );
  if (!host.signal.aborted) await once(host.signal, "abort");
  await sandbox.close();
  return EXIT.interrupted;
}
