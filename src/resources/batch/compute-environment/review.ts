import { nameIn } from "../../../aws/arn.ts";
import { unlessDenied } from "../../../aws/errors.ts";
import { formatPath } from "../../../schema/spelling.ts";
import { holdsUnknown, isUnknownDoc } from "../../../schema/unknown.ts";
import { valueAt } from "../../../schema/value.ts";
import { environmentAddress } from "../../addresses.ts";
import type { Findings, Review } from "../../contract.ts";
import { role } from "../../iam/role.ts";
import { reviewAccessEntry, reviewLeaving } from "./access-entry/review.ts";
import { checkCreatable, checkFit } from "./checks.ts";
import { clusterOf, desiredStateOf, type Environment, isServiceLinked } from "./environment.ts";
import { environmentFields } from "./fields.ts";
import { queuesUsing } from "./read.ts";

const ENTRY_STATUS_PATH = ["eksConfiguration", "accessEntry", "status"];

export async function reviewEnvironment(review: Review<Environment>): Promise<void> {
  const { live, target, desired, action } = review;
  if (live && (action === "delete" || action === "replace")) {
    await reviewQueues(review, live);
    await reviewServiceRole(review, live);
    const left = clusterOf(live);
    if (left && left !== clusterOf(target)) await reviewLeaving(review, left);
  }
  if (!target) return;

  const isNew = action === "create" || action === "replace";
  if (action !== "none") checkFit(desired, target, refusing(review, target));
  if (isNew) checkCreatable(target, refusing(review, target));

  const cluster = clusterOf(target);
  if (cluster && (isNew || desiredStateOf(desired))) {
    await reviewAccessEntry(review, {
      address: environmentAddress(target.name),
      cluster,
      statusPath: ENTRY_STATUS_PATH,
    });
  } else if (desiredStateOf(desired)) {
    review.refuse(`'${target.name}' is not on an EKS cluster, so it has no access entry. Remove eks_configuration.`);
  }
}

/** Turns findings into the gate's, but for those about values that are not known yet. */
function refusing(review: Review<Environment>, target: Environment): Findings {
  const reportTo =
    (say: (message: string) => void): Findings["error"] =>
    (path, message) => {
      if (holdsUnknown(valueAt(target, path)) || isUnknownDoc(target.computeResources)) return;
      say(`${formatPath(environmentFields(), path)} ${message}.`);
    };
  return { error: reportTo(review.refuse), warning: reportTo(review.warn) };
}

async function reviewQueues({ account, action, refuse }: Review<Environment>, live: Environment): Promise<void> {
  const queues = (await queuesUsing(account.aws, live)).map((queue) => `\`${queue}\``).sort();
  if (queues.length === 0) return;
  const users = queues.length === 1 ? `job queue ${queues[0]} uses` : `job queues ${queues.join(", ")} use`;
  refuse(`Cannot ${action} '${live.name}' while ${users} it. Take it out of each queue, or delete the queue, first.`);
}

async function reviewServiceRole({ account, warn }: Review<Environment>, { serviceRole }: Environment): Promise<void> {
  if (isServiceLinked(serviceRole)) return;
  const name = nameIn(serviceRole);
  const outcome = await unlessDenied(account.find(role, { name }));
  if (outcome && !outcome.live && !outcome.target) {
    warn(`Its service role ${name} does not exist, and Batch needs it to finish a deletion. Restore the role.`);
  }
}
