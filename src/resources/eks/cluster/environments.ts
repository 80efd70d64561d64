import { unlessDenied } from "../../../aws/errors.ts";
import { environmentAddress } from "../../addresses.ts";
import { forecast } from "../../batch/compute-environment/access-entry/forecast.ts";
import { surveyCluster } from "../../batch/compute-environment/access-entry/survey.ts";
import { clusterOf } from "../../batch/compute-environment/environment.ts";
import { computeEnvironment } from "../../batch/compute-environment/index.ts";
import { listEnvironments } from "../../batch/compute-environment/read.ts";
import type { Review } from "../../contract.ts";
import type { Cluster } from "./fields.ts";

// What a cluster's changes do to the Batch compute environments on it. EKS knows nothing of them, and stops nothing.
// A caller who may not read Batch is not held up.

/** For a cluster that is deleted or replaced. */
export async function reviewOrphans(plan: Review<Cluster>, { name, arn }: Cluster): Promise<void> {
  const listed = await unlessDenied(listEnvironments(plan.account.aws));
  const orphans: string[] = [];
  for (const { live, target } of plan.account.including(computeEnvironment, listed ?? [])) {
    if (!live || clusterOf(live) !== arn) continue;
    if (clusterOf(target) === arn) orphans.push(live.name);
    else plan.after(environmentAddress(live.name));
  }
  if (orphans.length === 0) return;
  const hazard =
    `These Batch compute environments run on cluster '${name}', and would stop working for good, ` +
    `even on a new cluster of that name: ${orphans.sort().join(", ")}.`;
  if (plan.force) plan.warn(hazard);
  else plan.refuse(`${hazard} Declare them absent too, or say \`force: true\`.`);
}

/** For a cluster that moves to authentication mode API, where an access entry is Batch's only way in. */
export async function reviewLockouts(plan: Review<Cluster>, { arn = "" }: Cluster): Promise<void> {
  const survey = await unlessDenied(surveyCluster(plan.account, arn));
  if (!survey) return;
  const hasEntry = forecast(survey).status === "ACTIVE";
  const affected = survey.members
    .filter(({ existing, desiredState }) => existing && (!hasEntry || desiredState === "DISABLED"))
    .map(({ name, desiredState }) => `${name} (${desiredState === "DISABLED" ? desiredState : "INACTIVE"})`);
  if (affected.length === 0) return;
  const hazard = hasEntry
    ? "These Batch compute environments decline the access entry that becomes their only way into the cluster"
    : "These Batch compute environments have no access entry, and lose their way into the cluster";
  const say = plan.force ? plan.warn : plan.refuse;
  say(`${hazard}: ${affected.join(", ")}. Declare their access entry with desired_state: ENABLED.`);
}
