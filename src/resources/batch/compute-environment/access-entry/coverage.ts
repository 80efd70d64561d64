import { stringify } from "yaml";
import { nameIn } from "../../../../aws/arn.ts";
import { unlessDenied } from "../../../../aws/errors.ts";
import { holdsUnknown, isUnknown } from "../../../../schema/unknown.ts";
import type { Account, Outcome } from "../../../contract.ts";
import type { AccessPolicyAssociation } from "../../../eks/access/entries.ts";
import { accessPolicyAssociation } from "../../../eks/access/policy-association.ts";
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
  const identity = {
    clusterName: survey.cluster,
    principalArn: batchPrincipalArn(account.aws),
    policyArn: `arn:${account.aws.partition}:eks::aws:cluster-access-policy/${NAMESPACE_POLICY}`,
  };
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
