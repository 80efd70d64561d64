import { holdsUnknown } from "../../../schema/unknown.ts";
import type { Review } from "../../contract.ts";
import type { ResourceType } from "../../define.ts";
import { reviewAssumedRole } from "../../iam/assumed-role.ts";
import { fargateProfile, profileNames } from "../fargate-profile.ts";
import { nodegroup } from "../nodegroup/index.ts";
import { nodegroupNames } from "../nodegroup/read.ts";
import { authenticationModeOf } from "./authentication-mode.ts";
import { reviewLockouts, reviewOrphans } from "./environments.ts";
import type { Cluster } from "./fields.ts";
import { reviewVersion } from "./version.ts";

export async function review(plan: Review<Cluster>): Promise<void> {
  const { action, live, target } = plan;
  if (target) await reviewRoles(plan, target);
  if (target && action !== "none") reviewAutoMode(plan, target);
  if (action === "update" && live && target) {
    await reviewVersion(plan, live, target);
    await reviewMode(plan, live, target);
    warnOfOneWayChanges(plan);
  }
  if ((action === "create" || action === "replace") && target) reviewCreation(plan, target);
  if ((action === "delete" || action === "replace") && live) await reviewDeletion(plan, live);
  if (action === "replace") {
    plan.warn(
      "The new cluster starts empty, with another endpoint and OIDC issuer: " +
        "workloads, add-ons, access entries and pod identity associations are lost.",
    );
  }
}

async function reviewRoles(plan: Review<Cluster>, { roleArn, computeConfig, outpostConfig }: Cluster): Promise<void> {
  await reviewAssumedRole(plan, roleArn, {
    // On an Outpost the control plane is the account's own instances.
    service: outpostConfig ? "ec2.amazonaws.com" : "eks.amazonaws.com",
    alsoNeeds: computeConfig?.enabled ? "sts:TagSession" : undefined,
  });
  await reviewAssumedRole(plan, computeConfig?.nodeRoleArn, { service: "ec2.amazonaws.com" });
}

function reviewAutoMode({ refuse }: Review<Cluster>, target: Cluster): void {
  const { computeConfig, storageConfig, kubernetesNetworkConfig: network } = target;
  const parts = [computeConfig, storageConfig?.blockStorage, network?.elasticLoadBalancing];
  const switches = parts.map((part) => part?.enabled ?? false);
  if (holdsUnknown(switches) || !switches.includes(true)) return;
  if (switches.includes(false)) {
    refuse(
      "Auto Mode is on or off as a whole. Give the same `enabled` in compute_config, storage_config.block_storage " +
        "and kubernetes_network_config.elastic_load_balancing.",
    );
  } else if (authenticationModeOf(target) === "CONFIG_MAP") {
    refuse("Auto Mode needs access entries. Choose the authentication mode API_AND_CONFIG_MAP or API.");
  }
}

async function reviewMode(plan: Review<Cluster>, live: Cluster, target: Cluster): Promise<void> {
  if (authenticationModeOf(live) === "API" || authenticationModeOf(target) !== "API") return;
  const hazard = "Authentication mode API cannot be undone, and locks out whoever only the aws-auth ConfigMap lets in.";
  if (plan.force) plan.warn(hazard);
  else plan.refuse(`${hazard} Give them access entries, then say \`force: true\`.`);
  await reviewLockouts(plan, live);
}

function warnOfOneWayChanges({ changes, warn }: Review<Cluster>): void {
  for (const { path, old, new: value } of changes) {
    if (path[0] === "encryptionConfig" && !old) warn("The key can never be changed or removed once it is added.");
    if (path[1] === "controlPlaneEgressMode" && value === "CUSTOMER_ROUTED") {
      warn("Egress mode CUSTOMER_ROUTED cannot be undone.");
    }
  }
}

function reviewCreation({ refuse }: Review<Cluster>, target: Cluster): void {
  const withoutAdmin = target.accessConfig?.bootstrapClusterCreatorAdminPermissions === false;
  if (withoutAdmin && authenticationModeOf(target) === "CONFIG_MAP") {
    refuse(
      "With authentication mode CONFIG_MAP, only its creator can reach a new cluster. " +
        "Drop bootstrap_cluster_creator_admin_permissions, or choose API_AND_CONFIG_MAP or API.",
    );
  }
}

async function reviewDeletion(plan: Review<Cluster>, live: Cluster): Promise<void> {
  const { account, refuse, after } = plan;
  const clusterName = live.name;
  const blocked = `Cluster '${clusterName}' cannot be deleted`;
  if (live.deletionProtection) {
    refuse(`${blocked} while its deletion protection is on. First apply deletion_protection: false by itself.`);
  }

  function requireRemoval(
    type: ResourceType<{ clusterName: string; name: string }>,
    what: string,
    names: string[],
  ): void {
    const parts = names.map((name) => ({ clusterName, name }));
    // The engine orders a deletion after the removal of the parts, but not a replacement.
    for (const part of parts) after(type.address(part));
    const staying = account
      .including(type, parts)
      .flatMap(({ target }) => (target?.clusterName === clusterName ? target.name : []));
    if (staying.length > 0) refuse(`${blocked} while it has ${what}: ${staying.join(", ")}. Declare them absent too.`);
  }
  requireRemoval(fargateProfile, "Fargate profiles", await profileNames(account.aws, clusterName));
  requireRemoval(nodegroup, "node groups", await nodegroupNames(account.aws, clusterName));
  await reviewOrphans(plan, live);
}
