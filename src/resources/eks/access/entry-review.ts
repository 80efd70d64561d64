import { nameIn } from "../../../aws/arn.ts";
import { unlessDenied } from "../../../aws/errors.ts";
import { isUnknown } from "../../../schema/unknown.ts";
import { clusterOf } from "../../batch/compute-environment/environment.ts";
import { computeEnvironment } from "../../batch/compute-environment/index.ts";
import type { Outcome, Review } from "../../contract.ts";
import { type Role, role } from "../../iam/role.ts";
import { fargateProfile } from "../fargate-profile.ts";
import { nodegroup } from "../nodegroup/index.ts";
import {
  type AccessEntry,
  associationsOf,
  describeGrant,
  isForNodes,
  requireClusterWithEntries,
  unfitForNodes,
} from "./entries.ts";
import { accessEntry } from "./entry.ts";
import { accessPolicyAssociation } from "./policy-association.ts";
import { hasPathOf, isBatchRole, isOwnRole, isServiceLinkedRole } from "./principal.ts";
import { renewal } from "./renewal.ts";

type Plan = Review<AccessEntry>;

export async function reviewEntry(plan: Plan): Promise<void> {
  const { action, desired, live, target } = plan;
  if (isServiceLinkedRole(desired.principalArn)) {
    if (action !== "none") refuseServiceLinked(plan);
    return;
  }
  if (action === "create") await requireClusterWithEntries(plan, desired.clusterName);
  if (live && (action === "delete" || action === "replace")) await reviewRemoval(plan, live);
  if (!target) return;

  if (isForNodes(target) && !isUnknown(target.type) && unfitForNodes(desired).length > 0) {
    plan.refuse(`EKS chooses the username and groups of a ${target.type} entry. Remove them, or say type: STANDARD.`);
  }
  if (!isOwnRole(desired.principalArn, plan.account.aws)) return;
  const principal = await unlessDenied(plan.account.find(role, { name: nameIn(desired.principalArn) }));
  if (principal && isRoleThere(plan, principal) && live && action !== "replace") await reviewAge(plan, live, principal);
}

function refuseServiceLinked({ desired, refuse }: Plan): void {
  const remedy = isBatchRole(desired.principalArn)
    ? "Set eks_configuration.access_entry on the compute environments instead."
    : "Remove this state.";
  refuse(`Only AWS may create, change or delete the access entry of a service-linked role. ${remedy}`);
}

/** Says so if the run leaves no role with the entry's ARN. */
function isRoleThere(plan: Plan, { target, desired }: Outcome<Role>): boolean {
  const { principalArn } = plan.desired;
  if (target && hasPathOf(principalArn, target)) return true;
  // The gate itself refuses the use of a role that the files remove.
  if (!target && desired) return false;
  const name = nameIn(principalArn);
  const problem = target
    ? `Role '${name}' has the path ${target.Path ?? "/"}, which is part of its ARN. Correct principal_arn.`
    : `There is no role '${name}'. Declare it with aws.iam.role.present, or correct principal_arn.`;
  if (plan.action === "create" || plan.action === "replace") plan.refuse(problem);
  else plan.warn(`The entry admits nobody. ${problem}`);
  return false;
}

async function reviewAge(plan: Plan, live: AccessEntry, principal: Outcome<Role>): Promise<void> {
  const name = nameIn(live.principalArn);
  if (principal.action === "create" || principal.action === "replace") {
    // An entry that EKS has added since the plan was made belongs to the new role already.
    if (!(await plan.account.find(accessEntry, live)).live) return;
    await planRenewal(plan, live, `This run creates role '${name}', and the entry is bound to an earlier one`);
  } else if (isBefore(live.createdAt, principal.live?.CreateDate)) {
    const cause = `The entry is older than role '${name}', so it is bound to an earlier role and admits nobody`;
    if (plan.force) await planRenewal(plan, live, cause);
    else plan.warn(`${cause}. Say \`force: true\` to have it recreated, with its access policies kept.`);
  }
}

function isBefore(one: Date | undefined, other: Date | undefined): boolean {
  return one !== undefined && other !== undefined && one < other;
}

async function planRenewal(plan: Plan, live: AccessEntry, cause: string): Promise<void> {
  const kept = await remainingGrants(plan, live);
  plan.addChange(renewal(live));
  plan.note(`${cause}. It is deleted and created again${kept.length > 0 ? `, keeping ${kept.join(", ")}` : ""}.`);
}

async function reviewRemoval(plan: Plan, live: AccessEntry): Promise<void> {
  const lost = (await unlessDenied(remainingGrants(plan, live, { undeclaredOnly: true }))) ?? [];
  if (lost.length > 0) plan.warn(`Deleting the entry also removes its access policies: ${lost.join(", ")}.`);
  if (!isForNodes(live)) return;
  plan.note(`Nodes that run as '${nameIn(live.principalArn)}' cannot reach the cluster without their entry.`);
  waitForNodes(plan, live);
}

/** Nodes need their entry until they have drained, so whatever the run takes off the cluster goes first. */
function waitForNodes(plan: Plan, live: AccessEntry): void {
  const { clusterName, principalArn } = live;
  for (const { live: profile, target } of plan.account.planned(fargateProfile)) {
    const usesEntry = profile?.clusterName === clusterName && profile.podExecutionRoleArn === principalArn;
    if (usesEntry && target?.podExecutionRoleArn !== principalArn) plan.after(fargateProfile.address(profile));
  }
  for (const { live: group, target } of plan.account.planned(nodegroup)) {
    const usesEntry = group?.clusterName === clusterName && group.nodeRole === principalArn;
    if (usesEntry && target?.nodeRole !== principalArn) plan.after(nodegroup.address(group));
  }
  for (const { live: environment, action } of plan.account.planned(computeEnvironment)) {
    const leaves = environment && action === "delete" && nameIn(clusterOf(environment)) === clusterName;
    if (leaves) plan.after(computeEnvironment.address(environment));
  }
}

/** The entry's policies but those that the run disassociates, which it then does first. */
async function remainingGrants(plan: Plan, live: AccessEntry, { undeclaredOnly = false } = {}): Promise<string[]> {
  const remaining: string[] = [];
  for (const grant of await associationsOf(plan.account.aws, live)) {
    const isDeclared = plan.account.declares(accessPolicyAssociation, grant);
    if (isDeclared && !(await plan.account.find(accessPolicyAssociation, grant)).target) {
      plan.after(accessPolicyAssociation.address(grant));
    } else if (!(isDeclared && undeclaredOnly)) {
      remaining.push(describeGrant(grant));
    }
  }
  return remaining;
}
