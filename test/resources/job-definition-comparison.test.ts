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
import { test } from "../support/world.ts";

const variables = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const onFargateTask = (containers, more = {}) => ({
  platform_capabilities: ["FARGATE"],
  ...ecsTask(containers, { execution_role_arn: ROLE_ARN, ...more }),
});
const efs = (more = {}) => ({
  volumes: [{ name: "a", efs_volume_configuration: { file_system_id: "fs-1", ...more } }],
});
const retrying = (...rules) => ({ ...onEc2(), retry_strategy: { attempts: 2, evaluate_on_exit: rules } });
const retry = { on_exit_code: "1", action: "RETRY" };
const exit = { on_reason: "*", action: "EXIT" };
const [first, second] = ["first", "second"].map((name) => container({ name }));
const steps = ["fetch", "unpack"].map((name) => eksPod({ name }).eks_properties.pod_properties.containers[0]);

const SAME = {
  "Fargate's defaults": [
    onFargate(),
    onFargate({
      fargate_platform_configuration: { platform_version: "LATEST" },
      network_configuration: { assign_public_ip: "DISABLED" },
      runtime_platform: { cpu_architecture: "x86_64", operating_system_family: "LINUX" },
      readonly_root_filesystem: false,
    }),
  ],
  "the job's defaults": [
    onEc2(),
    {
      ...onEc2(),
      type: "container",
      platform_capabilities: ["EC2"],
      propagate_tags: false,
      retry_strategy: { attempts: 1 },
    },
  ],
  "EFS's defaults": [
    onEc2(efs()),
    onEc2(efs({ root_directory: "/", transit_encryption: "DISABLED", authorization_config: { iam: "DISABLED" } })),
  ],
  "a device's defaults": [
    onEc2({ linux_parameters: { devices: [{ host_path: "/dev/a" }] } }),
    onEc2({
      linux_parameters: {
        devices: [{ host_path: "/dev/a", container_path: "/dev/a", permissions: ["READ", "WRITE", "MKNOD"] }],
      },
    }),
  ],
  "a task's defaults": [
    onFargateTask([first]),
    onFargateTask([{ ...first, essential: true }], { platform_version: "LATEST" }),
  ],
  "a pod's defaults": [
    eksPod(),
    eksPod(
      { name: "Default", image_pull_policy: "IfNotPresent" },
      { host_network: true, dns_policy: "ClusterFirstWithHostNet" },
    ),
  ],
  "the pull policy of a latest image": [
    eksPod({ image: "etl:latest" }),
    eksPod({ image: "etl:latest", image_pull_policy: "Always" }),
  ],
  "empties at any depth": [
    onEc2({ log_configuration: { log_driver: "awslogs" } }),
    {
      ...onEc2({
        command: [],
        user: null,
        log_configuration: { log_driver: "awslogs", options: {}, secret_options: [] },
      }),
      parameters: {},
    },
  ],
  "the order of variables and requirements": [
    onEc2({ environment: variables({ A: "1", B: "2" }) }),
    onEc2({ environment: variables({ B: "2", A: "1" }), resource_requirements: size(1, 2048).reverse() }),
  ],
  "the order of containers": [ecsTask([first, second]), ecsTask([second, first])],
  "the spelling of a number": [onEc2(), onEc2({ resource_requirements: size("1.0", "2048.0") })],
  "the case of a retry action": [retrying(retry), retrying({ ...retry, action: "retry" })],
};

const DIFFERENT = {
  "a pinned platform version": [
    onFargate(),
    onFargate({ fargate_platform_configuration: { platform_version: "1.4.0" } }),
  ],
  "a member removed from the file": [onEc2({ user: "etl" }), onEc2()],
  "a nested value removed from the file": [
    onEc2({ log_configuration: { log_driver: "awslogs", options: { "awslogs-group": "etl" } } }),
    onEc2({ log_configuration: { log_driver: "awslogs" } }),
  ],
  "a variable that became empty": [
    onEc2({ environment: variables({ EXTRA: "x" }) }),
    onEc2({ environment: variables({ EXTRA: "" }) }),
  ],
  "the order of a command": [onEc2({ command: ["a", "b"] }), onEc2({ command: ["b", "a"] })],
  "the order of retry rules": [retrying(retry, exit), retrying(exit, retry)],
  "the order of init containers": [
    eksPod({}, { init_containers: steps }),
    eksPod({}, { init_containers: steps.toReversed() }),
  ],
  "a priority of zero": [onEc2(), { ...onEc2(), scheduling_priority: 0 }],
  "a pod's DNS policy": [eksPod(), eksPod({}, { dns_policy: "ClusterFirst" })],
  "forbidding privilege escalation": [eksPod(), eksPod({ security_context: { allow_privilege_escalation: false } })],
  "a raised limit in a Fargate task": [
    onFargateTask([first]),
    onFargateTask([{ ...first, ulimits: [{ name: "nofile", soft_limit: 4096, hard_limit: 65_535 }] }]),
  ],
  "a move from one kind to another": [multinode(["0:"]), eksPod()],
};

const environment = variables({ MODE: "fast", EXTRA: "" });
const WITH_EMPTY_VARIABLE = {
  "a container": onEc2({ environment }),
  "an ECS task": ecsTask([container({ name: "main", environment })]),
  "a pod": eksPod({ env: environment }),
  "a node range": multinode([{ target_nodes: "0:", container: container({ environment }) }]),
};

describe("a job definition", () => {
  test.for(Object.entries(SAME))("gets no revision for %s", async ([, [plain, spelledOut]], { world, elsewhere }) => {
    await world.given(etl(plain));
    await world.expectSettled(etl(plain));
    await world.expectSettled(etl(spelledOut));
    await elsewhere.given(etl(spelledOut));
    await elsewhere.expectSettled(etl(plain));
  });

  test.for(Object.entries(DIFFERENT))("gets one revision for %s", async ([, [before, after]], { world }) => {
    await world.given(etl(before));
    expect((await world.given(etl(after))).wrote).toEqual(["RegisterJobDefinition"]);
    await world.expectSettled(etl(after));
    await world.expectSettled(await world.describe(JOB_DEFINITION));
  });

  test.for(Object.entries(WITH_EMPTY_VARIABLE))(
    "warns of an empty variable in %s, and settles",
    async ([, args], { world }) => {
      expect((await world.given(etl(args))).stderr).toContain("jobs will not receive EXTRA");
      await world.expectSettled(etl(args));
    },
  );

  test("is sent as a container, with whole vCPUs and text as typed", async ({ world }) => {
    const run = await world.given(`
etl:
  aws.batch.job_definition.present:
    parameters: {startDate: 2012-10-17}
    container_properties:
      image: etl:1
      resource_requirements: [{type: vcpu, value: 1.0}, {type: memory, value: 2048}]
      environment: [{name: VERSION, value: 1.30}, {name: ACCOUNT, value: 012345678901}, {name: GO, value: yes}]
`);
    expect(run.sent("RegisterJobDefinition")).toEqual([
      {
        jobDefinitionName: "etl",
        type: "container",
        parameters: { startDate: "2012-10-17" },
        containerProperties: {
          image: "etl:1",
          resourceRequirements: size(1, 2048),
          environment: variables({ VERSION: "1.30", ACCOUNT: "012345678901", GO: "yes" }),
        },
      },
    ]);
    await world.expectSettled(await world.describe(JOB_DEFINITION));
  });

  test("takes what the AWS CLI prints for it", async ({ world }) => {
    await world.given(etl({ ...onFargate({ environment }), retry_strategy: retrying(retry).retry_strategy }));
    const { jobDefinitions } = await world.batch.describeJobDefinitions({ jobDefinitionName: "etl" });
    await world.expectSettled({ pasted: { [`${JOB_DEFINITION}.present`]: jobDefinitions[0] } });
  });

  test("keeps the live value of an ignored path in its next revision", async ({ world }) => {
    await world.given(etl(onEc2({ image: "etl:deployed" })));
    const ignoring = (more) => etl({ ...onEc2(more), ignore_changes: ["container_properties:image"] });
    await world.expectSettled(ignoring({}));
    const run = await world.given(ignoring({ user: "etl" }));
    expect(run.sent("RegisterJobDefinition")[0].containerProperties).toMatchObject({
      image: "etl:deployed",
      user: "etl",
    });
  });

  test("sends a pod's variables in the order in which they expand, and settles", async ({ world }) => {
    const env = variables({ ROOT: "/data", CACHE: "$(ROOT)/cache", TMP: "$(CACHE)/tmp" });
    const run = await world.given(etl(eksPod({ env })));
    expect(run.sent("RegisterJobDefinition")[0].eksProperties.podProperties.containers[0].env).toEqual(env);
    await world.expectSettled(etl(eksPod({ env })));
  });

  test("is exported without what Batch filled in, but with an empty_dir", async ({ world }) => {
    await world.given(etl(eksPod({}, { volumes: [{ name: "scratch", empty_dir: {} }] })));
    const exported = await world.describe(JOB_DEFINITION);
    expect(exported).toContain("empty_dir: {}");
    expect(exported).not.toMatch(/\[\]|revision|host_network|dns_policy|orchestration/);
  });
});
