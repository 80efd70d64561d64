import type { ResourceType } from "../define.ts";
import { accessPolicyAssociation } from "./access-policy-association.ts";
import { cluster } from "./cluster/index.ts";
import { fargateProfile } from "./fargate-profile.ts";

export const EKS_TYPES: readonly ResourceType[] = [cluster, fargateProfile, accessPolicyAssociation];
