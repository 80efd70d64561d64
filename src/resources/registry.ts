import { computeEnvironment } from "./batch/compute-environment/index.ts";
import { computeEnvironmentAccessEntry } from "./batch/compute-environment-access-entry.ts";
import { jobDefinition } from "./batch/job-definition/index.ts";
import type { ResourceType } from "./define.ts";
import { accessPolicyAssociation } from "./eks/access-policy-association.ts";
import { cluster } from "./eks/cluster/index.ts";
import { fargateProfile } from "./eks/fargate-profile.ts";
import { role } from "./iam/role.ts";
import { rolePolicy } from "./iam/role-policy.ts";
import { rolePolicyAttachment } from "./iam/role-policy-attachment.ts";

/** In the order that `describe` exports them: what others stand on comes first. */
export const RESOURCE_TYPES: readonly ResourceType[] = [
  role,
  rolePolicy,
  rolePolicyAttachment,
  cluster,
  fargateProfile,
  accessPolicyAssociation,
  computeEnvironment,
  computeEnvironmentAccessEntry,
  jobDefinition,
];
