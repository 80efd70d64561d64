import { ENTRY, roleArn } from "../support/access.ts";
import { roleFor } from "../support/stacks.ts";
import { CLUSTER, cluster } from "./ground.ts";
import { lifecycle, site } from "./suite.ts";

const ROLE = site.name("visitor");
const given = { ...cluster, ...roleFor(ROLE, "ec2.amazonaws.com") };
const identity = { cluster_name: CLUSTER, principal_arn: roleArn(ROLE) };
const key = { clusterName: CLUSTER, principalArn: roleArn(ROLE) };

lifecycle({
  type: ENTRY,
  given,
  args: { ...identity, kubernetes_groups: ["viewers", "auditors"], username: "visitor", tags: { team: "data" } },
  identity,
  updates: {
    "its groups": { args: { kubernetes_groups: ["editors"] }, writes: ["UpdateAccessEntry"] },
    "its groups to none": { args: { kubernetes_groups: [] }, writes: ["UpdateAccessEntry"] },
    "its username": { args: { username: "guest:{{SessionName}}" }, writes: ["UpdateAccessEntry"] },
    "its username to the generated one": { args: { username: "" }, writes: ["UpdateAccessEntry"] },
    "its tags": { args: { tags: { owner: "ops" } }, writes: ["UntagResource", "TagResource"] },
  },
  replacements: { "a node type": { type: "EC2_LINUX", kubernetes_groups: null, username: null } },
  drift: (world) => world.eks.updateAccessEntry({ ...key, kubernetesGroups: ["admins"], username: "visitor" }),
});

lifecycle({
  type: ENTRY,
  variant: "for nodes",
  given,
  args: { ...identity, type: "EC2_LINUX" },
  identity,
  updates: {},
  replacements: { "the standard type": { type: "STANDARD", kubernetes_groups: ["viewers"] } },
  drift: (world) => world.eks.deleteAccessEntry(key),
});
