import { BatchClient } from "@aws-sdk/client-batch";
import { EKSClient } from "@aws-sdk/client-eks";
import { IAMClient } from "@aws-sdk/client-iam";
import { NormalizedSchema } from "@smithy/core/schema";
import { expect, vi } from "vitest";
import { site } from "../support/site.ts";
import { straysOf } from "../support/strays.ts";
import { worldAt } from "../support/world.ts";

const CLIENTS = { batch: BatchClient, eks: EKSClient, iam: IAMClient };

/** The members that say whose a resource is: its own name, or that of what it is part of. */
const OWNERS = ["name", "cluster_name", "role_name", "compute_environment"];

function ownResources() {
  const marks = OWNERS.map((member) => `starts_with(${member} || '', '${site.prefix}')`);
  return `[?resource[?${marks.join(" || ")} || contains(url || '', '/${site.prefix}')]]`;
}

/** The members that the SDK sends. It passes over any others that a command is given. */
function sentBy({ input, schema: [, , , , request] }) {
  const members = [...NormalizedSchema.of(request).structIterator()].map(([member]) => member);
  return Object.fromEntries(Object.entries(input).filter(([member]) => members.includes(member)));
}

/** Records the calls of the product and of the tests alike, and stops a stray write before it is sent. */
function watch(service, Client, calls) {
  const { send } = Client.prototype;
  return vi.spyOn(Client.prototype, "send").mockImplementation(async function (command, ...rest) {
    const operation = command.constructor.name.replace(/Command$/, "");
    const write = !/^(Describe|Get|List)/.test(operation);
    const call = { service, operation, input: sentBy(command), accountId: site.account, region: site.region, write };
    calls.push(call);
    try {
      const strays = straysOf(call);
      if (strays.length > 0) throw new Error(`Not sent, for lack of this run's prefix: ${strays.join(", ")}`);
      return await send.call(this, command, ...rest);
    } catch (error) {
      call.error = error.name;
      throw error;
    }
  });
}

/** Runs `work` with a world on the caller's account, whose `describe` sees only this run's resources. One at a time. */
export async function onAccount(work) {
  const calls = [];
  const spies = Object.entries(CLIENTS).map(([service, Client]) => watch(service, Client, calls));
  const world = await worldAt({ flags: ["--region", site.region], clientConfig: { region: site.region }, calls });
  try {
    await work({ ...world, describe: (...args) => world.describe(...args, "--filter", ownResources()) });
    expect(calls.flatMap(straysOf)).toEqual([]);
  } finally {
    for (const spy of spies) spy.mockRestore();
    await world.close();
  }
}
