import { nameIn } from "../../../aws/arn.ts";
import { standInName } from "../../../aws/names.ts";
import { queueAddress } from "../../addresses.ts";
import type { Address, Review } from "../../contract.ts";
import { jobQueue } from "./index.ts";
import { environmentsOf, isUsing, type Queue } from "./queue.ts";
import { queuesUsing } from "./read.ts";

/** The live queues that will go on using an environment or a policy. The state waits for those that let go of it. */
export async function holdingQueues({ account, after }: Review<unknown>, used: Address): Promise<Queue[]> {
  const holding: Queue[] = [];
  for (const { live, target } of account.including(jobQueue, await queuesUsing(account.aws, used))) {
    if (!live || !isUsing(live, used)) continue;
    if (target && keeps(target, used)) holding.push(live);
    else after(queueAddress(live.name));
  }
  return holding;
}

/** A queue that is halfway over a bridge keeps the stand-in by naming the environment that it stands in for. */
function keeps(target: Queue, used: Address): boolean {
  return (
    isUsing(target, used) || environmentsOf(target).some((environment) => standInName(nameIn(environment)) === used.key)
  );
}

/** Refuses to delete or replace what a queue holds on to. `remedy` says how a queue lets go. */
export async function reviewRelease(review: Review<unknown>, used: Address, remedy: string): Promise<void> {
  const holding = (await holdingQueues(review, used)).map(({ name }) => `\`${name}\``).sort();
  if (holding.length === 0) return;
  const users = holding.length === 1 ? `job queue ${holding[0]} uses` : `job queues ${holding.join(", ")} use`;
  review.refuse(`Cannot ${review.action} '${used.key}' while ${users} it. ${remedy}, or delete the queue.`);
}
