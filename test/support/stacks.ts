import { site } from "./site.ts";
import { present } from "./world.ts";

/** Lets one AWS service, such as `eks.amazonaws.com`, assume a role. */
export const trustPolicy = (service) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { Service: service }, Action: "sts:AssumeRole" }],
});

export const roleFor = (id, service) =>
  present("aws.iam.role", id, { assume_role_policy_document: trustPolicy(service) });

/** The cluster `id`, its role `id-role`, and that role's attachment `id-policy`. `args` adds to the cluster's. */
export const clusterStack = (id, mode = "API_AND_CONFIG_MAP", args = {}) => ({
  ...roleFor(`${id}-role`, "eks.amazonaws.com"),
  ...present("aws.iam.role_policy_attachment", `${id}-policy`, {
    role_name: `${id}-role`,
    policy_arn: "arn:aws:iam::aws:policy/AmazonEKSClusterPolicy",
  }),
  ...present("aws.eks.cluster", id, {
    role_arn: `\${aws.iam.role:${id}-role:arn}`,
    resources_vpc_config: { subnet_ids: [...site.subnets] },
    access_config: { authentication_mode: mode },
    ...args,
  }),
});
