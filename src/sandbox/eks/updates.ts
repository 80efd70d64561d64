import { randomUUID } from "node:crypto";
import * as sdk from "@aws-sdk/client-eks";
import { type Cloud, collection } from "../core/cloud.ts";
import { type Kind, type Living, operation, type Wire } from "../core/kind.ts";
import type { Step } from "../core/table.ts";
import { takePlannedFailure } from "../core/transitions.ts";
import { isRetry, notFound } from "./common.ts";
import { existingAddon, existingCluster, existingNodegroup, within } from "./records.ts";

interface Update extends Wire<sdk.Update> {
  id: string;
  /** The node group or add-on that it changes, if not the cluster itself. */
  partArn?: string;
  requestToken?: string;
  upcoming?: Step[];
}

/** A cluster, or one of its node groups or add-ons. */
type Target = Living & { clusterName?: string };

export interface Change<T> {
  type: sdk.UpdateType;
  params: Partial<Record<sdk.UpdateParamType, unknown>>;
  /** What the record holds once the update has succeeded. */
  set: Partial<T>;
  /** What it holds after a failure; by default, it is ACTIVE as before. */
  setOnFailure?: (reason: string) => Partial<T>;
}

/** By `CLUSTER/ID`. */
const updates = collection<Update>("eks_updates");

function prefixOf(target: Target): string {
  return `${target.clusterName ?? target.name}/`;
}

function concerns(target: Target): (update: Update) => boolean {
  return ({ partArn }) => partArn === (target.clusterName ? target.arn : undefined);
}

function paramList(params: Change<unknown>["params"]): Wire<sdk.UpdateParam>[] {
  return Object.values(sdk.UpdateParamType).flatMap((type) => {
    const value = params[type];
    return value === undefined ? [] : [{ type, value: typeof value === "string" ? value : JSON.stringify(value) }];
  });
}

/** Starts the change that `plan` returns, unless the request repeats an earlier one. */
export function startUpdate<T extends Target>(
  cloud: Cloud,
  target: T,
  input: { clientRequestToken?: string },
  plan: () => Change<T>,
): { update: Wire<sdk.Update> } {
  const history = updates(cloud).all({ prefix: prefixOf(target), where: concerns(target) });
  const earlier = history.find((update) => isRetry(update, input));
  if (earlier) return { update: earlier };

  const { type, params, set, setOnFailure } = plan();
  const failure = takePlannedFailure(cloud, target);
  const end = cloud.time(1);
  const result = failure ? setOnFailure?.(failure.reason ?? "") : { reason: "", ...set };
  // A cluster turns UPDATING late; its parts do so at once.
  if (target.clusterName) target.status = "UPDATING";
  target.upcoming = [
    { at: cloud.time(1 / 3), set: { status: "UPDATING" } },
    { at: end, set: { status: "ACTIVE", ...result } },
  ];
  const outcome: Wire<sdk.Update> = failure
    ? { status: "Failed", errors: [{ errorCode: "Unknown", errorMessage: failure.reason, resourceIds: [] }] }
    : { status: "Successful" };
  const id = randomUUID();
  const update = updates(cloud).set(prefixOf(target) + id, {
    id,
    type,
    params: paramList(params),
    status: "InProgress",
    createdAt: cloud.time(),
    errors: [],
    partArn: target.clusterName && target.arn,
    requestToken: input.clientRequestToken,
    upcoming: [{ at: end, set: outcome }],
  });
  return { update };
}

/** An update of a node group or add-on is found only by a request that names it. */
function targetOf(cloud: Cloud, { name, nodegroupName, addonName }: Wire<sdk.ListUpdatesRequest>): Target {
  if (nodegroupName) return existingNodegroup(cloud, { clusterName: name, nodegroupName });
  if (addonName) return existingAddon(cloud, { clusterName: name, addonName });
  return existingCluster(cloud, name);
}

function describeUpdate(cloud: Cloud, input: Wire<sdk.DescribeUpdateRequest>): Wire<sdk.DescribeUpdateResponse> {
  const target = targetOf(cloud, input);
  const [update] = updates(cloud).all({ keys: [prefixOf(target) + input.updateId], where: concerns(target) });
  if (!update) throw notFound(`No update found for ID: ${input.updateId}`);
  return { update };
}

function listUpdates(cloud: Cloud, input: Wire<sdk.ListUpdatesRequest>): Wire<sdk.ListUpdatesResponse> {
  const target = targetOf(cloud, input);
  const page = cloud.page(updates(cloud), {
    prefix: prefixOf(target),
    where: concerns(target),
    limit: input.maxResults,
    token: input.nextToken,
  });
  return { updateIds: page.items.map(({ id }) => id), nextToken: page.token };
}

export const updateKind: Kind = {
  operations: [operation(sdk.DescribeUpdate$, describeUpdate), operation(sdk.ListUpdates$, listUpdates)],
  cascadeDelete: (cloud, target) => updates(cloud).deleteAll(within(target)),
};
