import { nameIn } from "../../../aws/arn.ts";
import { standInName } from "../../../aws/names.ts";
import { environmentAddress, queueAddress } from "../../addresses.ts";
import type { Change, Impact } from "../../contract.ts";
import { defineResource, type ResourceType } from "../../define.ts";
import { batchArn } from "../naming.ts";
import { jobQueuePermissions } from "../permissions.ts";
import { conditionOf } from "../status.ts";
import { batchTagging } from "../tagging.ts";
import { checkQueue } from "./checks.ts";
import { queueFields } from "./fields.ts";
import { createQueue, deleteQueue, TRANSIENT_ERRORS, updateQueue, WAITS } from "./operations.ts";
import { type EnvironmentOrder, isUsing, type Queue, usedBy } from "./queue.ts";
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
  align,
  impact: impactOf,
  review: (review) => reviewQueue(review),

  permissions: jobQueuePermissions,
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

function align(desired: Queue, live: Queue): Queue {
  const order = desired.computeEnvironmentOrder;
  // A queue that is halfway over a bridge has not drifted: the environment's own state brings it back.
  const isInPlace = ({ order: place, computeEnvironment }: EnvironmentOrder[number]): boolean => {
    const current = nameIn(live.computeEnvironmentOrder?.find((entry) => entry.order === place)?.computeEnvironment);
    return current === nameIn(computeEnvironment) || current === standInName(nameIn(computeEnvironment));
  };
  const isBridging =
    order?.some(({ computeEnvironment }) =>
      isUsing(live, environmentAddress(standInName(nameIn(computeEnvironment)))),
    ) &&
    order.length === live.computeEnvironmentOrder?.length &&
    order.every(isInPlace);
  return {
    ...desired,
    computeEnvironmentOrder: isBridging ? live.computeEnvironmentOrder : order,
    // Batch need not report a type, and its silence is no reason to replace a queue.
    jobQueueType: live.jobQueueType && desired.jobQueueType,
  };
}

function impactOf(change: Change): Impact | undefined {
  if (change.path[0] !== "schedulingPolicyArn" || (change.old && change.new)) return undefined;
  return { kind: "replace", reason: "Batch can swap a queue's scheduling policy, but not add or remove one" };
}
