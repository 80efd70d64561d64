import type { ComputeEnvironmentDetail } from "@aws-sdk/client-batch";
import { nameIn } from "../../../aws/arn.ts";
import type { Aws } from "../../../aws/aws.ts";
import { bulkReader } from "../../../aws/bulk.ts";
import { allPages } from "../../../aws/pages.ts";
import type { Condition } from "../../contract.ts";
import { applicable, type Environment } from "./environment.ts";

export const readEnvironment = bulkReader<Environment>(100, async (aws, names) => {
  const environments = await listEnvironments(aws, names);
  return new Map(environments.map((environment) => [environment.name, environment]));
});

/** Those with the given names, or else all. */
export async function listEnvironments(aws: Aws, names?: string[]): Promise<Environment[]> {
  const details = await allPages(
    (nextToken) => aws.batch("DescribeComputeEnvironments", { computeEnvironments: names, nextToken }),
    (reply) => reply.computeEnvironments,
  );
  return details.filter(({ status }) => status !== "DELETED").map(toEnvironment);
}

function toEnvironment(detail: ComputeEnvironmentDetail): Environment {
  const { computeEnvironmentName: name = "", computeEnvironmentArn: arn, tags = {} } = detail;
  return applicable({ ...detail, name, arn, tags });
}

const CONDITIONS: Partial<Record<string, Condition["kind"]>> = {
  VALID: "ready",
  INVALID: "unhealthy",
  DELETING: "deleting",
};

export function conditionOf({ status = "CREATING", statusReason }: Environment): Condition {
  return { kind: CONDITIONS[status] ?? "busy", status, reason: statusReason };
}

/** The queues that keep an environment from being deleted. One that is on its way out only delays it. */
export async function queuesUsing(aws: Aws, { name }: Environment): Promise<string[]> {
  const queues = await allPages(
    (nextToken) => aws.batch("DescribeJobQueues", { nextToken }),
    (reply) => reply.jobQueues,
  );
  return queues
    .filter(({ status }) => status !== "DELETING" && status !== "DELETED")
    .filter((queue) => queue.computeEnvironmentOrder?.some((entry) => nameIn(entry.computeEnvironment) === name))
    .flatMap((queue) => queue.jobQueueName ?? []);
}
