import type { AssociateAccessPolicyRequest, AssociatedAccessPolicy } from "@aws-sdk/client-eks";
import { nameIn } from "../../../aws/arn.ts";
import type { Aws } from "../../../aws/aws.ts";
import { isRefusal, unlessMissing } from "../../../aws/errors.ts";
import model from "../../../aws/models/eks.json" with { type: "json" };
import { allPages, fetchEach } from "../../../aws/pages.ts";
import { shapesOf } from "../../../aws/shapes.ts";
import type { Struct } from "../../../schema/field.ts";
import { isUnknown, isUnknownDoc } from "../../../schema/unknown.ts";
import { isEmpty, type Loose } from "../../../schema/value.ts";
import { batchEntryAddress, clusterAddress } from "../../addresses.ts";
import { computeEnvironment } from "../../batch/compute-environment/index.ts";
import { computeEnvironmentAccessEntry } from "../../batch/compute-environment-access-entry.ts";
import type { Account, Findings, Review } from "../../contract.ts";
import { defineResource, type ResourceType } from "../../define.ts";
import { authenticationModeOf } from "../cluster/authentication-mode.ts";
import { requireCluster } from "../cluster/index.ts";
import { clusterNames, EKS_NAME } from "../shared.ts";

type Entry = { clusterName: string; principalArn: string };

export type AccessPolicyAssociation = Loose<AssociateAccessPolicyRequest & AssociatedAccessPolicy> &
  Entry & { policyArn: string };

/** Batch and EKS Auto Mode associate these with the entries that they create. */
const ASSOCIATED_BY_AWS = ["AWSBatchClusterPolicy", "AmazonEKSAutoNodePolicy"];

export const accessPolicyAssociation: ResourceType<AccessPolicyAssociation> = defineResource<AccessPolicyAssociation>({
  type: "aws.eks.access_policy_association",
  summary: "An access policy granted to a principal that has an access entry on an EKS cluster.",
  fields,

  identity: ["clusterName", "principalArn", "policyArn"],
  address: (spec) => ({ type: "aws.eks.access_policy_association", key: idOf(spec) }),
  exportId: ({ clusterName, principalArn, policyArn }) => `${clusterName}-${nameIn(principalArn)}-${nameIn(policyArn)}`,
  resourceId: {
    of: idOf,
    parse(id) {
      const [clusterName, principalArn, policyArn] = id.split("#");
      return policyArn ? { clusterName, principalArn, policyArn } : {};
    },
  },
  uses: ({ clusterName, principalArn }) => [
    clusterAddress(clusterName),
    isBatchRole(principalArn) ? batchEntryAddress(clusterName) : undefined,
  ],

  check,
  review,

  read: async (aws, { clusterName, principalArn, policyArn }) =>
    (await associationsOf(aws, { clusterName, principalArn })).find((found) => found.policyArn === policyArn),
  list: async (aws) => fetchEach(await clusterNames(aws), (clusterName) => declarableOn(aws, clusterName)),

  create: ({ aws }, spec) => associate(aws, spec),
  // Associating again overwrites the scope.
  update: ({ aws }, { target }) => associate(aws, target),
  async delete({ aws }, live) {
    await aws.eks("DisassociateAccessPolicy", live);
  },
});

function fields(): Struct {
  return shapesOf(model, {
    AssociateAccessPolicyRequest: {
      clusterName: EKS_NAME,
      principalArn: {
        pattern: { test: /^arn:[^:]+:iam::\d{12}:.+$/, hint: "the ARN of an IAM role or user, with its path" },
      },
      policyArn: {
        pattern: {
          test: /^arn:[^:]+:eks::aws:cluster-access-policy\/.+$/,
          hint: "an access policy's ARN, such as arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy",
        },
      },
      accessScope: { whole: true, note: "The whole cluster, or the namespaces listed." },
    },
    AccessScope: { namespaces: { unordered: true } },
  }).resource({ request: "AssociateAccessPolicyRequest", reply: "AssociatedAccessPolicy" });
}

function idOf({ clusterName, principalArn, policyArn }: AccessPolicyAssociation): string {
  return `${clusterName}#${principalArn}#${policyArn}`;
}

function isBatchRole(principalArn: string): boolean {
  return principalArn.endsWith(":role/aws-service-role/batch.amazonaws.com/AWSServiceRoleForBatch");
}

function check({ accessScope: scope }: AccessPolicyAssociation, report: Findings): void {
  if (scope === undefined || isUnknownDoc(scope)) return;
  if (scope.type === undefined) report.error(["accessScope"], "must have a type: cluster or namespace");
  if (scope.type === "namespace" && isEmpty(scope.namespaces)) {
    report.error(["accessScope"], "must list namespaces when its type is namespace");
  }
  if (scope.type === "cluster" && !isEmpty(scope.namespaces)) {
    report.error(["accessScope", "namespaces"], "must be left out when the type is cluster");
  }
}

async function review(plan: Review<AccessPolicyAssociation>): Promise<void> {
  const { clusterName, principalArn } = plan.desired;
  if (plan.action !== "create") return;
  const { live, target } = (await requireCluster(plan, clusterName)) ?? {};
  if (!target) return;

  if (authenticationModeOf(target) === "CONFIG_MAP") {
    plan.refuse(
      `Cluster '${clusterName}' has authentication mode CONFIG_MAP, which has no access policies. ` +
        "Set its access_config.authentication_mode to API_AND_CONFIG_MAP.",
    );
    return;
  }
  // EKS makes entries of its own, such as the creator's, when a cluster first takes them.
  const entriesToCome = !live || authenticationModeOf(live) === "CONFIG_MAP";
  const byBatch = isBatchRole(principalArn);
  if (isUnknown(principalArn) || (byBatch ? managesBatch(plan.account) : entriesToCome)) return;
  if (await whereEntriesExist(plan.account.aws.eks("DescribeAccessEntry", { clusterName, principalArn }))) return;
  plan.refuse(
    `${principalArn} has no access entry on cluster '${clusterName}'. ` +
      (byBatch ? "Enable eks_configuration.access_entry on its compute environments." : "Create the entry first."),
  );
}

function managesBatch(account: Account): boolean {
  const states = [...account.planned(computeEnvironment), ...account.planned(computeEnvironmentAccessEntry)];
  return states.some(({ target }) => target !== undefined);
}

/** A cluster that authenticates by ConfigMap alone has no entries, and refuses to be asked about them. */
async function whereEntriesExist<Reply>(reply: Promise<Reply>): Promise<Reply | undefined> {
  try {
    return await unlessMissing(reply);
  } catch (error) {
    if (isRefusal(error, { code: "InvalidRequestException", message: /authentication mode/i })) return undefined;
    throw error;
  }
}

async function associationsOf(aws: Aws, entry: Entry): Promise<AccessPolicyAssociation[]> {
  const associations = allPages(
    (nextToken) => aws.eks("ListAssociatedAccessPolicies", { ...entry, nextToken }),
    (page) => page.associatedAccessPolicies?.map((found) => ({ ...found, ...entry, policyArn: found.policyArn ?? "" })),
  );
  return (await whereEntriesExist(associations)) ?? [];
}

async function declarableOn(aws: Aws, clusterName: string): Promise<AccessPolicyAssociation[]> {
  const principals = allPages(
    (nextToken) => aws.eks("ListAccessEntries", { clusterName, nextToken }),
    (page) => page.accessEntries,
  );
  // Of the service-linked roles, only Batch's leaves a policy for the user to associate.
  const managedByUser = ((await whereEntriesExist(principals)) ?? []).filter(
    (principalArn) => isBatchRole(principalArn) || !principalArn.includes(":role/aws-service-role/"),
  );
  const all = await fetchEach(managedByUser, (principalArn) => associationsOf(aws, { clusterName, principalArn }));
  return all.filter(({ policyArn }) => !ASSOCIATED_BY_AWS.includes(nameIn(policyArn)));
}

async function associate(aws: Aws, spec: AccessPolicyAssociation): Promise<void> {
  await aws.eks("AssociateAccessPolicy", spec);
}
