import { trustPolicy } from "./stacks.ts";
import { present } from "./world.ts";

// Small states for tests whose subject is not any one type.

export const role = (id, args = {}) =>
  present("aws.iam.role", id, { assume_role_policy_document: trustPolicy("ecs-tasks.amazonaws.com"), ...args });

export const job = (id, container = {}, args = {}) =>
  present("aws.batch.job_definition", id, {
    container_properties: {
      image: "busybox",
      resource_requirements: [
        { type: "VCPU", value: "1" },
        { type: "MEMORY", value: "512" },
      ],
      ...container,
    },
    ...args,
  });

export const fargateEnvironment = (id, resources = {}, args = {}) =>
  present("aws.batch.compute_environment", id, {
    type: "MANAGED",
    compute_resources: {
      type: "FARGATE",
      max_vcpus: 4,
      subnets: ["subnet-0a1b2c3d"],
      security_group_ids: ["sg-0a1b2c3d"],
      ...resources,
    },
    ...args,
  });

/** The same job as YAML text, with further lines of `container_properties`. */
export const jobYaml = (id, ...lines) => `${id}:
  aws.batch.job_definition.present:
    container_properties:
      image: busybox
      resource_requirements: [{type: VCPU, value: 1}, {type: MEMORY, value: 512}]
${lines.map((line) => `      ${line}\n`).join("")}`;

export const DENIED = { status: 403, code: "AccessDeniedException", message: "not authorized" };

/** Answers the first `times` calls of an operation with a fault. */
export function inject(world, operation, fault, times = Number.POSITIVE_INFINITY) {
  let left = times;
  return world.sandbox.intercept((call) => (call.operation === operation && left-- > 0 ? fault : undefined));
}
