import { nameIn } from "../../../aws/arn.ts";
import { queueAddress } from "../../addresses.ts";
import type { Change, Impact } from "../../contract.ts";
import { defineResource, type ResourceType } from "../../define.ts";
import { batchArn } from "../naming.ts";
import { conditionOf } from "../status.ts";
import { batchTagging } from "../tagging.ts";
import { checkQueue } from "./checks.ts";
import { queueFields } from "./fields.ts";
import { createQueue, deleteQueue, TRANSIENT_ERRORS, updateQueue, WAITS } from "./operations.ts";
import { type Queue, usedBy } from "./queue.ts";
import { listQueues, readQueue } from "./read.ts";
import { reviewQueue } from "./review.ts";

export const jobQueue: ResourceType<Queue> = defineResource<Queue>({
  type: "aws.batch.job_queue",
  summary: "Where jobs wait for a compute environment. Deleting or replacing it ends its jobs.",
  fields: queueFields,

  identity: ["name"],
  address: ({ name }) => queueAddress(name),
  resourceId: { of: ({ name }) => name, parse: (id) => ({ name: nameIn(id) }) },
  predict: ({ name }, scope) => ({ arn: batchArn(scope, "job-queue", name) }),
  uses: usedBy,

  check: checkQueue,
  // Batch need not report a type, and its silence is no reason to replace a queue.
  align: (desired, live) => (live.jobQueueType ? desired : { ...desired, jobQueueType: undefined }),
  impact: impactOf,
  review: (review) => reviewQueue(review),

  read: (aws, { name }) => readQueue(aws, name),
  list: (aws) => listQueues(aws),
  condition: conditionOf,
  waits: WAITS,
  transientErrors: TRANSIENT_ERRORS,

  create: createQueue,
  update: updateQueue,
  delete: deleteQueue,
  tagging: batchTagging,
});

function impactOf(change: Change): Impact | undefined {
  if (change.path[0] !== "schedulingPolicyArn" || (change.old && change.new)) return undefined;
  return { kind: "replace", reason: "Batch can swap a queue's scheduling policy, but not add or remove one" };
}
