import { expect } from "vitest";
import { SECRET } from "../support/containers.ts";
import { test } from "../support/world.ts";

/** Its `container` keys start on line 4, with the given ones first. */
function file(lines) {
  const usual = ["platform: fargate", "image: busybox", "cpu: 1", "memory: 2048"];
  const rest = usual.filter((line) => !lines.some((given) => given.startsWith(line.split(" ")[0])));
  return `a:\n  aws.batch.job_definition.present:\n    container:\n${[...lines, ...rest].map((line) => `      ${line}\n`).join("")}`;
}
const efs = (keys) => `volumes: [{name: v, container_path: /v, efs: {file_system_id: fs-01, ${keys}}}]`;
const EC2 = "platform: ec2";
const WINDOWS = "operating_system_family: WINDOWS_SERVER_2022_CORE";

test.for([
  [[efs("access_point_id: fsap-01")], "volumes[0].efs.transit_encryption must be ENABLED with an access point"],
  [
    [efs("access_point_id: fsap-01, transit_encryption: ENABLED, root_directory: /x")],
    "volumes[0].efs.root_directory must be / or left out",
  ],
  [[efs("use_job_role: true")], "volumes[0].efs.transit_encryption must be ENABLED with IAM authorization"],
  [[efs("transit_encryption_port: 70000")], "volumes[0].efs.transit_encryption_port must be at most 65535"],
  [[efs(`root_directory: /${"x".repeat(4096)}`)], "volumes[0].efs.root_directory must have at most 4096 characters"],
  [["environment: {OK: x, AWS_BATCH_X: y}"], "environment.AWS_BATCH_X must not begin with AWS_BATCH"],
  [["memory: 3", EC2], "memory must be a whole number of MiB, at least 4"],
  [["memory: 2 GB"], 'memory is ambiguous: "2 GB" may count in thousands. Write 2 GiB.'],
  [["memory: lots"], "memory must be a size, such as 512 MiB or 2 GiB"],
  [["cpu: 0.5", EC2], "cpu must be at least 1 vCPU on EC2"],
  [["ephemeral_storage: 20 GiB"], "ephemeral_storage must be at least 21"],
  [["ephemeral_storage: 201"], "ephemeral_storage must be at most 200"],
  [
    ['logging: {driver: awslogs, options: {awslogs-group: "*"}}'],
    "logging.options.awslogs-group must be a log group's name",
  ],
  [["gpu: 1"], "gpu asks for a GPU, which Fargate lacks"],
  [["privileged: true"], "privileged is not supported on Fargate"],
  [["ulimits: [{name: core, soft_limit: 1, hard_limit: 1}]"], "ulimits is not supported on Fargate"],
  [["volumes: [{name: v, container_path: /v, host: {path: /x}}]"], "volumes[0].host.path is not supported on Fargate"],
  [["assign_public_ip: true", EC2], "assign_public_ip is not supported on EC2"],
  [["cpu_architecture: ARM64", EC2], "cpu_architecture is not supported on EC2"],
  [["cpu_architecture: ARM64", WINDOWS], "cpu_architecture must be X86_64 on Windows"],
  [["readonly_root_filesystem: true", WINDOWS], "readonly_root_filesystem is not supported on Windows"],
  [[efs(""), WINDOWS], "volumes[0].efs is not supported on Windows"],
  [
    ["ulimits: [{name: core, soft_limit: 2, hard_limit: 1}]", EC2],
    "ulimits[0].soft_limit must not be above hard_limit",
  ],
  [["volumes: [{name: v, container_path: /a}, {name: v, container_path: /b}]"], "volumes[1].name must be unique"],
  [["secrets: {S: hunter2}"], "secrets.S must say where the secret is kept"],
  [[`secrets: {S: {secrets_manager: "${SECRET}", ssm_parameter: x}}`], "secrets.S must give exactly one of"],
  [["secrets: {S: {ssm_parameter: x, field: y}}"], "secrets.S.field is not supported with ssm_parameter"],
  [["secrets: {S: {ssm_parameter: x, kms_key: alias/mine}}"], "secrets.S.kms_key must be a key's ARN or id"],
])("%j is refused at its own line", async ([lines, message], { world }) => {
  const run = await world.run("validate", await world.write(file(lines), "f.yaml"));
  expect(run.code).toBe(1);
  expect(run.stderr).toMatch(/^f\.yaml:4:\d+: error: /);
  expect(run.stderr).toContain(`error: container.${message}`);
});

test("an unknown Fargate size is only a warning, with the nearest known ones", async ({ world }) => {
  const run = await world.run("validate", await world.write(file(["memory: 1 GiB"]), "f.yaml"));
  expect(run.code).toBe(0);
  expect(run.stderr).toMatch(/^f\.yaml:4:7: warning: container\.memory .*Nearest: .*1 vCPU with 2048 MiB/);
});

test("the short and the raw form do not mix", async ({ world }) => {
  const run = await world.run("validate", await world.write(`${file([])}    container_properties: {image: x}\n`));
  expect(run.stderr).toContain("container_properties is not supported beside container");
});
