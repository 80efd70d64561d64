import type { AccessScope } from "@aws-sdk/client-eks";
import { nameIn } from "../../../../aws/arn.ts";
import { unlessDenied } from "../../../../aws/errors.ts";
import type { Loose } from "../../../../schema/value.ts";
import type { Account } from "../../../contract.ts";
import { type AccessPolicyAssociation, accessPolicyAssociation } from "../../../eks/access/policy-association.ts";
import { SERVICE_LINKED_ROLE } from "../environment.ts";
import { batchPrincipalArn } from "./entry.ts";
import type { Member, Survey } from "./survey.ts";

export const NAMESPACE_POLICY = "AWSBatchNamespacePolicy";

/** The environments whose namespace Batch's entry gives no access to, once the run has ended. */
export async function uncoveredMembers(account: Account, survey: Survey): Promise<Member[]> {
  const scope = await policyScope(account, survey);
  if (scope?.type === "cluster") return [];
  return survey.members.filter(({ namespace }) => !scope?.namespaces?.some((pattern) => matches(pattern, namespace)));
}

async function policyScope(account: Account, { cluster, mode }: Survey): Promise<Loose<AccessScope> | undefined> {
  const planned = account
    .planned(accessPolicyAssociation)
    .find(
      ({ desired }) =>
        nameIn(desired?.clusterName) === cluster &&
        nameIn(desired?.principalArn) === SERVICE_LINKED_ROLE &&
        nameIn(desired?.policyArn) === NAMESPACE_POLICY,
    );
  if (planned) return planned.target?.accessScope;
  if (mode.live === undefined || mode.live === "CONFIG_MAP") return undefined;

  const identity = {
    clusterName: cluster,
    principalArn: batchPrincipalArn(account.aws),
    policyArn: `arn:${account.aws.partition}:eks::aws:cluster-access-policy/${NAMESPACE_POLICY}`,
  };
  return (await unlessDenied(account.find<AccessPolicyAssociation>(accessPolicyAssociation, identity)))?.live
    ?.accessScope;
}

/** EKS takes `dev-*` for every namespace that begins so. */
function matches(pattern: string, namespace: string): boolean {
  return pattern.endsWith("*") ? namespace.startsWith(pattern.slice(0, -1)) : pattern === namespace;
}
