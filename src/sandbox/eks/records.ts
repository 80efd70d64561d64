import type * as sdk from "@aws-sdk/client-eks";
import { type Cloud, collection } from "../core/cloud.ts";
import type { Living, Resource, Wire } from "../core/kind.ts";
import { inUse, invalidRequest, notFound } from "./common.ts";

export interface Cluster extends Living<sdk.ClusterStatus> {
  createdAt: string;
  requestToken?: string;
  /** The principal that gets an administrator's entry once the cluster has access entries. */
  creatorArn?: string;
  /** As DescribeCluster shows it. */
  config: Wire<sdk.Cluster>;
}

export const clusters = collection<Cluster>("eks_clusters");

export function existingCluster(cloud: Cloud, name: string): Cluster {
  const cluster = clusters(cloud).get(name);
  if (!cluster) throw notFound(`No cluster found for name: ${name}.`);
  return cluster;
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
