import { asDoc } from "../schema/value.ts";
import type { Call, Service } from "./aws.ts";

/** The request members that name what a call is about, the most telling first, and the kind that each names. */
const NAMING: Record<Service, Record<string, string>> = {
  batch: {
    resourceArn: "resource",
    arn: "scheduling policy",
    arns: "scheduling policy",
    name: "scheduling policy",
    computeEnvironmentName: "compute environment",
    computeEnvironment: "compute environment",
    computeEnvironments: "compute environment",
    jobQueueName: "job queue",
    jobQueue: "job queue",
    jobQueues: "job queue",
    jobDefinitionName: "job definition",
    jobDefinition: "job definition",
    jobDefinitions: "job definition",
    consumableResourceName: "consumable resource",
    consumableResource: "consumable resource",
  },
  eks: {
    resourceArn: "resource",
    fargateProfileName: "Fargate profile",
    nodegroupName: "node group",
    addonName: "add-on",
    principalArn: "access entry",
    associationId: "pod identity association",
    clusterName: "cluster",
    name: "cluster",
  },
  iam: {
    InstanceProfileName: "instance profile",
    RoleName: "role",
    UserName: "user",
    GroupName: "group",
    PolicyArn: "policy",
    PolicyName: "policy",
    OpenIDConnectProviderArn: "OIDC provider",
    Url: "OIDC provider",
  },
  sts: {},
};

/** What a call is about, in words: "node group 'system' of cluster 'main'". A listing is about "*", as IAM has it. */
export function subjectOf({ service, input }: Call): string {
  const request = asDoc(input);
  const named = Object.entries(NAMING[service]).filter(([member]) => request[member] !== undefined);
  const [member, kind] = named[0] ?? [];
  if (!member) return "*";
  const [first, ...others] = [request[member]].flat();
  const subject = `${kind} '${first}'${others.length > 0 ? ` and ${others.length} more` : ""}`;
  const [cluster] = named.find(([, other]) => other === "cluster") ?? [];
  return cluster && kind !== "cluster" ? `${subject} of cluster '${request[cluster]}'` : subject;
}
