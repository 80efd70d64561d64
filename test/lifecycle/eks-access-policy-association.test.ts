import { environment } from "../support/environments.ts";
import { CLUSTER, cluster, instanceProfile, onEks } from "./ground.ts";
import { lifecycle, site } from "./suite.ts";

const identity = {
  cluster_name: CLUSTER,
  principal_arn: `arn:aws:iam::${site.account}:role/aws-service-role/batch.amazonaws.com/AWSServiceRoleForBatch`,
  policy_arn: "arn:aws:eks::aws:cluster-access-policy/AWSBatchNamespacePolicy",
};

lifecycle({
  type: "aws.eks.access_policy_association",
  given: { ...cluster, ...instanceProfile, ...environment(site.name("analytics"), onEks("ENABLED")) },
  args: { ...identity, access_scope: { type: "namespace", namespaces: ["batch", "adhoc"] } },
  identity,
  updates: {
    "its namespaces": {
      args: { access_scope: { type: "namespace", namespaces: ["batch"] } },
      writes: ["AssociateAccessPolicy"],
    },
    "its scope to the whole cluster": {
      args: { access_scope: { type: "cluster" } },
      writes: ["AssociateAccessPolicy"],
    },
  },
  drift: (world) =>
    world.eks.associateAccessPolicy({
      clusterName: CLUSTER,
      principalArn: identity.principal_arn,
      policyArn: identity.policy_arn,
      accessScope: { type: "cluster" },
    }),
});
