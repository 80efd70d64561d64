import type { ResourceType } from "../define.ts";
import { computeEnvironment } from "./compute-environment/index.ts";
import { computeEnvironmentAccessEntry } from "./compute-environment-access-entry.ts";
import { consumableResource } from "./consumable-resource.ts";
import { jobDefinition } from "./job-definition/index.ts";
import { jobQueue } from "./job-queue/index.ts";
import { schedulingPolicy } from "./scheduling-policy.ts";

export const BATCH_TYPES: readonly ResourceType[] = [
  computeEnvironment,
  computeEnvironmentAccessEntry,
  schedulingPolicy,
  jobQueue,
  consumableResource,
  jobDefinition,
];
