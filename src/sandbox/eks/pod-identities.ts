import type * as sdk from "@aws-sdk/client-eks";
import { type Cloud, collection } from "../core/cloud.ts";
import type { Resource, Wire } from "../core/kind.ts";
import type { Selection } from "../core/table.ts";
import { hexId } from "../core/values.ts";
import { trusts } from "../iam/documents.ts";
import { visibleRole } from "../iam/records.ts";
import { invalid } from "./common.ts";
import type { Addon } from "./records.ts";

interface ServiceAccount {
  clusterName: string;
  namespace: string;
  serviceAccount: string;
}

export interface Grant {
  roleArn: string;
  targetRoleArn?: string;
  disableSessionTags?: boolean;
  policy?: string;
  workloadIdentityConfig?: Wire<sdk.WorkloadIdentityConfigResponse>;
}

export interface Identity extends Resource, ServiceAccount, Grant {
  id: string;
  createdAt: string;
  modifiedAt: string;
  ownerArn?: string;
  requestToken?: string;
}

/** By `CLUSTER/ID`. */
export const identities = collection<Identity>("eks_pod_identity_associations");

export function ownedBy(addon: Addon): Selection<Identity> {
  return { prefix: `${addon.clusterName}/`, where: ({ ownerArn }) => ownerArn === addon.arn };
}

export function findIdentity(cloud: Cloud, wanted: ServiceAccount): Identity | undefined {
  return identities(cloud)
    .all({ prefix: `${wanted.clusterName}/` })
    .find(
      ({ namespace, serviceAccount }) => namespace === wanted.namespace && serviceAccount === wanted.serviceAccount,
    );
}

export function addIdentity(cloud: Cloud, fields: Omit<Identity, "id" | "arn" | "createdAt" | "modifiedAt">): Identity {
  const id = `a-${hexId(17)}`;
  const key = `${fields.clusterName}/${id}`;
  const arn = cloud.arn("eks", `podidentityassociation/${key}`);
  return identities(cloud).set(key, { ...fields, id, arn, createdAt: cloud.time(), modifiedAt: cloud.time() });
}

export function checkPodRole(cloud: Cloud, arn: string, tagsSessions = true): void {
  const role = visibleRole(cloud, arn);
  if (!role) throw invalid("Role provided in the request does not exist.");
  const actions = tagsSessions ? ["sts:AssumeRole", "sts:TagSession"] : ["sts:AssumeRole"];
  if (!actions.every((action) => trusts(role.trustPolicy, "pods.eks.amazonaws.com", action))) {
    throw invalid(
      `Trust policy of the role provided is invalid. It must allow pods.eks.amazonaws.com ${actions.join(" and ")}.`,
    );
  }
}
