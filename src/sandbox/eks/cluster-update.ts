import { randomUUID } from "node:crypto";
import * as sdk from "@aws-sdk/client-eks";
import { type Cloud, collection } from "../core/cloud.ts";
import { notSimulated } from "../core/errors.ts";
import { type Kind, operation, type Wire } from "../core/kind.ts";
import type { Step } from "../core/table.ts";
import { takePlannedFailure } from "../core/transitions.ts";
import { invalid, isRetry, notFound } from "./common.ts";
import { admitCreator } from "./entries.ts";
import { type Cluster, checkNotUpdating, checkRunning, existingCluster, modeOf, within } from "./records.ts";

interface Update extends Wire<sdk.Update> {
  id: string;
  requestToken?: string;
  upcoming?: Step[];
}

/** One kind of change to a cluster. */
interface Change {
  type: sdk.UpdateType;
  params: Wire<sdk.UpdateParam>[];
  config: Wire<sdk.Cluster>;
}

/** By `CLUSTER/ID`. */
const updates = collection<Update>("eks_updates");

const MODES: sdk.AuthenticationMode[] = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"];
const AUTO_MODE_SECTIONS = ["computeConfig", "storageConfig", "kubernetesNetworkConfig"];

function modeChange(cluster: Cluster, { authenticationMode }: Wire<sdk.UpdateAccessConfigRequest>): Change {
  const current = modeOf(cluster);
  if (!authenticationMode || authenticationMode === current) {
    throw invalid("Cluster is already at the desired configuration with authenticationMode");
  }
  if (MODES.indexOf(authenticationMode) !== MODES.indexOf(current) + 1) {
    throw invalid(`Unsupported authentication mode update from ${current} to ${authenticationMode}`);
  }
  return {
    type: "AccessConfigUpdate",
    params: [{ type: "AuthenticationMode", value: JSON.stringify(authenticationMode) }],
    config: { accessConfig: { authenticationMode } },
  };
}

function requestedChange(cluster: Cluster, input: Wire<sdk.UpdateClusterConfigRequest>): Change {
  const { name, clientRequestToken, ...sections } = input;
  const kinds = new Set(Object.keys(sections).map((key) => (AUTO_MODE_SECTIONS.includes(key) ? "Auto Mode" : key)));
  if (kinds.size === 0) throw invalid("The type for cluster update was not provided.");
  if (kinds.size > 1) throw invalid("Only one type of update can be allowed.");
  if (sections.accessConfig) return modeChange(cluster, sections.accessConfig);
  throw notSimulated(`updating a cluster's ${[...kinds].join()}`);
}

/** The cluster turns UPDATING late, and is ACTIVE again whether or not the update succeeds. */
function startUpdate(cloud: Cloud, cluster: Cluster, change: Change, requestToken?: string): Update {
  const failure = takePlannedFailure(cloud, cluster);
  const end = cloud.time(1);
  cluster.upcoming = [
    { at: cloud.time(1 / 3), set: { status: "UPDATING" } },
    { at: end, set: { status: "ACTIVE", config: failure ? cluster.config : { ...cluster.config, ...change.config } } },
  ];
  const outcome: Wire<sdk.Update> = failure
    ? { status: "Failed", errors: [{ errorCode: "Unknown", errorMessage: failure.reason, resourceIds: [] }] }
    : { status: "Successful" };
  const id = randomUUID();
  return updates(cloud).set(`${cluster.name}/${id}`, {
    id,
    type: change.type,
    params: change.params,
    status: "InProgress",
    createdAt: cloud.time(),
    errors: [],
    requestToken,
    upcoming: [{ at: end, set: outcome }],
  });
}

function updateClusterConfig(
  cloud: Cloud,
  input: Wire<sdk.UpdateClusterConfigRequest>,
): Wire<sdk.UpdateClusterConfigResponse> {
  const cluster = existingCluster(cloud, input.name);
  const [earlier] = updates(cloud).all({ ...within(cluster), where: (update) => isRetry(update, input) });
  if (earlier) return { update: earlier };
  checkRunning(cluster);
  checkNotUpdating(cluster, "update");
  const change = requestedChange(cluster, input);
  if (change.type === "AccessConfigUpdate" && modeOf(cluster) === "CONFIG_MAP") admitCreator(cloud, cluster);
  return { update: startUpdate(cloud, cluster, change, input.clientRequestToken) };
}

function describeUpdate(cloud: Cloud, input: Wire<sdk.DescribeUpdateRequest>): Wire<sdk.DescribeUpdateResponse> {
  const update = updates(cloud).get(`${existingCluster(cloud, input.name).name}/${input.updateId}`);
  if (!update) throw notFound(`No update found for ID: ${input.updateId}`);
  return { update };
}

function listUpdates(cloud: Cloud, input: Wire<sdk.ListUpdatesRequest>): Wire<sdk.ListUpdatesResponse> {
  const cluster = existingCluster(cloud, input.name);
  const page = cloud.page(updates(cloud), { ...within(cluster), limit: input.maxResults, token: input.nextToken });
  return { updateIds: page.items.map(({ id }) => id), nextToken: page.token };
}

export const clusterUpdateKind: Kind = {
  operations: [
    operation(sdk.UpdateClusterConfig$, updateClusterConfig),
    operation(sdk.DescribeUpdate$, describeUpdate),
    operation(sdk.ListUpdates$, listUpdates),
  ],
  cascadeDelete: (cloud, target) => updates(cloud).deleteAll(within(target)),
};
