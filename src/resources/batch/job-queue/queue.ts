import type { JobQueueDetail } from "@aws-sdk/client-batch";
import type { Loose } from "../../../schema/value.ts";
import { environmentAddress, schedulingPolicyAddress } from "../../addresses.ts";
import type { Address } from "../../contract.ts";

export type Queue = Loose<JobQueueDetail> & { name: string; arn?: string };
export type EnvironmentOrder = NonNullable<Queue["computeEnvironmentOrder"]>;

/** As written: names or ARNs. */
export function environmentsOf({ computeEnvironmentOrder = [] }: Queue): string[] {
  return computeEnvironmentOrder.flatMap((entry) => entry.computeEnvironment ?? []);
}

export function usedBy(queue: Queue): Address[] {
  const policies = queue.schedulingPolicyArn ? [schedulingPolicyAddress(queue.schedulingPolicyArn)] : [];
  return [...environmentsOf(queue).map((environment) => environmentAddress(environment)), ...policies];
}

export function isUsing(queue: Queue | undefined, { type, key }: Address): boolean {
  return queue !== undefined && usedBy(queue).some((used) => used.type === type && used.key === key);
}

/** Whether it feeds SageMaker service environments, whose jobs and rules are apart from those of containers. */
export function takesServiceJobs({ jobQueueType, serviceEnvironmentOrder = [] }: Queue): boolean {
  return jobQueueType === "SAGEMAKER_TRAINING" || serviceEnvironmentOrder.length > 0;
}
