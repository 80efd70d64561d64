import * as sdk from "@aws-sdk/client-eks";
import type { Cloud } from "../core/cloud.ts";
import { type Kind, operation, type Wire } from "../core/kind.ts";
import { mergedTags } from "../core/tags.ts";
import { isRecord } from "../core/values.ts";
import { inUse, invalid, invalidRequest, isRetry, notFound } from "./common.ts";
import { addIdentity, checkPodRole, findIdentity, type Grant, type Identity, identities } from "./pod-identities.ts";
import { checkRunning, existingCluster, within } from "./records.ts";

type Reference = Wire<sdk.DescribePodIdentityAssociationRequest>;
type Reply = { association: Wire<sdk.PodIdentityAssociation> };

function detail(cloud: Cloud, identity: Identity): Wire<sdk.PodIdentityAssociation> {
  const { id, arn, clusterName, namespace, serviceAccount, disableSessionTags = false } = identity;
  const externalId = [cloud.region, cloud.accountId, clusterName, namespace, serviceAccount].join("/");
  return { ...identity, associationId: id, associationArn: arn, disableSessionTags, externalId };
}

function existingIdentity(cloud: Cloud, { clusterName, associationId }: Reference): Identity {
  const identity = identities(cloud).get(`${existingCluster(cloud, clusterName).name}/${associationId}`);
  if (!identity) throw notFound(`Association ${associationId} not found`);
  return identity;
}

function changeableIdentity(cloud: Cloud, input: Reference): Identity {
  const identity = existingIdentity(cloud, input);
  if (identity.ownerArn) throw invalidRequest(`Association ${identity.id} is managed by ${identity.ownerArn}`);
  return identity;
}

function isJsonObject(text: string): boolean {
  try {
    return isRecord(JSON.parse(text));
  } catch {
    return false;
  }
}

/** An empty string clears a member. */
function checkedGrant(cloud: Cloud, grant: Grant): Grant {
  const { roleArn, targetRoleArn, disableSessionTags = false, policy, workloadIdentityConfig } = grant;
  const { enabled = false, templateArn, providerArn } = workloadIdentityConfig ?? {};
  checkPodRole(cloud, roleArn, !disableSessionTags);
  if (targetRoleArn && !/^arn:[\w-]+:iam::\d{12}:role\/\S+$/.test(targetRoleArn)) {
    throw invalid("The targetRoleArn must be the ARN of a role.");
  }
  if (policy && !disableSessionTags) throw invalid("When policy is specified, disableSessionTags must be true.");
  if (policy && !isJsonObject(policy)) throw invalid("The policy must be a JSON policy document.");
  if (enabled && targetRoleArn) throw invalid("targetRoleArn cannot be used while workload identity is enabled.");
  if (enabled && !templateArn) throw invalid("Workload identity needs a templateArn and a providerArn.");
  return {
    roleArn,
    disableSessionTags,
    targetRoleArn: targetRoleArn || undefined,
    policy: policy || undefined,
    workloadIdentityConfig: workloadIdentityConfig && {
      enabled,
      templateArn: templateArn || undefined,
      providerArn: providerArn || undefined,
    },
  };
}

function checkArnsPaired({ templateArn, providerArn }: Wire<sdk.WorkloadIdentityConfigRequest> = {}): void {
  if (typeof templateArn !== typeof providerArn || Boolean(templateArn) !== Boolean(providerArn)) {
    throw invalid("Provide templateArn and providerArn together.");
  }
}

function createAssociation(cloud: Cloud, input: Wire<sdk.CreatePodIdentityAssociationRequest>): Reply {
  const { clusterName, namespace, serviceAccount, workloadIdentityConfig } = input;
  checkRunning(existingCluster(cloud, clusterName));
  const existing = findIdentity(cloud, input);
  if (existing && isRetry(existing, input)) return { association: detail(cloud, existing) };
  if (existing) throw inUse(`Association already exists: ${existing.id}`);
  if (![namespace, serviceAccount].every((name) => /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/.test(name))) {
    throw invalid("The namespace and the service account must be valid Kubernetes names.");
  }
  if (workloadIdentityConfig && workloadIdentityConfig.enabled === undefined) {
    throw invalid("workloadIdentityConfig.enabled is required.");
  }
  checkArnsPaired(workloadIdentityConfig);
  const identity = addIdentity(cloud, {
    clusterName,
    namespace,
    serviceAccount,
    ...checkedGrant(cloud, input),
    requestToken: input.clientRequestToken,
    tags: mergedTags(invalid, input.tags),
  });
  return { association: detail(cloud, identity) };
}

function updateAssociation(cloud: Cloud, input: Wire<sdk.UpdatePodIdentityAssociationRequest>): Reply {
  const { clusterName, associationId, clientRequestToken, ...changes } = input;
  const identity = changeableIdentity(cloud, input);
  if (Object.keys(changes).length === 0) throw invalid("An update must change at least one property.");
  checkArnsPaired(changes.workloadIdentityConfig);
  const workloadIdentityConfig = changes.workloadIdentityConfig
    ? { ...identity.workloadIdentityConfig, ...changes.workloadIdentityConfig }
    : identity.workloadIdentityConfig;
  const grant = checkedGrant(cloud, { ...identity, ...changes, workloadIdentityConfig });
  return { association: detail(cloud, Object.assign(identity, grant, { modifiedAt: cloud.time() })) };
}

function describeAssociation(cloud: Cloud, input: Reference): Reply {
  return { association: detail(cloud, existingIdentity(cloud, input)) };
}

function listAssociations(
  cloud: Cloud,
  input: Wire<sdk.ListPodIdentityAssociationsRequest>,
): Wire<sdk.ListPodIdentityAssociationsResponse> {
  const page = cloud.page(identities(cloud), {
    ...within(existingCluster(cloud, input.clusterName)),
    where: ({ namespace, serviceAccount }) =>
      namespace === (input.namespace ?? namespace) && serviceAccount === (input.serviceAccount ?? serviceAccount),
    limit: input.maxResults,
    token: input.nextToken,
  });
  return { associations: page.items.map((identity) => detail(cloud, identity)), nextToken: page.token };
}

function deleteAssociation(cloud: Cloud, input: Reference): Reply {
  const identity = changeableIdentity(cloud, input);
  identities(cloud).delete(`${identity.clusterName}/${identity.id}`);
  return { association: detail(cloud, identity) };
}

export const podIdentityAssociationKind: Kind = {
  operations: [
    operation(sdk.CreatePodIdentityAssociation$, createAssociation),
    operation(sdk.DescribePodIdentityAssociation$, describeAssociation),
    operation(sdk.ListPodIdentityAssociations$, listAssociations),
    operation(sdk.UpdatePodIdentityAssociation$, updateAssociation),
    operation(sdk.DeletePodIdentityAssociation$, deleteAssociation),
  ],
  locate: (cloud, path) => identities(cloud).get(path),
  cascadeDelete: (cloud, target) => identities(cloud).deleteAll(within(target)),
};
