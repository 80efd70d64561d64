import type * as sdk from "@aws-sdk/client-eks";
import { type Cloud, collection } from "../core/cloud.ts";
import type { Living, Resource, Wire } from "../core/kind.ts";
import { inUse, invalidRequest, notFound } from "./common.ts";
import { DEFAULT_VERSION } from "./versions.ts";

export interface Cluster extends Living<sdk.ClusterStatus> {
  createdAt: string;
  requestToken?: string;
  /** The principal that gets an administrator's entry once the cluster has access entries. */
  creatorArn?: string;
  /** When the last version update ended, if it can still be rolled back. */
  upgradedAt?: string;
  /** As DescribeCluster shows it. */
  config: Wire<sdk.Cluster>;
}

/** A resource inside a cluster, stored under `CLUSTER/NAME`. */
interface Part<Status extends string> extends Living<Status> {
  clusterName: string;
  createdAt: string;
  modifiedAt: string;
  requestToken?: string;
}

export interface Profile extends Omit<Part<sdk.FargateProfileStatus>, "modifiedAt"> {
  podExecutionRoleArn: string;
  subnets: string[];
  selectors: Wire<sdk.FargateProfileSelector>[];
}

export interface Nodegroup extends Part<sdk.NodegroupStatus>, Omit<Wire<sdk.Nodegroup>, keyof Part<string>> {
  nodeRole: string;
  version: string;
  releaseVersion: string;
  amiType: sdk.AMITypes;
  scalingConfig: Required<Wire<sdk.NodegroupScalingConfig>>;
  /** How often its nodes were replaced. */
  rolls: number;
}

export interface Addon extends Part<sdk.AddonStatus> {
  addonVersion: string;
  namespace: string;
  serviceAccountRoleArn?: string;
  configurationValues?: string;
}

export const clusters = collection<Cluster>("eks_clusters");
export const profiles = collection<Profile>("eks_fargate_profiles");
export const nodegroups = collection<Nodegroup>("eks_nodegroups");
export const addons = collection<Addon>("eks_addons");

export function existingCluster(cloud: Cloud, name: string): Cluster {
  const cluster = clusters(cloud).get(name);
  if (!cluster) throw notFound(`No cluster found for name: ${name}.`);
  return cluster;
}

export function existingNodegroup(cloud: Cloud, input: { clusterName: string; nodegroupName: string }): Nodegroup {
  const group = nodegroups(cloud).get(`${existingCluster(cloud, input.clusterName).name}/${input.nodegroupName}`);
  if (!group) throw notFound(`No node group found for name: ${input.nodegroupName}.`);
  return group;
}

export function existingAddon(cloud: Cloud, input: { clusterName: string; addonName: string }): Addon {
  const addon = addons(cloud).get(`${existingCluster(cloud, input.clusterName).name}/${input.addonName}`);
  if (!addon) throw notFound(`No addon: ${input.addonName} found in cluster: ${input.clusterName}`);
  return addon;
}

export function clusterByArn(cloud: Cloud, arn: string): Cluster | undefined {
  const cluster = clusters(cloud).get(arn.slice(arn.indexOf("/") + 1));
  return cluster?.arn === arn ? cluster : undefined;
}

export function isRunning(cluster: Cluster): boolean {
  return cluster.status === "ACTIVE" || cluster.status === "UPDATING";
}

export function checkRunning(cluster: Cluster): void {
  if (!isRunning(cluster)) throw invalidRequest(`Cluster '${cluster.name}' is not in ACTIVE status`);
}

/** An update is in progress from its request, which is before the cluster shows UPDATING. */
export function checkNotUpdating(cluster: Cluster, action: string): void {
  if (cluster.status === "UPDATING" || (cluster.status === "ACTIVE" && cluster.upcoming)) {
    throw inUse(`Cannot ${action} because cluster ${cluster.name} currently has an update in progress`);
  }
}

export function versionOf(cluster: Cluster): string {
  return cluster.config.version ?? DEFAULT_VERSION;
}

export function modeOf(cluster: Cluster): sdk.AuthenticationMode {
  return cluster.config.accessConfig?.authenticationMode ?? "CONFIG_MAP";
}

/** Selects what belongs to `target` from a table keyed `CLUSTER/...`: nothing, unless it is a cluster. */
export function within(target: Resource): { prefix: string } | { keys: [] } {
  const name = /:cluster\/(.+)$/.exec(target.arn)?.[1];
  return name ? { prefix: `${name}/` } : { keys: [] };
}

export function healthOf<Code>(
  resource: Living,
  code: Code,
): { issues: { code: Code; message: string; resourceIds: string[] }[] } {
  return { issues: resource.reason ? [{ code, message: resource.reason, resourceIds: [resource.arn] }] : [] };
}
