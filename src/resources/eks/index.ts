import type { ResourceType } from "../define.ts";
import { ACCESS_TYPES } from "./access/index.ts";
import { cluster } from "./cluster/index.ts";
import { fargateProfile } from "./fargate-profile.ts";

export const EKS_TYPES: readonly ResourceType[] = [cluster, fargateProfile, ...ACCESS_TYPES];
