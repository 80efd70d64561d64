import * as sdk from "@aws-sdk/client-iam";
import type { Cloud } from "../core/cloud.ts";
import { type Kind, operation, type Wire } from "../core/kind.ts";
import {
  alreadyExists,
  checkName,
  checkPath,
  deleteConflict,
  keyOf,
  limitExceeded,
  noSuchEntity,
  tagList,
  uniqueId,
  withTagList,
} from "./common.ts";
import { parseDocument, sizeOf } from "./documents.ts";
import { attachments, type Policy, policies, roles } from "./records.ts";

const MAX_SIZE = 6144;

function existingPolicy(cloud: Cloud, arn: string): Policy {
  const policy = policies(cloud).get(keyOf(arn));
  if (policy?.arn !== arn) throw noSuchEntity(`Policy ${arn} was not found.`);
  return policy;
}

function detail(cloud: Cloud, policy: Policy): Wire<sdk.Policy> {
  return {
    Arn: policy.arn,
    PolicyName: policy.name,
    PolicyId: policy.id,
    Path: policy.path,
    Description: policy.description,
    DefaultVersionId: policy.defaultVersion,
    IsAttachable: true,
    AttachmentCount: attachments(cloud).all({ where: ({ policyArn }) => policyArn === policy.arn }).length,
    PermissionsBoundaryUsageCount: roles(cloud).all({ where: (role) => role.permissionsBoundary === policy.arn })
      .length,
    CreateDate: policy.createdAt,
    UpdateDate: policy.versions.at(-1)?.createdAt,
    Tags: tagList(policy.tags),
  };
}

function createPolicy(cloud: Cloud, input: Wire<sdk.CreatePolicyRequest>): Wire<sdk.CreatePolicyResponse> {
  const { PolicyName: name, Path: path = "/", PolicyDocument: text } = input;
  checkName("policyName", name, 128);
  checkPath(path);
  if (sizeOf(text) > MAX_SIZE) throw limitExceeded(`Cannot exceed quota for PolicySize: ${MAX_SIZE}`);
  if (policies(cloud).get(keyOf(name))) {
    throw alreadyExists(`A policy called ${name} already exists. Duplicate names are not allowed.`);
  }
  const createdAt = cloud.time();
  const policy = policies(cloud).set(keyOf(name), {
    arn: cloud.arn("iam", `policy${path}${name}`),
    name,
    id: uniqueId("ANPA"),
    path,
    createdAt,
    description: input.Description,
    defaultVersion: "v1",
    versions: [{ id: "v1", createdAt, document: parseDocument(cloud, text, "permissions") }],
    tags: withTagList(input.Tags),
  });
  return { Policy: detail(cloud, policy) };
}

function getPolicy(cloud: Cloud, input: Wire<sdk.GetPolicyRequest>): Wire<sdk.GetPolicyResponse> {
  return { Policy: detail(cloud, existingPolicy(cloud, input.PolicyArn)) };
}

function deletePolicy(cloud: Cloud, input: Wire<sdk.DeletePolicyRequest>): undefined {
  const { AttachmentCount, PermissionsBoundaryUsageCount } = detail(cloud, existingPolicy(cloud, input.PolicyArn));
  if (AttachmentCount || PermissionsBoundaryUsageCount) {
    throw deleteConflict("Cannot delete a policy attached to entities.");
  }
  policies(cloud).delete(keyOf(input.PolicyArn));
}

export const policyKind: Kind = {
  operations: [
    operation(sdk.CreatePolicy$, createPolicy),
    operation(sdk.GetPolicy$, getPolicy),
    operation(sdk.DeletePolicy$, deletePolicy),
  ],
  locate: (cloud, path) => policies(cloud).get(keyOf(path)),
};
