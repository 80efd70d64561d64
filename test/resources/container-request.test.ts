import { expect } from "vitest";
import { SECRET, short } from "../support/containers.ts";
import { role } from "../support/samples.ts";
import { test } from "../support/world.ts";

const EC2 = { platform: "ec2" };
const PARAMETER = "arn:aws:ssm:us-east-1:123456789012:parameter/etl/token";
const memoryOf = (value) => ({
  resourceRequirements: [
    { type: "MEMORY", value },
    { type: "VCPU", value: "1" },
  ],
});
const secret = (source, valueFrom) => [{ secrets: { S: source } }, { secrets: [{ name: "S", valueFrom }] }];
const volume = (source, rendered, mount = {}) => [
  { ...EC2, volumes: [{ name: "v", container_path: "/v", ...source }] },
  { volumes: [{ name: "v", ...rendered }], mountPoints: [{ sourceVolume: "v", containerPath: "/v", ...mount }] },
];
const ULIMITS = "core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack".split(
  " ",
);

test("the least container is a whole request", async ({ world }) => {
  expect((await world.given(short())).sent("RegisterJobDefinition")).toEqual([
    {
      jobDefinitionName: "etl",
      type: "container",
      platformCapabilities: ["FARGATE"],
      containerProperties: {
        image: "busybox",
        ...memoryOf("2048"),
        executionRoleArn: "arn:aws:iam::123456789012:role/etl-execution-us-east-1-8952a1c5",
        readonlyRootFilesystem: false,
        networkConfiguration: { assignPublicIp: "DISABLED" },
      },
    },
  ]);
});

test.for(
  Object.entries({
    "memory in GiB": [{ memory: "2 GiB" }, memoryOf("2048")],
    "memory as Kubernetes writes it": [{ ...EC2, memory: "1.5Gi" }, memoryOf("1536")],
    "a fraction of a cpu": [
      { cpu: 0.25, memory: "512 MiB" },
      {
        resourceRequirements: [
          { type: "MEMORY", value: "512" },
          { type: "VCPU", value: "0.25" },
        ],
      },
    ],
    command: [{ command: ["run", "Ref::day"] }, { command: ["run", "Ref::day"] }],
    environment: [
      { environment: { MODE: "fast", camelCase: 1 } },
      {
        environment: [
          { name: "MODE", value: "fast" },
          { name: "camelCase", value: "1" },
        ],
      },
    ],
    "a whole secret": secret({ secrets_manager: SECRET }, SECRET),
    "a secret's field": secret({ secrets_manager: SECRET, field: "password" }, `${SECRET}:password::`),
    "a secret's stage": secret({ secrets_manager: SECRET, version_stage: "AWSPREVIOUS" }, `${SECRET}::AWSPREVIOUS:`),
    "a secret's version": secret({ secrets_manager: SECRET, version_id: "v1" }, `${SECRET}:::v1`),
    "a parameter by name": secret({ ssm_parameter: "/etl/token", kms_key: "1234abcd" }, PARAMETER),
    "a parameter by ARN": secret({ ssm_parameter: PARAMETER }, PARAMETER),
    "a host volume": volume(
      { host: { path: "/mnt" }, readonly: true },
      { host: { sourcePath: "/mnt" } },
      { readOnly: true },
    ),
    "a scratch volume": volume({ host: {} }, { host: {} }),
    "a plain EFS volume": volume(
      { efs: { file_system_id: "fs-01", root_directory: "/data" } },
      { efsVolumeConfiguration: { fileSystemId: "fs-01", rootDirectory: "/data" } },
    ),
    "an authorised EFS volume": volume(
      {
        efs: {
          file_system_id: "fs-01",
          transit_encryption: true,
          transit_encryption_port: 2999,
          access_point_id: "fsap-02",
          use_job_role: true,
        },
      },
      {
        efsVolumeConfiguration: {
          fileSystemId: "fs-01",
          transitEncryption: "ENABLED",
          transitEncryptionPort: 2999,
          authorizationConfig: { accessPointId: "fsap-02", iam: "ENABLED" },
        },
      },
    ),
    "roles by ARN": [
      { execution_role: "arn:aws:iam::123456789012:role/a/x", job_role: "arn:aws:iam::123456789012:role/y" },
      { executionRoleArn: "arn:aws:iam::123456789012:role/a/x", jobRoleArn: "arn:aws:iam::123456789012:role/y" },
    ],
    linux_parameters: [
      {
        ...EC2,
        linux_parameters: {
          init_process_enabled: true,
          shared_memory_size: "1 GiB",
          max_swap: 64,
          swappiness: 10,
          devices: [{ host_path: "/dev/fuse", permissions: ["read"] }],
          tmpfs: [{ container_path: "/t", size: "2 GiB", mount_options: ["noexec"] }],
        },
      },
      {
        linuxParameters: {
          initProcessEnabled: true,
          sharedMemorySize: 1024,
          maxSwap: 64,
          swappiness: 10,
          devices: [{ hostPath: "/dev/fuse", permissions: ["READ"] }],
          tmpfs: [{ containerPath: "/t", size: 2048, mountOptions: ["noexec"] }],
        },
      },
    ],
    logging: [
      {
        logging: {
          driver: "splunk",
          options: { "splunk-url": "https://logs" },
          secret_options: { "splunk-token": { secrets_manager: SECRET } },
        },
      },
      {
        logConfiguration: {
          logDriver: "splunk",
          options: { "splunk-url": "https://logs" },
          secretOptions: [{ name: "splunk-token", valueFrom: SECRET }],
        },
      },
    ],
    readonly_root_filesystem: [{ readonly_root_filesystem: true }, { readonlyRootFilesystem: true }],
    user: [{ user: 1000 }, { user: "1000" }],
    enable_execute_command: [
      { enable_execute_command: true },
      { enableExecuteCommand: true, jobRoleArn: expect.stringContaining("role/etl-job-us-east-1-") },
    ],
    privileged: [
      { ...EC2, privileged: true },
      { privileged: true, networkConfiguration: undefined },
    ],
    gpu: [
      { ...EC2, gpu: 2 },
      { resourceRequirements: [...memoryOf("2048").resourceRequirements, { type: "GPU", value: "2" }] },
    ],
    "no gpu": [{ ...EC2, gpu: 0 }, memoryOf("2048")],
    ulimits: [
      { ...EC2, ulimits: ULIMITS.map((name) => ({ name: name.toUpperCase(), soft_limit: 1, hard_limit: 2 })) },
      { ulimits: ULIMITS.map((name) => ({ name, softLimit: 1, hardLimit: 2 })) },
    ],
    assign_public_ip: [{ assign_public_ip: true }, { networkConfiguration: { assignPublicIp: "ENABLED" } }],
    platform_version: [{ platform_version: "1.4.0" }, { fargatePlatformConfiguration: { platformVersion: "1.4.0" } }],
    ephemeral_storage: [{ ephemeral_storage: "100 GiB" }, { ephemeralStorage: { sizeInGiB: 100 } }],
    cpu_architecture: [{ cpu_architecture: "arm64" }, { runtimePlatform: { cpuArchitecture: "ARM64" } }],
    operating_system_family: [
      { operating_system_family: "WINDOWS_SERVER_2022_CORE" },
      { runtimePlatform: { operatingSystemFamily: "WINDOWS_SERVER_2022_CORE" }, readonlyRootFilesystem: undefined },
    ],
  }),
)("%s reaches AWS, and then neither it nor its export plans a change", async ([, [container, expected]], { world }) => {
  const [{ containerProperties }] = (await world.given(short(container))).sent("RegisterJobDefinition");
  expect(Object.fromEntries(Object.keys(expected).map((member) => [member, containerProperties[member]]))).toEqual(
    expected,
  );
  await world.expectSettled(short(container));
  await world.expectSettled(await world.describe("aws.iam.role*", "aws.batch.job_definition"));
});

test("a role given by name is found under its path, whether it exists or is only declared", async ({ world }) => {
  await world.given(role("old", { path: "/service-role/" }));
  const run = await world.given({
    ...short({ execution_role: "old", job_role: "new" }),
    ...role("new", { path: "/team/" }),
  });
  expect(run.wrote).toEqual(["CreateRole", "RegisterJobDefinition"]);
  expect(run.sent("RegisterJobDefinition")[0].containerProperties).toMatchObject({
    executionRoleArn: "arn:aws:iam::123456789012:role/service-role/old",
    jobRoleArn: "arn:aws:iam::123456789012:role/team/new",
  });
});

test("a role name that means nothing closes the gate", async ({ world }) => {
  const run = await world.apply(short({ job_role: "nobody" }));
  expect(run).toMatchObject({ code: 1, writes: [] });
  expect(run.said("etl")).toContain("There will be no role 'nobody'");
});

test("ignore_changes and references take the short form's own paths", async ({ world }) => {
  const states = (version, more = {}) => ({
    ...short(
      { image: `etl:${version}`, cpu: version, memory: 4096, environment: { BUILD: version, ...more } },
      { ignore_changes: ["container:image", "container:cpu", "container:environment:BUILD"] },
    ),
    ...role("r", { description: "${aws.batch.job_definition:etl:container:platform}" }),
  });
  expect((await world.given(states(1))).states.r.new_state.description).toBe("fargate");
  await world.expectSettled(states(2));
  const run = await world.given(states(2, { NEW: "x" }));
  expect(run.sent("RegisterJobDefinition")[0].containerProperties).toMatchObject({
    image: "etl:1",
    environment: [
      { name: "BUILD", value: "1" },
      { name: "NEW", value: "x" },
    ],
  });
});
