import { ACCOUNT, present } from "./world.ts";

export const JOB_DEFINITION = "aws.batch.job_definition";
export const ROLE_ARN = `arn:aws:iam::${ACCOUNT}:role/execution`;

export const size = (vcpus, mib) => [
  { type: "VCPU", value: String(vcpus) },
  { type: "MEMORY", value: String(mib) },
];

/** The least that an EC2 container needs, and more. */
export const container = (more = {}) => ({ image: "etl:1", resource_requirements: size(1, 2048), ...more });

// The arguments of each kind of job definition.
export const onEc2 = (more = {}) => ({ container_properties: container(more) });
export const onFargate = (more = {}) => ({
  platform_capabilities: ["FARGATE"],
  container_properties: container({ execution_role_arn: ROLE_ARN, ...more }),
});
export const ecsTask = (containers, more = {}) => ({ ecs_properties: { task_properties: [{ containers, ...more }] } });
export const eksPod = (main = {}, more = {}) => ({
  eks_properties: {
    pod_properties: {
      containers: [{ image: "etl:1", resources: { limits: { cpu: "1", memory: "1024Mi" } }, ...main }],
      ...more,
    },
  },
});
export const multinode = (ranges, more = {}) => ({
  type: "multinode",
  node_properties: {
    num_nodes: 4,
    main_node: 0,
    node_range_properties: ranges.map((range) =>
      typeof range === "string" ? { target_nodes: range, container: container() } : range,
    ),
    ...more,
  },
});

/** The job definition `etl`. */
export const etl = (args) => present(JOB_DEFINITION, "etl", args);

/** Registers a revision behind the product's back. It matches `onEc2({ image })`. */
export const registerElsewhere = (world, name, image, more = {}) =>
  world.batch.registerJobDefinition({
    jobDefinitionName: name,
    type: "container",
    containerProperties: { image, resourceRequirements: size(1, 2048) },
    ...more,
  });
