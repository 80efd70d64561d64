import { queueAddress } from "../../addresses.ts";
import type { Address, Review } from "../../contract.ts";
import { jobQueue } from "./index.ts";
import { isUsing } from "./queue.ts";
import { queuesUsing } from "./read.ts";

/**
 * For an environment or a policy that is to be deleted or replaced. It waits for the queues that the run makes let go
 * of it, and is refused for those that hold on. `remedy` says how a queue lets go.
 */
export async function reviewRelease(review: Review<unknown>, used: Address, remedy: string): Promise<void> {
  const { account, action, after, refuse } = review;
  const holding: string[] = [];
  for (const { live, target } of account.including(jobQueue, await queuesUsing(account.aws, used))) {
    if (!live || !isUsing(live, used)) continue;
    if (isUsing(target, used)) holding.push(`\`${live.name}\``);
    else after(queueAddress(live.name));
  }
  if (holding.length === 0) return;
  const users = holding.length === 1 ? `job queue ${holding[0]} uses` : `job queues ${holding.sort().join(", ")} use`;
  refuse(`Cannot ${action} '${used.key}' while ${users} it. ${remedy}, or delete the queue.`);
}
