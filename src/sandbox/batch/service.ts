import * as sdk from "@aws-sdk/client-batch";
import type { Service } from "../core/kind.ts";
import { tagCalls } from "../core/tag-calls.ts";
import { invalid } from "./common.ts";
import { computeEnvironmentKind } from "./compute-environment.ts";
import { consumableResourceKind } from "./consumable-resource.ts";
import { jobKind } from "./job.ts";
import { jobDefinitionKind } from "./job-definition.ts";
import { jobQueueKind } from "./job-queue.ts";
import { schedulingPolicyKind } from "./scheduling-policy.ts";

const tagging = tagCalls({
  tag: sdk.TagResource$,
  untag: sdk.UntagResource$,
  list: sdk.ListTagsForResource$,
  invalid,
  notFound: invalid,
});

export const batch: Service = {
  name: "batch",
  invalid,
  kinds: [
    computeEnvironmentKind,
    jobQueueKind,
    jobDefinitionKind,
    schedulingPolicyKind,
    consumableResourceKind,
    jobKind,
    tagging,
  ],
};
