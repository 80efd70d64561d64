import { site } from "./site.ts";
import { present } from "./world.ts";

export const ENTRY = "aws.eks.access_entry";
export const ASSOCIATION = "aws.eks.access_policy_association";
export const POD_IDENTITY = "aws.eks.pod_identity_association";

export const roleArn = (name) => `arn:aws:iam::${site.account}:role/${name}`;
export const BATCH_ROLE = roleArn("aws-service-role/batch.amazonaws.com/AWSServiceRoleForBatch");
export const accessPolicy = (name) => `arn:aws:eks::aws:cluster-access-policy/${name}`;

/** A role that trusts EKS Pod Identity. */
export const podRole = (id, Action = ["sts:AssumeRole", "sts:TagSession", "sts:SetContext"]) =>
  present("aws.iam.role", id, {
    assume_role_policy_document: {
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Principal: { Service: "pods.eks.amazonaws.com" }, Action }],
    },
  });

export const READ_ONLY = {
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "s3:GetObject", Resource: "*" }],
};

export const WORKLOAD_IDENTITY = {
  enabled: true,
  template_arn: `arn:aws:iam::${site.account}:workload-identity-template/pods`,
  provider_arn: `arn:aws:iam::${site.account}:workload-identity-provider/main`,
};

/** Denies the caller these operations from now on. */
export const deny = (world, ...operations) =>
  world.sandbox.intercept((call) =>
    operations.includes(call.operation)
      ? { status: 403, code: "AccessDeniedException", message: "not authorized" }
      : undefined,
  );
