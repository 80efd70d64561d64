import { describe, expect } from "vitest";
import {
  container,
  ecsTask,
  eksPod,
  etl,
  JOB_DEFINITION,
  multinode,
  onEc2,
  onFargate,
  ROLE_ARN,
  size,
} from "../support/job-definitions.ts";
import { present, test } from "../support/world.ts";

const sized = (vcpus, mib, ...more) => ({ resource_requirements: [...size(vcpus, mib), ...more] });
const efs = (more) => ({ volumes: [{ name: "a", efs_volume_configuration: { file_system_id: "fs-1", ...more } }] });
const windows = (more = {}, platform = {}) =>
  onFargate({ runtime_platform: { operating_system_family: "WINDOWS_SERVER_2022_CORE", ...platform }, ...more });
const retrying = (retry_strategy) => ({ ...onEc2(), retry_strategy });
const limited = (limits, requests) => eksPod({ resources: { limits, requests } });
const ulimits = [{ name: "nofile", soft_limit: 1024, hard_limit: 4096 }];
const reserved = [{ name: "AWS_BATCH_JOB_ID", value: "1" }];
const fargateTask = (...containers) => ({
  platform_capabilities: ["FARGATE"],
  ...ecsTask(containers, { execution_role_arn: ROLE_ARN }),
});

/** Arguments, and what the error says of them. */
const REFUSED = [
  [{}, "container_properties is missing"],
  [{ ...onEc2(), ...eksPod() }, "eks_properties is one too many"],
  [{ ...onEc2(), name: "etl job" }, "letters, digits, hyphens and underscores"],
  [{ ...onEc2(), platform_capabilities: ["MANAGED_INSTANCES"] }, "Use ecs_properties"],
  [{ ...onEc2(), timeout: { attempt_duration_seconds: 59 } }, "attempt_duration_seconds"],
  [retrying({ attempts: 11 }), "retry_strategy.attempts"],
  [retrying({ evaluate_on_exit: [{ on_reason: "*", action: "EXIT" }] }), "is required with evaluate_on_exit"],
  [retrying({ attempts: 2, evaluate_on_exit: [{ on_reason: "*a", action: "EXIT" }] }), "* only at its end"],

  [onEc2({ image: undefined }), "image is required"],
  [onEc2({ resource_requirements: undefined }), "must give both VCPU and MEMORY"],
  [onEc2(sized(0.5, 512)), "at least 1 vCPU on EC2"],
  [onEc2(sized(1.5, 512)), "whole vCPUs on EC2"],
  [onEc2({ command: ["x".repeat(25_000)] }), "takes 25 KiB, and Batch allows 24"],
  [onEc2(sized(1, 3)), "whole number of MiB, at least 4"],
  [onEc2(sized(1, "2 GiB")), "whole number of MiB"],
  [onEc2(sized(1, 512, { type: "VCPU", value: "2" })), "VCPU is given twice"],
  [onEc2({ environment: reserved }), "must not begin with AWS_BATCH"],
  [onEc2({ network_configuration: { assign_public_ip: "ENABLED" } }), "network_configuration is not supported on EC2"],
  [onEc2({ instance_type: "c5.large" }), "outside multinode jobs"],
  [onEc2({ ulimits: [{ name: "nofile", soft_limit: 2, hard_limit: 1 }] }), "must not be above hard_limit"],
  [onEc2({ volumes: [{ name: "a" }, { name: "a" }] }), "a is given twice"],
  [onEc2({ volumes: [{ name: "a" }], mount_points: [{ source_volume: "b" }] }), "must name one of the volumes: a"],

  [onEc2(efs({ authorization_config: { access_point_id: "fsap-1" } })), "must be ENABLED with an access point"],
  [onEc2(efs({ root_directory: "/a", authorization_config: { access_point_id: "fsap-1" } })), "must be / or left out"],
  [onEc2(efs({ authorization_config: { iam: "ENABLED" } })), "must be ENABLED with IAM authorization"],
  [onEc2(efs({ transit_encryption: "ENABLED", authorization_config: { iam: "ENABLED" } })), "Give job_role_arn"],
  [onEc2(efs({ transit_encryption_port: 65_536 })), "transit_encryption_port"],

  [onFargate({ execution_role_arn: undefined }), "execution_role_arn is required on Fargate"],
  [onFargate({ privileged: true }), "privileged is not supported on Fargate"],
  [onFargate({ ulimits }), "ulimits is not supported on Fargate"],
  [onFargate({ vcpus: 1 }), "vcpus is not supported on Fargate"],
  [onFargate({ linux_parameters: { max_swap: 0 } }), "max_swap is not supported on Fargate"],
  [onFargate({ volumes: [{ name: "a", host: { source_path: "/a" } }] }), "source_path is not supported on Fargate"],
  [onFargate(sized(1, 2048, { type: "GPU", value: "1" })), "asks for a GPU"],
  [onFargate({ ephemeral_storage: { size_in_gib: 20 } }), "size_in_gib"],
  [windows({ user: "etl" }), "user is not supported on Windows"],
  [windows(efs({})), "efs_volume_configuration is not supported on Windows"],
  [windows({}, { cpu_architecture: "ARM64" }), "must be X86_64 on Windows"],

  [ecsTask([container({ essential: false })]), "must include one that is essential"],
  [ecsTask([container({ name: "a", depends_on: [{ container_name: "b" }] })]), "one of the task's containers: a"],
  [fargateTask(container({ privileged: true })), "containers[0].privileged is not supported on Fargate"],

  [{ ...eksPod(), propagate_tags: true }, "propagate_tags is not supported on EKS"],
  [eksPod({ env: reserved }), "env[0].name must not begin with AWS_BATCH"],
  [eksPod({ volume_mounts: [{ name: "a", mount_path: "/a" }] }), "none is declared"],
  [eksPod({ security_context: { seccomp_profile: { type: "Localhost" } } }), "is required with type Localhost"],
  [limited({ memory: "1Gi" }), "whole MiB such as 2048Mi"],
  [limited({ cpu: "0.3" }), "a multiple of 0.25"],
  [limited({ cpu: "1" }, { cpu: "2" }), "cpu must not be below the request"],
  [limited({ memory: "64Mi" }, { memory: "32Mi" }), "memory must equal the request"],

  [{ type: "multinode" }, "node_properties is required"],
  [{ ...multinode(["0:"]), type: undefined }, "needs type: multinode"],
  [{ ...multinode(["0:"]), platform_capabilities: ["FARGATE"] }, "cannot be multinode on FARGATE"],
  [multinode(["0:"], { main_node: 4 }), "must be below num_nodes"],
  [multinode(["0:4"]), "must be a rising range within 0:3"],
  [multinode([":1", "3:"]), "none targets node 2"],
  [multinode([{ target_nodes: "0:" }]), "container is missing"],
  [multinode([{ target_nodes: "0:", container: container({ environment: reserved }) }]), "container.environment[0]"],
];

const ACCEPTED = {
  "legacy sizes on EC2": onEc2({ resource_requirements: undefined, vcpus: 2, memory: 512 }),
  "an unlimited hard limit": onEc2({ ulimits: [{ name: "memlock", soft_limit: 64, hard_limit: -1 }] }),
  "options that are off or empty on Fargate": onFargate({ privileged: false, ulimits: [], volumes: [{ name: "a" }] }),
  "ulimits in a Fargate task": fargateTask(container({ ulimits })),
  "containers that add up to a Fargate size": fargateTask(
    container({ name: "a", ...sized(0.75, 1536) }),
    container({ name: "b", ...sized(0.25, 512) }),
  ),
  "a CPU limit above the request": limited({ cpu: "1", memory: "64Mi" }, { cpu: "500m" }),
  "overlapping node ranges": multinode(["2", "0:3"]),
};

const validate = async (world, states) => world.run("validate", await world.write(states, "jobs.yaml"));

describe("validating a job definition", () => {
  test.for(REFUSED.map(([args, message]) => [message, args]))("reports: %s", async ([message, args], { world }) => {
    const run = await validate(world, etl(args));
    expect(run).toMatchObject({ code: 1, calls: [] });
    expect(run.stderr).toContain(message);
    expect(run.stderr).toMatch(/jobs\.yaml:\d+:\d+/);
  });

  test.for(Object.entries(ACCEPTED))("accepts %s", async ([, args], { world }) => {
    expect(await validate(world, etl(args))).toMatchObject({ code: 0, stderr: "" });
  });

  test("only warns of an unknown Fargate size, with the nearest known ones", async ({ world }) => {
    const run = await validate(world, etl(onFargate(sized(1, 1024))));
    expect(run.code).toBe(0);
    expect(run.stderr).toContain("Nearest: 0.5 vCPU with 1024 MiB, 1 vCPU with 2048 MiB");
  });

  test.for([
    ["a whole container", (from) => ({ container_properties: from("container_properties") })],
    [
      "the platform",
      (from) => ({ ...onFargate(sized(0.25, 512)), platform_capabilities: from("platform_capabilities") }),
    ],
    ["the size", (from) => onEc2({ resource_requirements: from("container_properties:resource_requirements") })],
    ["a quantity", (from) => onFargate(sized(from("parameters:cpu"), 2048))],
    ["the variables", (from) => onEc2({ environment: from("container_properties:environment") })],
    [
      "volumes",
      (from) => onEc2({ volumes: from("container_properties:volumes"), mount_points: [{ source_volume: "a" }] }),
    ],
    ["a task's containers", (from) => ecsTask(from("ecs_properties:task_properties[0]:containers"))],
    ["the nodes", (from) => ({ type: "multinode", node_properties: from("node_properties") })],
    ["a range of nodes", (from) => multinode(["0", from("parameters:rest")])],
    ["an EFS mount", (from) => onEc2({ volumes: [{ name: "a", efs_volume_configuration: from("parameters") }] })],
  ])("passes no judgement on %s taken from another state", async ([, argsWith], { world }) => {
    const from = (path) => `\${${JOB_DEFINITION}:base:${path}}`;
    const run = await validate(world, { ...present(JOB_DEFINITION, "base", onEc2()), ...etl(argsWith(from)) });
    expect(run).toMatchObject({ code: 0, stderr: "" });
  });
});
