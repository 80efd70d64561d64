import type { ResourceType } from "../define.ts";
import { computeEnvironment } from "./compute-environment/index.ts";
import { computeEnvironmentAccessEntry } from "./compute-environment-access-entry.ts";
import { jobDefinition } from "./job-definition/index.ts";

export const BATCH_TYPES: readonly ResourceType[] = [computeEnvironment, computeEnvironmentAccessEntry, jobDefinition];
