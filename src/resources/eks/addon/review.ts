import { unlessDenied } from "../../../aws/errors.ts";
import type { Account, Review } from "../../contract.ts";
import { reviewAssumedRole } from "../../iam/assumed-role.ts";
import { type Cluster, requireCluster } from "../cluster/index.ts";
import { fargateProfile, profileNames } from "../fargate-profile.ts";
import { nodegroup } from "../nodegroup/index.ts";
import { nodegroupNames } from "../nodegroup/read.ts";
import type { Addon } from "./fields.ts";

export async function review(plan: Review<Addon>): Promise<void> {
  const { action, desired, target } = plan;
  if (action === "delete") {
    plan.note(
      desired.preserve
        ? "Its software stays in the cluster, and EKS stops managing it."
        : "Its software is removed from the cluster. To leave it running, say `preserve: true`.",
    );
  }
  if (!target) return;
  for (const { roleArn } of target.podIdentityAssociations ?? []) {
    await reviewAssumedRole(plan, roleArn, { service: "pods.eks.amazonaws.com", alsoNeeds: "sts:TagSession" });
  }
  if (action === "create") await reviewCreation(plan);
  else if (action === "replace") {
    plan.warn("The add-on is removed before it is installed again, and changes made to it in the cluster are lost.");
  } else await planRepair(plan);
}

async function reviewCreation(plan: Review<Addon>): Promise<void> {
  const { name, clusterName } = plan.desired;
  const host = (await requireCluster(plan, clusterName))?.target;
  if (name !== "coredns" || !host || (await unlessDenied(hasCapacity(plan.account, host))) !== false) return;
  plan.warn(
    `Cluster '${clusterName}' will have no node group or Fargate profile. ` +
      "Unless it has nodes of its own, CoreDNS stays DEGRADED and the wait for it runs out.",
  );
}

async function hasCapacity(account: Account, { name: clusterName, computeConfig }: Cluster): Promise<boolean> {
  if (computeConfig?.enabled) return true;
  const named = (names: string[]): { clusterName: string; name: string }[] =>
    names.map((name) => ({ clusterName, name }));
  return [
    ...account.including(nodegroup, named(await nodegroupNames(account.aws, clusterName))),
    ...account.including(fargateProfile, named(await profileNames(account.aws, clusterName))),
  ].some(({ target }) => target?.clusterName === clusterName);
}

/** Work that an add-on needs although its fields may all match. */
async function planRepair({ account, action, desired, live, addChange, note }: Review<Addon>): Promise<void> {
  if (live?.status === "UPDATE_FAILED") {
    addChange({ path: ["status"], old: live.status, new: "ACTIVE" });
    note("Its last update failed, so it is sent another.");
  } else if (live?.status === "DEGRADED" && action === "none" && changesCapacity(account, desired.clusterName)) {
    addChange({ path: ["status"], old: live.status, new: "ACTIVE" });
    note("This run changes where the cluster's pods can run, and then waits for the add-on to recover.");
  }
}

function changesCapacity(account: Account, clusterName: string): boolean {
  return [...account.planned(nodegroup), ...account.planned(fargateProfile)].some(
    ({ action, target }) => action !== "none" && target?.clusterName === clusterName,
  );
}
