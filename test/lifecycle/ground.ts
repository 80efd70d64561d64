import { onEc2 as anyEc2, onEks as anyEks } from "../support/environments.ts";
import { groupArgs as anyGroup } from "../support/nodegroups.ts";
import { site } from "../support/site.ts";
import { clusterStack, roleFor } from "../support/stacks.ts";
import { present } from "../support/world.ts";

// What several cases stand on, under the site's names.

export const CLUSTER = site.name("main");
const NODES = site.name("nodes");

/** The one cluster. A live run keeps it from test to test, so every case must declare it alike. */
export const cluster = clusterStack(CLUSTER, "API_AND_CONFIG_MAP", { version: "1.33" });

export const arnOf = (type, id) => `\${${type}:${id}:arn}`;

const NODE_POLICIES = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryPullOnly"];
const attachment = (policy) =>
  present("aws.iam.role_policy_attachment", `${NODES}-${policy}`, {
    role_name: NODES,
    policy_arn: `arn:aws:iam::aws:policy/${policy}`,
  });

/** The role of a node group. Only real nodes need its policies, to join the cluster. */
export const nodeRole = Object.assign(
  roleFor(NODES, "ec2.amazonaws.com"),
  ...(site.isLive ? NODE_POLICIES.map(attachment) : []),
);

/** The profile of an environment's instances. Only real Batch looks it up. */
export const instanceProfile = site.isLive
  ? { ...nodeRole, ...present("aws.iam.instance_profile", `${NODES}-profile`, { roles: [NODES] }) }
  : {};

const instance_role = `${NODES}-profile`;

export const onEc2 = (resources = {}, args = {}) => anyEc2({ instance_role, ...resources }, args);

export const onEks = (desiredState, args = {}) => ({
  ...anyEks(desiredState, { cluster: CLUSTER, ...args }),
  ...onEc2(),
});

export const groupArgs = (args = {}) =>
  anyGroup({ cluster_name: CLUSTER, node_role: `arn:aws:iam::${site.account}:role/${NODES}`, ...args });
