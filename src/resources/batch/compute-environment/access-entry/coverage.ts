import { stringify } from "yaml";
import { nameIn } from "../../../../aws/arn.ts";
import { unlessDenied } from "../../../../aws/errors.ts";
import { holdsUnknown, isUnknown } from "../../../../schema/unknown.ts";
import type { Account, Outcome, Review } from "../../../contract.ts";
import type { AccessPolicyAssociation } from "../../../eks/access/entries.ts";
import { accessPolicyAssociation } from "../../../eks/access/policy-association.ts";
import type { Environment } from "../environment.ts";
import { batchPrincipalArn } from "./entry.ts";
import type { Member, Survey } from "./survey.ts";

export const NAMESPACE_POLICY = "AWSBatchNamespacePolicy";

/** The environments whose namespace Batch's entry gives no access to, once the run has ended. */
export interface Gap {
  members: Member[];
  /** The state that closes it, as YAML, after a line that says what to do with it. */
  remedy: string;
}

/** Undefined if every namespace is covered, or if that cannot be told. */
export async function coverageGap(account: Account, survey: Survey): Promise<Gap | undefined> {
  const identity = namespaceGrant(account, survey.cluster);
  const grant = await unlessDenied(account.find<AccessPolicyAssociation>(accessPolicyAssociation, identity));
  const scope = grant?.target?.accessScope;
  if (!grant || scope?.type === "cluster" || holdsUnknown(scope)) return undefined;

  const covered = scope?.namespaces ?? [];
  const members = survey.members.filter(
    ({ namespace }) => !isUnknown(namespace) && !covered.some((pattern) => matches(pattern, namespace)),
  );
  if (members.length === 0) return undefined;
  // Associating again overwrites the scope, so the state must repeat what is covered already.
  const namespaces = [...new Set([...covered, ...members.map(({ namespace }) => namespace)])].sort();
  return { members, remedy: `${instruction(grant)}:\n${stateFor(identity, namespaces)}` };
}

/** For a bridge to another namespace or cluster, which has jobs in both for a while. */
export async function reviewCrossing(
  review: Review<Environment>,
  live: Environment,
  target: Environment,
): Promise<void> {
  const { account, force, after, warn, refuse } = review;
  const [from, to] = [live.eksConfiguration, target.eksConfiguration];
  if (!from || !to) return;
  if (from.eksClusterArn !== to.eksClusterArn) {
    return warn(
      `Where the new cluster needs ${NAMESPACE_POLICY}, jobs stay RUNNABLE until this replacement has ended.`,
    );
  }
  const namespaces = [from.kubernetesNamespace ?? "", to.kubernetesNamespace ?? ""];
  if (from.kubernetesNamespace === to.kubernetesNamespace || from.accessEntry?.status !== "ACTIVE") return;

  const identity = namespaceGrant(account, nameIn(to.eksClusterArn));
  after(accessPolicyAssociation.address(identity));
  const grant = await unlessDenied(account.find(accessPolicyAssociation, identity));
  const scope = grant?.target?.accessScope;
  const isCovered = (namespace: string): boolean =>
    (scope?.namespaces ?? []).some((pattern) => matches(pattern, namespace));
  if (!grant || scope?.type === "cluster" || holdsUnknown([scope, namespaces]) || namespaces.every(isCovered)) return;
  const hazard = `Jobs run in both ${namespaces.join(" and ")} during the move, and ${NAMESPACE_POLICY} would not cover both.`;
  if (force) warn(hazard);
  else refuse(`${hazard} List both for this run and drop the old one afterwards, or accept that with force: true.`);
}

function namespaceGrant({ aws }: Account, clusterName: string): AccessPolicyAssociation {
  const policyArn = `arn:${aws.partition}:eks::aws:cluster-access-policy/${NAMESPACE_POLICY}`;
  return { clusterName, principalArn: batchPrincipalArn(aws), policyArn };
}

/** EKS takes `dev-*` for every namespace that begins so. */
function matches(pattern: string, namespace: string): boolean {
  return pattern.endsWith("*") ? namespace.startsWith(pattern.slice(0, -1)) : pattern === namespace;
}

function instruction({ desired }: Outcome<AccessPolicyAssociation>): string {
  return desired ? `Put this in place of the state for ${nameIn(desired.policyArn)}` : "Add this state";
}

function stateFor({ clusterName, principalArn, policyArn }: AccessPolicyAssociation, namespaces: string[]): string {
  const args = {
    cluster_name: clusterName,
    principal_arn: principalArn,
    policy_arn: policyArn,
    access_scope: { type: "namespace", namespaces },
  };
  const state = { [`${clusterName}-batch-namespaces`]: { [`${accessPolicyAssociation.type}.present`]: args } };
  return stringify(state, { lineWidth: 0 }).trimEnd();
}

export function jobsOf(members: readonly Member[]): string {
  return `jobs of ${members.map(({ name, namespace }) => `\`${name}\` (namespace ${namespace})`).join(", ")}`;
}

export function runnableWarning(members: readonly Member[], { remedy }: Gap): string {
  const cause = `Batch's access entry overrides aws-auth, and no ${NAMESPACE_POLICY} lets it in there`;
  return `The ${jobsOf(members)} will stay RUNNABLE: ${cause}. ${remedy}`;
}
