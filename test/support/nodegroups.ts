import { expect } from "vitest";
import { site } from "./site.ts";
import { clusterStack, roleFor } from "./stacks.ts";
import { present } from "./world.ts";

export const NODEGROUP = "aws.eks.nodegroup";

/** The cluster `main` and the role `nodes`. `args` adds to the cluster's. */
export const nodeHost = (args = {}) => ({
  ...clusterStack("main", "API_AND_CONFIG_MAP", { version: "1.33", ...args }),
  ...roleFor("nodes", "ec2.amazonaws.com"),
});

export const groupArgs = (args = {}) => ({
  cluster_name: "main",
  node_role: `arn:aws:iam::${site.account}:role/nodes`,
  subnets: [...site.subnets],
  ...args,
});

export const group = (id, args) => present(NODEGROUP, id, groupArgs(args));

export async function liveGroup(world, nodegroupName = "workers") {
  return (await world.eks.describeNodegroup({ clusterName: "main", nodegroupName })).nodegroup;
}

export async function expectRefusal(world, states, message) {
  const run = await world.apply(states);
  expect(run).toMatchObject({ code: 1, writes: [] });
  expect(run.said() + run.stderr).toMatch(message);
}
