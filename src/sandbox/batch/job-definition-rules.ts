import type * as sdk from "@aws-sdk/client-batch";
import type { Wire } from "../core/kind.ts";
import { membersSet } from "../core/values.ts";
import { checkRange, invalid, refuseMembers } from "./common.ts";
import { checkContainer, checkEks, checkTasks } from "./container-rules.ts";
import { type Definition, runsOnFargate } from "./job-definition-echo.ts";

const MAX_BYTES = 24 * 1024;

/** Throws Batch's refusal of a definition, if it has one. */
export function checkDefinition(definition: Definition): void {
  if (Buffer.byteLength(JSON.stringify(definition)) > MAX_BYTES) {
    throw invalid(`A job definition must be at most ${MAX_BYTES} bytes.`);
  }
  checkRange("schedulingPriority", definition.schedulingPriority, 0, 9999);
  checkRange("attemptDurationSeconds", definition.timeout?.attemptDurationSeconds, 60);
  checkRetries(definition.retryStrategy);
  if (definition.platformCapabilities?.includes("MANAGED_INSTANCES") && !definition.ecsProperties) {
    throw invalid("MANAGED_INSTANCES requires ecsProperties.");
  }
  if (definition.type === "multinode") checkMultinode(definition);
  else checkSingleNode(definition);
}

function checkRetries({ attempts, evaluateOnExit = [] }: Wire<sdk.RetryStrategy> = {}): void {
  checkRange("attempts", attempts, 1, 10);
  checkRange("The number of evaluateOnExit rules", evaluateOnExit.length, 0, 5);
  if (evaluateOnExit.length > 0 && attempts === undefined) throw invalid("evaluateOnExit requires attempts.");
  for (const { action, ...patterns } of evaluateOnExit) {
    if (!/^(retry|exit)$/i.test(action)) throw invalid("The action of evaluateOnExit must be RETRY or EXIT.");
    const bad = Object.values(patterns).find((pattern) => pattern.length > 512 || /\*./.test(pattern));
    if (bad) throw invalid(`Pattern ${bad} must be at most 512 characters long, and can have * only at its end.`);
  }
}

function checkSingleNode(definition: Definition): void {
  const { containerProperties, ecsProperties, eksProperties } = definition;
  refuseMembers(definition, ["nodeProperties"], "a job definition of type container");
  if (membersSet(definition, ["containerProperties", "ecsProperties", "eksProperties"]).length !== 1) {
    throw invalid("Exactly one of containerProperties, ecsProperties and eksProperties must be provided.");
  }
  if (containerProperties) checkContainer(containerProperties, runsOnFargate(definition) ? "fargate" : "ec2");
  if (ecsProperties) checkTasks(ecsProperties, runsOnFargate(definition));
  if (eksProperties) {
    if (definition.platformCapabilities?.length || definition.propagateTags) {
      throw invalid("platformCapabilities and propagateTags are not applicable for EKS.");
    }
    checkEks(eksProperties);
  }
}

function checkMultinode(definition: Definition): void {
  if (!definition.nodeProperties) throw invalid("nodeProperties must be provided for type multinode.");
  if (runsOnFargate(definition)) throw invalid("Fargate does not support multinode jobs.");
  refuseMembers(definition, ["containerProperties", "ecsProperties", "eksProperties"], "type multinode");
  const { numNodes, mainNode, nodeRangeProperties } = definition.nodeProperties;
  checkRange("mainNode", mainNode, 0, numNodes - 1);

  let uncovered = 0;
  const ranges = nodeRangeProperties.map(({ targetNodes }) => nodesOf(targetNodes, numNodes));
  for (const { first, last } of ranges.sort((a, b) => a.first - b.first)) {
    if (first <= uncovered) uncovered = Math.max(uncovered, last + 1);
  }
  if (uncovered < numNodes)
    throw invalid(`nodeRangeProperties must cover all nodes, but none covers node ${uncovered}.`);

  for (const { container, ecsProperties, eksProperties } of nodeRangeProperties) {
    if (container) checkContainer(container, "node");
    if (ecsProperties) checkTasks(ecsProperties, false);
    if (eksProperties) checkEks(eksProperties);
  }
}

function nodesOf(targetNodes: string, numNodes: number): { first: number; last: number } {
  const [first, last = first] = targetNodes.split(":");
  const range = { first: Number(first || 0), last: Number(last || numNodes - 1) };
  if (!/^(\d+|\d*:\d*)$/.test(targetNodes) || range.first > range.last || range.last >= numNodes) {
    throw invalid(`targetNodes ${targetNodes} is not a range of the ${numNodes} nodes.`);
  }
  return range;
}
