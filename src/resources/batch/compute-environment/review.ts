import { nameIn } from "../../../aws/arn.ts";
import { unlessDenied } from "../../../aws/errors.ts";
import { standInName } from "../../../aws/names.ts";
import { isUnknownDoc } from "../../../schema/unknown.ts";
import { environmentAddress } from "../../addresses.ts";
import type { Review } from "../../contract.ts";
import { reviewAssumedRole } from "../../iam/assumed-role.ts";
import { role } from "../../iam/role.ts";
import { gateFindings } from "../findings.ts";
import { reviewRelease } from "../job-queue/release.ts";
import { reviewAccessEntry, reviewBystander, reviewLeaving } from "./access-entry/review.ts";
import { reviewBridge } from "./bridge.ts";
import { checkCreatable, checkFit } from "./checks.ts";
import { clusterOf, desiredStateOf, type Environment, isServiceLinked } from "./environment.ts";
import { environmentFields } from "./fields.ts";

const BATCH = { service: "batch.amazonaws.com" };
const ENTRY_STATUS_PATH = ["eksConfiguration", "accessEntry", "status"];

export async function reviewEnvironment(review: Review<Environment>): Promise<void> {
  const { live, target, desired, action, bridged } = review;
  if (bridged && target) await reviewBridge(review, target);
  else if (action === "delete" || action === "replace") {
    const names = bridged ? [desired.name, standInName(desired.name)] : [desired.name];
    for (const name of names) await reviewRelease(review, environmentAddress(name), "Take it out of each queue");
  }
  if (live && (action === "delete" || action === "replace")) {
    await reviewLostRole(review, live);
    const left = clusterOf(live);
    if (left && left !== clusterOf(target)) await reviewLeaving(review, left);
  }
  if (!target) return;

  if (!isServiceLinked(target.serviceRole)) await reviewAssumedRole(review, target.serviceRole, BATCH);

  const isNew = action === "create" || action === "replace";
  if (action !== "none" && !isUnknownDoc(target.computeResources)) {
    const findings = gateFindings(review, environmentFields());
    checkFit(desired, target, findings);
    if (isNew) checkCreatable(target, findings);
  }

  const cluster = clusterOf(target);
  if (cluster && (isNew || desiredStateOf(desired))) {
    await reviewAccessEntry(review, {
      address: environmentAddress(target.name),
      cluster,
      statusPath: ENTRY_STATUS_PATH,
    });
  } else if (cluster) {
    await reviewBystander(review, target.name, cluster);
  } else if (desiredStateOf(desired)) {
    review.refuse(`'${target.name}' is not on an EKS cluster, so it has no access entry. Remove eks_configuration.`);
  }
}

async function reviewLostRole({ account, warn }: Review<Environment>, { serviceRole }: Environment): Promise<void> {
  if (isServiceLinked(serviceRole)) return;
  const name = nameIn(serviceRole);
  const outcome = await unlessDenied(account.find(role, { name }));
  if (outcome && !outcome.live && !outcome.target) {
    warn(`Its service role ${name} does not exist, and Batch needs it to finish a deletion. Restore the role.`);
  }
}
