import type { ResourceType } from "../define.ts";
import { ACCESS_TYPES } from "./access/index.ts";
import { addon } from "./addon/index.ts";
import { cluster } from "./cluster/index.ts";
import { fargateProfile } from "./fargate-profile.ts";
import { nodegroup } from "./nodegroup/index.ts";

export const EKS_TYPES: readonly ResourceType[] = [cluster, fargateProfile, nodegroup, addon, ...ACCESS_TYPES];
