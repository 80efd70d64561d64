import {
  container,
  ecsTask,
  eksPod,
  JOB_DEFINITION,
  multinode,
  onFargate,
  registerElsewhere,
  size,
} from "../support/job-definitions.ts";
import { roleFor } from "../support/stacks.ts";
import { arnOf } from "./ground.ts";
import { lifecycle, site } from "./suite.ts";

const EXECUTION = site.name("execution");
const given = roleFor(EXECUTION, "ecs-tasks.amazonaws.com");
const role = arnOf("aws.iam.role", EXECUTION);
const revision = (args) => ({ args, writes: ["RegisterJobDefinition"] });
const common = {
  type: JOB_DEFINITION,
  drift: (world, live) => registerElsewhere(world, live.name, "somebody-else:1", { tags: { by: "hand" } }),
};
const tags = { team: "data", stage: "test" };
const environment = [
  { name: "MODE", value: "fast" },
  { name: "BUCKET", value: "lake" },
  { name: "ZONE", value: "a" },
];

const fargate = (more = {}) =>
  onFargate({
    execution_role_arn: role,
    job_role_arn: role,
    command: ["run", "Ref::day"],
    environment,
    secrets: [{ name: "TOKEN", value_from: "/etl/token" }],
    log_configuration: { log_driver: "awslogs" },
    ephemeral_storage: { size_in_gib: 30 },
    volumes: [
      {
        name: "data",
        efs_volume_configuration: {
          file_system_id: "fs-0123abcd",
          transit_encryption: "ENABLED",
          authorization_config: { access_point_id: "fsap-0123abcd", iam: "ENABLED" },
        },
      },
    ],
    mount_points: [{ source_volume: "data", container_path: "/data" }],
    ...more,
  });

lifecycle({
  ...common,
  variant: "Fargate container",
  given,
  args: {
    ...fargate(),
    parameters: { day: "today" },
    retry_strategy: { attempts: 1, evaluate_on_exit: [{ on_exit_code: "1*", action: "RETRY" }] },
    timeout: { attempt_duration_seconds: 600 },
    tags,
  },
  updates: {
    "the image": revision(fargate({ image: "etl:2" })),
    "the retry strategy": revision({ retry_strategy: { attempts: 3 } }),
    "a removed timeout": revision({ timeout: undefined }),
    "the image and tags together": revision({ ...fargate({ image: "etl:2" }), tags: { team: "web" } }),
    "an added tag": { args: { tags: { ...tags, owner: "me" } }, writes: ["TagResource"] },
    "a removed tag": { args: { tags: { team: "data" } }, writes: ["UntagResource"] },
    "the only revision to keep": {
      args: { ...fargate({ image: "etl:2" }), keep_revisions: 1 },
      writes: ["RegisterJobDefinition", "DeregisterJobDefinition"],
    },
  },
});

const task = (sidecar = {}) =>
  ecsTask(
    [
      container({ name: "main", environment, depends_on: [{ container_name: "agent", condition: "START" }] }),
      container({ name: "agent", essential: false, ...sidecar }),
    ],
    { execution_role_arn: role, task_role_arn: role },
  );

lifecycle({
  ...common,
  variant: "ECS task",
  given,
  args: { platform_capabilities: ["FARGATE"], ...task(), tags },
  updates: {
    "one container's size": revision(task({ resource_requirements: size(1, 4096) })),
    "whether a container is essential": revision(task({ essential: undefined })),
  },
});

const pod = (more = {}) =>
  eksPod(
    { env: environment, volume_mounts: [{ name: "scratch", mount_path: "/tmp" }] },
    {
      init_containers: [{ name: "fetch", image: "fetch:latest", resources: { limits: { cpu: "1", memory: "64Mi" } } }],
      volumes: [{ name: "scratch", empty_dir: {} }],
      metadata: { labels: { "app.kubernetes.io/partOf": "etl" } },
      ...more,
    },
  );

lifecycle({
  ...common,
  variant: "EKS pod",
  args: { ...pod(), tags },
  updates: {
    "the service account": revision(pod({ service_account_name: "etl" })),
    "host networking": revision(pod({ host_network: false })),
  },
});

const ranges = [{ target_nodes: "0", container: container({ environment }) }, "1:"];

lifecycle({
  ...common,
  variant: "multinode",
  args: { ...multinode(ranges), tags },
  updates: { "the number of nodes": revision(multinode(ranges, { num_nodes: 8 })) },
});
