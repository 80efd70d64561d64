import { BATCH_TYPES } from "./batch/index.ts";
import type { ResourceType } from "./define.ts";
import { EKS_TYPES } from "./eks/index.ts";
import { IAM_TYPES } from "./iam/index.ts";

/** In the order that `describe` exports them: what others stand on comes first. */
export const RESOURCE_TYPES: readonly ResourceType[] = [...IAM_TYPES, ...EKS_TYPES, ...BATCH_TYPES];
