import { regionalArn } from "../../../aws/arn.ts";
import type { Aws } from "../../../aws/aws.ts";
import { unlessMissing } from "../../../aws/errors.ts";
import { allPages, fetchEach } from "../../../aws/pages.ts";
import { isUnknown } from "../../../schema/unknown.ts";
import type { Doc } from "../../../schema/value.ts";
import { clusterAddress, roleAddress } from "../../addresses.ts";
import type { Change, Findings, Impact, Outcome, Review } from "../../contract.ts";
import { defineResource, type ResourceType } from "../../define.ts";
import { fargateProfile, profileNames } from "../fargate-profile.ts";
import { CLUSTER_BUSY, clusterNames, eksCondition, eksTagging, roleUnseen } from "../shared.ts";
import { advanceMode, authenticationModeOf, modeImpact, reviewMode } from "./authentication-mode.ts";
import { type Cluster, clusterFields } from "./fields.ts";

export type { Cluster };

export const cluster: ResourceType<Cluster> = defineResource<Cluster>({
  type: "aws.eks.cluster",
  summary: "An EKS cluster. Its tags and authentication mode change in place.",
  fields: clusterFields,

  identity: ["name"],
  address: ({ name }) => clusterAddress(name),
  predict: ({ name }, scope) => ({ arn: regionalArn(scope, "eks", `cluster/${name}`) }),
  uses: (spec) => [roleAddress(spec.roleArn), roleAddress(spec.computeConfig?.nodeRoleArn)],

  check,
  align,
  impact,
  review,

  read: (aws, { name }) => read(aws, name),
  list: async (aws) => fetchEach(await clusterNames(aws), (name) => read(aws, name)),
  condition: eksCondition,
  waits: {
    create: { delay: 30, maxAttempts: 60 },
    update: { delay: 30, maxAttempts: 120 },
    delete: { delay: 30, maxAttempts: 60 },
  },
  transientErrors: [
    CLUSTER_BUSY,
    roleUnseen(/role.*does not exist|role params|trusted entity|EKS Managed Policies|role's policy must include/i),
  ],

  async create({ aws }, spec): Promise<void> {
    await aws.eks("CreateCluster", spec);
  },
  update: (operation, { live, target }) => advanceMode(operation, live, target),
  async delete({ aws }, { name }) {
    await aws.eks("DeleteCluster", { name });
  },
  tagging: eksTagging,
});

/** For a state that puts something on a cluster: that cluster, or else a refusal if the run leaves none. */
export async function requireCluster(plan: Review<Doc>, name: string): Promise<Outcome<Cluster> | undefined> {
  if (isUnknown(name)) return undefined;
  const outcome = await plan.account.find(cluster, { name });
  if (outcome.target) return outcome;
  plan.refuse(
    `There will be no cluster '${name}' in ${plan.account.aws.region}. ` +
      "Declare it with aws.eks.cluster.present, or correct cluster_name or the region.",
  );
  return undefined;
}

async function read(aws: Aws, name: string): Promise<Cluster | undefined> {
  const found = (await unlessMissing(aws.eks("DescribeCluster", { name })))?.cluster;
  return found && { ...found, name, oidc: found.identity?.oidc };
}

function check({ resourcesVpcConfig: vpc, outpostConfig }: Cluster, report: Findings): void {
  if (vpc?.subnetIds && new Set(vpc.subnetIds).size < 2 && !outpostConfig) {
    report.error(["resourcesVpcConfig", "subnetIds"], "must name at least two subnets, in different zones");
  }
  if (vpc?.endpointPublicAccess === false && vpc.endpointPrivateAccess === false) {
    report.error(["resourcesVpcConfig", "endpointPrivateAccess"], "must be true while the public endpoint is off");
  }
}

/** EKS takes a key's alias and reports the key. Only KMS could tell whether they match, and the key cannot change. */
function align(desired: Cluster, live: Cluster): Cluster {
  const byAlias = /(^|:)alias\//.test(desired.encryptionConfig?.[0]?.provider?.keyArn ?? "");
  return byAlias && live.encryptionConfig?.length ? { ...desired, encryptionConfig: live.encryptionConfig } : desired;
}

function impact(change: Change, { live, target }: { live: Cluster; target: Cluster }): Impact | undefined {
  const path = change.path.join(".");
  if (change.impact || path === "tags") return change.impact;
  if (path === "accessConfig.authenticationMode") return modeImpact(live, target);
  if (path === "computeConfig.nodeRoleArn" && change.old !== undefined) return { kind: "replace" };
  return {
    kind: "refuse",
    reason: "reconcile cannot update this on a cluster yet, so change it in EKS itself",
  };
}

async function review(plan: Review<Cluster>): Promise<void> {
  const { action, live, target } = plan;
  if (action === "update" && live && target) reviewMode(plan, live, target);
  if ((action === "create" || action === "replace") && target) reviewCreation(plan, target);
  if ((action === "delete" || action === "replace") && live) await reviewDeletion(plan, live);
  if (action === "replace") {
    plan.warn(
      "The new cluster starts empty: workloads, access entries and their policies are lost, " +
        "and Batch compute environments on the old one stop working.",
    );
  }
}

function reviewCreation({ refuse }: Review<Cluster>, target: Cluster): void {
  const withoutAdmin = target.accessConfig?.bootstrapClusterCreatorAdminPermissions === false;
  if (withoutAdmin && authenticationModeOf(target) === "CONFIG_MAP") {
    refuse(
      "With authentication mode CONFIG_MAP, only its creator can reach a new cluster. " +
        "Drop bootstrap_cluster_creator_admin_permissions, or choose API_AND_CONFIG_MAP or API.",
    );
  }
}

async function reviewDeletion({ account, refuse, after }: Review<Cluster>, live: Cluster): Promise<void> {
  const clusterName = live.name;
  const blocked = `Cluster '${clusterName}' cannot be deleted`;
  if (live.deletionProtection) refuse(`${blocked} while its deletion protection is on. Turn that off in EKS first.`);

  const [profiles, nodegroups] = await Promise.all([
    profileNames(account.aws, clusterName),
    allPages(
      (nextToken) => account.aws.eks("ListNodegroups", { clusterName, nextToken }),
      (page) => page.nodegroups,
    ),
  ]);
  const liveProfiles = profiles.map((name) => ({ clusterName, name }));
  // The engine orders a deletion after the removal of the profiles, but not a replacement.
  for (const profile of liveProfiles) after(fargateProfile.address(profile));
  const staying = account
    .including(fargateProfile, liveProfiles)
    .flatMap(({ target }) => (target?.clusterName === clusterName ? target.name : []));
  if (staying.length > 0) {
    refuse(`${blocked} while it has Fargate profiles: ${staying.join(", ")}. Declare them absent too.`);
  }
  if (nodegroups.length > 0)
    refuse(`${blocked} while it has node groups: ${nodegroups.join(", ")}. Delete them first.`);
}
