import type * as sdk from "@aws-sdk/client-batch";
import type { Cloud } from "../core/cloud.ts";
import { accessEntries, accessPolicyArn, associate, ensureEntry, entryKey, removeEntry } from "../eks/entries.ts";
import { clusterByArn, isRunning, modeOf } from "../eks/records.ts";
import { ensureServiceLinkedRole, serviceLinkedRoleArn } from "../iam/records.ts";
import { invalid, isLive } from "./common.ts";
import { BATCH_ROLE, type Environment, environments } from "./records.ts";

export function environmentsOn(cloud: Cloud, clusterArn: string): Environment[] {
  return environments(cloud).all({ where: (other) => isLive(other) && other.eks?.clusterArn === clusterArn });
}

export function checkDesiredState(cloud: Cloud, clusterArn: string, desired?: sdk.EksAccessEntryDesiredState): void {
  const cluster = clusterByArn(cloud, clusterArn);
  if (desired === "DISABLED" && cluster && modeOf(cluster) === "API") {
    throw invalid("accessEntry.desiredState cannot be DISABLED for a cluster whose authenticationMode is API.");
  }
}

export function entryStatus(cloud: Cloud, clusterArn: string): sdk.EksAccessEntryStatus {
  const cluster = clusterByArn(cloud, clusterArn);
  const entry = cluster && accessEntries(cloud).get(entryKey(cluster.name, serviceLinkedRoleArn(cloud, BATCH_ROLE)));
  return entry ? "ACTIVE" : "INACTIVE";
}

/** Batch has one entry on a cluster. Where `aws-auth` also works, it acts only if all environments agree. */
export function evaluateEntry(cloud: Cloud, clusterArn: string): void {
  const cluster = clusterByArn(cloud, clusterArn);
  if (!cluster || !isRunning(cluster) || modeOf(cluster) === "CONFIG_MAP") return;
  const principalArn = serviceLinkedRoleArn(cloud, BATCH_ROLE);
  const wishes = environmentsOn(cloud, clusterArn).map(({ eks }) => eks?.desiredAccessEntry);

  if (modeOf(cluster) === "API" || wishes.every((wish) => wish === "ENABLED")) {
    ensureServiceLinkedRole(cloud, BATCH_ROLE);
    const entry = ensureEntry(cloud, cluster, principalArn);
    associate(cloud, entry, accessPolicyArn(cloud, "AWSBatchClusterPolicy"), { type: "cluster" });
  } else if (wishes.every((wish) => wish === "DISABLED")) {
    removeEntry(cloud, cluster.name, principalArn);
  }
}
