import { site } from "./site.ts";
import { present } from "./world.ts";

export const ENVIRONMENT = "aws.batch.compute_environment";
export const ACCESS_ENTRY = "aws.batch.compute_environment_access_entry";

const network = () => ({ subnets: [...site.subnets], security_group_ids: [site.securityGroup] });

// The arguments of each kind of environment. `resources` adds to compute_resources, and `args` to the rest.

export const onFargate = (resources = {}, args = {}) => ({
  type: "MANAGED",
  compute_resources: { type: "FARGATE", max_vcpus: 16, ...network(), ...resources },
  ...args,
});

export const onEc2 = (resources = {}, args = {}) =>
  onFargate(
    {
      type: "EC2",
      allocation_strategy: "BEST_FIT_PROGRESSIVE",
      instance_types: ["m6i", "c6i"],
      instance_role: "nodes",
      ...resources,
    },
    args,
  );

export const clusterArn = (cluster) => `arn:aws:eks:${site.region}:${site.account}:cluster/${cluster}`;

export const onEks = (desiredState, { cluster = "main", namespace = "batch", ...args } = {}) =>
  onEc2(
    {},
    {
      eks_configuration: {
        eks_cluster_arn: clusterArn(cluster),
        kubernetes_namespace: namespace,
        ...(desiredState && { access_entry: { desired_state: desiredState } }),
      },
      ...args,
    },
  );

export const environment = (id, args) => present(ENVIRONMENT, id, args);

export async function liveEnvironment(world, name) {
  const { computeEnvironments } = await world.batch.describeComputeEnvironments({ computeEnvironments: [name] });
  return computeEnvironments[0];
}
