import { clusterStack } from "../support/stacks.ts";
import { lifecycle, SUBJECT } from "./suite.ts";

const { [SUBJECT]: state, ...given } = clusterStack(SUBJECT, "CONFIG_MAP", {
  version: "1.33",
  logging: { cluster_logging: [{ types: ["audit", "api"], enabled: true }] },
  upgrade_policy: { support_type: "STANDARD" },
  kubernetes_network_config: { service_ipv4_cidr: "172.20.0.0/16" },
  tags: { team: "data", stage: "test" },
});

lifecycle({
  type: "aws.eks.cluster",
  given,
  args: state["aws.eks.cluster.present"],
  updates: {
    "a changed tag": { args: { tags: { team: "ml", stage: "test" } }, writes: ["TagResource"] },
    "a removed tag": { args: { tags: { team: "data" } }, writes: ["UntagResource"] },
    "its authentication mode": {
      args: { access_config: { authentication_mode: "API_AND_CONFIG_MAP" } },
      writes: ["UpdateClusterConfig"],
    },
    "its authentication mode by two steps": {
      args: { access_config: { authentication_mode: "API" }, force: true },
      writes: ["UpdateClusterConfig", "UpdateClusterConfig"],
    },
  },
  replacements: { "another service range": { kubernetes_network_config: { service_ipv4_cidr: "10.100.0.0/16" } } },
  drift: (world, { arn }) => world.eks.tagResource({ resourceArn: arn, tags: { team: "other", extra: "yes" } }),
  failure: { kind: "cluster", status: "FAILED" },
});
