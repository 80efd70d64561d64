import { nameIn } from "../../../aws/arn.ts";
import { standInName } from "../../../aws/names.ts";
import { environmentAddress, queueAddress } from "../../addresses.ts";
import type { Operation, Review } from "../../contract.ts";
import { setEnvironmentOrder } from "../job-queue/operations.ts";
import { environmentsOf, isUsing } from "../job-queue/queue.ts";
import { queuesUsing, readQueue } from "../job-queue/read.ts";
import { holdingQueues } from "../job-queue/release.ts";
import { kindsConflict } from "../job-queue/review.ts";
import { reviewCrossing } from "./access-entry/coverage.ts";
import { jobsOn } from "./drain.ts";
import type { Environment } from "./environment.ts";
import { computeEnvironment } from "./index.ts";

/** Entries are swapped in place, since a queue holds at most three. */
export async function moveQueues(operation: Operation<Environment>, from: Environment, to: Environment): Promise<void> {
  const { aws, exclusively } = operation;
  const leaving = environmentAddress(from.name);
  for (const { name } of await queuesUsing(aws, leaving)) {
    // The run may be replacing another environment of the same queue, and the order is written whole.
    await exclusively(queueAddress(name), async () => {
      const queue = await readQueue(aws, name);
      if (!queue || !isUsing(queue, leaving)) return;
      const hasBoth = isUsing(queue, environmentAddress(to.name));
      const order = (queue.computeEnvironmentOrder ?? []).flatMap((entry) => {
        if (nameIn(entry.computeEnvironment) !== from.name) return [entry];
        return hasBoth ? [] : [{ ...entry, computeEnvironment: to.name }];
      });
      await setEnvironmentOrder(operation, name, order);
    });
  }
}

/** Names the queues that a bridge moves, and refuses it where Batch would refuse a move. */
export async function reviewBridge(review: Review<Environment>, target: Environment): Promise<void> {
  const { account, live, action, refuse, note } = review;
  const names = [target.name, standInName(target.name)];
  const queues = (await Promise.all(names.map((name) => holdingQueues(review, environmentAddress(name))))).flat();
  for (const queue of queues) {
    const others = environmentsOf(queue)
      .map(nameIn)
      .filter((name) => !names.includes(name));
    const siblings = await Promise.all(
      others.map(async (name) => (await account.find(computeEnvironment, { name })).live),
    );
    const conflict = kindsConflict(queue, [target, ...siblings.filter((sibling) => sibling !== undefined)]);
    if (conflict)
      refuse(`The new environment cannot take the old one's place in job queue \`${queue.name}\`. ${conflict}`);
  }
  if (queues.length > 0)
    note(
      `Moves these job queues: ${queues
        .map(({ name }) => `\`${name}\``)
        .sort()
        .join(", ")}.`,
    );

  if (live && action === "replace") await reviewCrossing(review, live, target);

  // Also shows now, rather than halfway, whether the caller may look at jobs.
  const jobs = live && action === "replace" ? await jobsOn(account.aws, live) : [];
  if (jobs.length > 0) note(`Waits for its running jobs (${jobs.length}) to end, within the state's delete timeout.`);
}
