import { nameIn } from "../../../aws/arn.ts";
import { isEmpty } from "../../../schema/value.ts";
import type { Findings } from "../../contract.ts";
import { type Queue, takesServiceJobs } from "./queue.ts";

/** What is wrong with a queue, or with the part of one that a state declares. */
export function checkQueue(queue: Queue, report: Findings): void {
  checkRepeats(queue, report);
  const forServices = takesServiceJobs(queue);
  const forContainers = !isEmpty(queue.computeEnvironmentOrder) || /^E[CK]S/.test(queue.jobQueueType ?? "");

  if (forServices && forContainers) {
    const member = isEmpty(queue.serviceEnvironmentOrder) ? "computeEnvironmentOrder" : "serviceEnvironmentOrder";
    report.error([member], "does not fit: a SAGEMAKER_TRAINING queue has only service environments, and others none");
  } else if (forServices || forContainers) {
    const [supported, jobs] = forServices ? ["TERMINATE", "SageMaker"] : ["CANCEL", "container"];
    queue.jobStateTimeLimitActions?.forEach(({ action = supported }, index) => {
      if (action === supported) return;
      report.error(["jobStateTimeLimitActions", index, "action"], `must be ${supported} in a queue of ${jobs} jobs`);
    });
  }
}

function checkRepeats({ computeEnvironmentOrder: entries = [] }: Queue, report: Findings): void {
  entries.forEach(({ order, computeEnvironment }, index) => {
    const earlier = entries.slice(0, index);
    if (order !== undefined && earlier.some((entry) => entry.order === order)) {
      report.error(["computeEnvironmentOrder", index, "order"], `repeats ${order}; give each environment its own`);
    }
    const name = computeEnvironment && nameIn(computeEnvironment);
    if (earlier.some((entry) => nameIn(entry.computeEnvironment) === name)) {
      report.error(["computeEnvironmentOrder", index, "computeEnvironment"], `repeats ${name}; list it once`);
    }
  });
}
