import { clusterStack } from "../support/stacks.ts";
import { lifecycle, SUBJECT, sandboxOnly, site } from "./suite.ts";

const { [SUBJECT]: state, ...given } = clusterStack(SUBJECT, "CONFIG_MAP", {
  version: "1.33",
  logging: { cluster_logging: [{ types: ["audit", "api"], enabled: true }] },
  upgrade_policy: { support_type: "STANDARD" },
  kubernetes_network_config: { service_ipv4_cidr: "172.20.0.0/16" },
  tags: { team: "data", stage: "test" },
});

const key_arn = `arn:aws:kms:${site.region}:${site.account}:key/${site.name("secrets")}`;
const config = (args) => ({ args, writes: ["UpdateClusterConfig"] });
const vpc = (members) => config({ resources_vpc_config: { subnet_ids: [...site.subnets], ...members } });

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
    "its version by two steps": { args: { version: "1.35" }, writes: ["UpdateClusterVersion", "UpdateClusterVersion"] },
    ...sandboxOnly({
      "its encryption": {
        args: { encryption_config: [{ provider: { key_arn } }] },
        writes: ["AssociateEncryptionConfig"],
      },
      "its subnets": vpc({ subnet_ids: [...site.subnets, "subnet-2a3b4c5d"] }),
    }),
    "its logging": config({ logging: { cluster_logging: [{ types: ["audit", "scheduler"], enabled: true }] } }),
    "cleared logging": config({ logging: { cluster_logging: [] } }),
    "its endpoints": vpc({ endpoint_public_access: false, endpoint_private_access: true }),
    "its public ranges": vpc({ public_access_cidrs: ["203.0.113.0/24"] }),
    "its security groups": vpc({ security_group_ids: [site.securityGroup] }),
    "its egress mode": vpc({ control_plane_egress_mode: "CUSTOMER_ROUTED" }),
    "its upgrade policy": config({ upgrade_policy: { support_type: "EXTENDED" } }),
    "a cleared upgrade policy": config({ upgrade_policy: {} }),
    "zonal shift": config({ zonal_shift_config: { enabled: true } }),
    "deletion protection": config({ deletion_protection: true }),
    "its scaling tier": config({ control_plane_scaling_config: { tier: "tier-xl" } }),
    "its API server": config({ kube_api_server_config: { event_ttl: "30m" } }),
    "its scheduler": config({
      kube_scheduler_config: { node_resources_fit: { scoring_strategy: { type: "MostAllocated" } } },
    }),
    "its controller manager": config({
      kube_controller_manager_config: { pod_gc_controller_config: { terminated_pod_gc_threshold: 11000 } },
    }),
    "its remote networks, after the mode that they need": {
      args: {
        access_config: { authentication_mode: "API_AND_CONFIG_MAP" },
        remote_network_config: { remote_node_networks: [{ cidrs: ["10.80.0.0/16"] }] },
      },
      writes: ["UpdateClusterConfig", "UpdateClusterConfig"],
    },
  },
  replacements: { "another service range": { kubernetes_network_config: { service_ipv4_cidr: "10.100.0.0/16" } } },
  drift: (world, { arn }) => world.eks.tagResource({ resourceArn: arn, tags: { team: "other", extra: "yes" } }),
  failure: { kind: "cluster", status: "FAILED" },
});
