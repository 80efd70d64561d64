import type * as sdk from "@aws-sdk/client-batch";
import type { Wire } from "../core/kind.ts";
import { reordered } from "../core/values.ts";

export type Definition = Omit<Wire<sdk.RegisterJobDefinitionRequest>, "jobDefinitionName" | "tags">;
export type Container = Wire<sdk.ContainerProperties>;
export type TaskContainer = Wire<sdk.TaskContainerProperties>;

export function runsOnFargate(definition: Definition): boolean {
  return definition.platformCapabilities?.includes("FARGATE") ?? false;
}

/** A definition as Batch gives it back: with defaults and empty lists added, and some lists in another order. */
export function asDescribed(definition: Definition): Definition {
  const { containerProperties, ecsProperties, eksProperties, nodeProperties, retryStrategy } = definition;
  const fargate = runsOnFargate(definition);
  return {
    parameters: {},
    ...definition,
    containerProperties: containerProperties && container(containerProperties, fargate),
    ecsProperties: ecsProperties && ecs(ecsProperties, fargate),
    eksProperties: eksProperties && eks(eksProperties),
    nodeProperties: nodeProperties && {
      ...nodeProperties,
      nodeRangeProperties: nodeProperties.nodeRangeProperties.map(nodeRange),
    },
    retryStrategy: retryStrategy && {
      ...retryStrategy,
      // Batch answers in lower case, which its own enumeration lacks.
      evaluateOnExit: (retryStrategy.evaluateOnExit ?? []).map((rule) => ({
        ...rule,
        action: rule.action.toLowerCase() as sdk.RetryAction,
      })),
    },
  };
}

function byName<T extends { name?: string }>(items: T[] = []): T[] {
  return reordered(items, ({ name = "" }) => name);
}

/** Batch accepts a variable with an empty value, and then discards it. */
function variables<T extends { name?: string; value?: string }>(items: T[] = []): T[] {
  return byName(items.filter(({ value }) => value));
}

function ecsContainer<T extends Container | TaskContainer>(given: T): T {
  const { linuxParameters, logConfiguration } = given;
  return {
    command: [],
    mountPoints: [],
    ulimits: [],
    ...given,
    environment: variables(given.environment),
    secrets: byName(given.secrets),
    resourceRequirements: reordered(given.resourceRequirements ?? [], ({ type }) => type),
    linuxParameters: linuxParameters && { devices: [], tmpfs: [], ...linuxParameters },
    logConfiguration: logConfiguration && { options: {}, secretOptions: [], ...logConfiguration },
  };
}

function container(given: Container, fargate: boolean): Container {
  const fargatePlatformConfiguration = { platformVersion: "LATEST", ...given.fargatePlatformConfiguration };
  return { volumes: [], ...ecsContainer(given), ...(fargate && { fargatePlatformConfiguration }) };
}

function ecs({ taskProperties }: Wire<sdk.EcsProperties>, fargate: boolean): Wire<sdk.EcsProperties> {
  return {
    taskProperties: taskProperties.map((task) => ({
      volumes: [],
      ...(fargate && { platformVersion: "LATEST" }),
      ...task,
      containers: byName(task.containers).map((given) => ({ essential: true, dependsOn: [], ...ecsContainer(given) })),
    })),
  };
}

function eksContainer(given: Wire<sdk.EksContainer>): Wire<sdk.EksContainer> {
  return { command: [], args: [], volumeMounts: [], ...given, env: variables(given.env) };
}

function eks({ podProperties: pod = {} }: Wire<sdk.EksProperties>): Wire<sdk.EksProperties> {
  return {
    podProperties: {
      hostNetwork: true,
      imagePullSecrets: [],
      volumes: [],
      ...pod,
      containers: byName(pod.containers).map(eksContainer),
      initContainers: (pod.initContainers ?? []).map(eksContainer),
    },
  };
}

function nodeRange(range: Wire<sdk.NodeRangeProperty>): Wire<sdk.NodeRangeProperty> {
  return {
    instanceTypes: [],
    ...range,
    container: range.container && container(range.container, false),
    ecsProperties: range.ecsProperties && ecs(range.ecsProperties, false),
    eksProperties: range.eksProperties && eks(range.eksProperties),
  };
}
