import type * as sdk from "@aws-sdk/client-batch";
import type { Wire } from "../core/kind.ts";
import { hasDuplicates } from "../core/values.ts";
import { checkRange, invalid, refuseMembers } from "./common.ts";
import type { Container, TaskContainer } from "./job-definition-echo.ts";

/** What `containerProperties` and an ECS task have in common. */
type Task = Pick<Container, "executionRoleArn" | "jobRoleArn" | "volumes" | "ephemeralStorage" | "runtimePlatform">;

function gibibytes(first: number, last: number, step = 1): number[] {
  return Array.from({ length: (last - first) / step + 1 }, (_, index) => (first + index * step) * 1024);
}

/** The MiB that Fargate offers for each number of vCPUs. */
const FARGATE_SIZES = new Map([
  [0.25, [512, 1024, 2048]],
  [0.5, gibibytes(1, 4)],
  [1, gibibytes(2, 8)],
  [2, gibibytes(4, 16)],
  [4, gibibytes(8, 30)],
  [8, gibibytes(16, 60, 4)],
  [16, gibibytes(32, 120, 8)],
  [32, [61440, 122880, 249856]],
]);

/** A "node" is a range of a multinode job, which may leave its size to an enclosing range. */
export function checkContainer(container: Container, platform: "fargate" | "ec2" | "node"): void {
  if (!container.image && platform !== "node") throw invalid("Container image must be provided.");
  checkTask(container, [container], platform === "fargate");
  if (platform === "fargate") {
    refuseMembers(container, ["vcpus", "memory"], "Fargate");
    if (container.ulimits?.length) throw invalid("ulimits is not applicable for Fargate.");
    return;
  }
  refuseMembers(container, ["networkConfiguration", "fargatePlatformConfiguration"], "EC2");
  const fraction = container.resourceRequirements?.find(({ value }) => !/^\d+$/.test(value));
  if (fraction) throw notNumeric(fraction);
  const unset = platform === "node" ? undefined : 0;
  checkRange("vCPU", requirement(container, "VCPU") ?? container.vcpus ?? unset, 1);
  checkRange("Memory", requirement(container, "MEMORY") ?? container.memory ?? unset, 4);
}

export function checkTasks({ taskProperties }: Wire<sdk.EcsProperties>, fargate: boolean): void {
  const [task] = taskProperties;
  if (!task || taskProperties.length > 1) throw invalid("ecsProperties must have exactly one task.");
  checkRange("The number of containers", task.containers.length, 1, 10);
  if (task.containers.every(({ essential }) => essential === false))
    throw invalid("At least one container must be essential.");
  checkTask({ ...task, jobRoleArn: task.taskRoleArn }, task.containers, fargate);
}

export function checkEks({ podProperties = {} }: Wire<sdk.EksProperties>): void {
  const { containers = [], initContainers = [] } = podProperties;
  checkRange("The number of containers", containers.length, 1, 10);
  checkRange("The number of init containers", initContainers.length, 0, 10);
  for (const { env, resources: { limits = {}, requests = {} } = {} } of [...containers, ...initContainers]) {
    checkVariables(env);
    for (const { memory, cpu } of [limits, requests]) {
      if (memory && !/^\d+Mi$/.test(memory)) throw invalid(`Memory ${memory} must be a whole number of Mi.`);
      if (cpu && !Number.isInteger(cores(cpu) * 4)) throw invalid(`cpu ${cpu} must be a multiple of 0.25.`);
    }
    for (const name of ["memory", "nvidia.com/gpu"]) {
      if (limits[name] && requests[name] && limits[name] !== requests[name]) {
        throw invalid(`The request for ${name} must equal its limit.`);
      }
    }
    if (limits.cpu && requests.cpu && cores(limits.cpu) < cores(requests.cpu)) {
      throw invalid("The limit for cpu must be at least its request.");
    }
  }
}

function cores(quantity: string): number {
  return quantity.endsWith("m") ? Number(quantity.slice(0, -1)) / 1000 : Number(quantity);
}

function notNumeric({ type, value }: Wire<sdk.ResourceRequirement>): Error {
  return invalid(
    `Value ${value} for type ${type} in resourceRequirement is not valid. Please provide a numeric value.`,
  );
}

function requirement(container: Container | TaskContainer, wanted: sdk.ResourceType): number | undefined {
  const found = container.resourceRequirements?.find(({ type }) => type === wanted);
  return found && Number(found.value);
}

function checkVariables(variables: { name?: string }[] = []): void {
  const reserved = variables.find(({ name }) => name?.startsWith("AWS_BATCH"));
  if (reserved) throw invalid(`Environment variable ${reserved.name} cannot start with AWS_BATCH.`);
}

function checkTask(task: Task, containers: (Container | TaskContainer)[], fargate: boolean): void {
  for (const { environment, resourceRequirements = [] } of containers) {
    checkVariables(environment);
    const text = resourceRequirements.find(({ value }) => !/^\d*\.?\d+$/.test(value));
    if (text) throw notNumeric(text);
    if (hasDuplicates(resourceRequirements.map(({ type }) => type)))
      throw invalid("resourceRequirements cannot repeat a type.");
  }
  for (const { efsVolumeConfiguration } of task.volumes ?? []) {
    if (efsVolumeConfiguration) checkEfs(efsVolumeConfiguration, task);
  }
  if (fargate) checkFargate(task, containers);
}

function checkEfs(efs: Wire<sdk.EFSVolumeConfiguration>, task: Task): void {
  const { accessPointId, iam } = efs.authorizationConfig ?? {};
  checkRange("transitEncryptionPort", efs.transitEncryptionPort, 0, 65535);
  if ((accessPointId || iam === "ENABLED") && efs.transitEncryption !== "ENABLED") {
    throw invalid("An EFS access point or IAM authorization requires transitEncryption to be ENABLED.");
  }
  if (accessPointId && (efs.rootDirectory || "/") !== "/")
    throw invalid("With an EFS access point, rootDirectory must be omitted or /.");
  if (iam === "ENABLED" && !task.jobRoleArn) throw invalid("EFS IAM authorization requires a job role.");
}

function checkFargate(task: Task, containers: (Container | TaskContainer)[]): void {
  if (!task.executionRoleArn) throw invalid("executionRoleArn must be provided for Fargate jobs.");
  checkRange("ephemeralStorage.sizeInGiB", task.ephemeralStorage?.sizeInGiB, 21, 200);
  if (task.volumes?.some(({ host }) => host?.sourcePath))
    throw invalid("host.sourcePath is not applicable for Fargate.");
  for (const container of containers) {
    const { linuxParameters: linux = {} } = container;
    refuseMembers(linux, ["sharedMemorySize", "maxSwap", "swappiness"], "Fargate");
    const [unsupported] = Object.entries({
      GPU: requirement(container, "GPU"),
      privileged: container.privileged,
      devices: linux.devices?.length,
      tmpfs: linux.tmpfs?.length,
    }).filter(([, used]) => used);
    if (unsupported) throw invalid(`${unsupported[0]} is not applicable for Fargate.`);
  }
  const total = (type: sdk.ResourceType): number =>
    containers.reduce((sum, one) => sum + (requirement(one, type) ?? 0), 0);
  if (!FARGATE_SIZES.get(total("VCPU"))?.includes(total("MEMORY"))) {
    throw invalid(
      `Fargate resource requirements (${total("VCPU").toFixed(2)} vCPU, ${total("MEMORY")} MiB) not valid.`,
    );
  }
  if (task.runtimePlatform?.operatingSystemFamily?.startsWith("WINDOWS")) checkWindows(task, containers);
}

function checkWindows(task: Task, containers: (Container | TaskContainer)[]): void {
  if (task.runtimePlatform?.cpuArchitecture === "ARM64") throw invalid("Windows containers must use X86_64.");
  for (const volume of task.volumes ?? []) refuseMembers(volume, ["efsVolumeConfiguration"], "Windows");
  for (const container of containers) {
    refuseMembers(container, ["linuxParameters", "user"], "Windows");
    if (container.readonlyRootFilesystem) throw invalid("readonlyRootFilesystem is not applicable for Windows.");
  }
}
