import { group, nodeHost } from "../support/nodegroups.ts";
import { present } from "../support/world.ts";
import { lifecycle } from "./suite.ts";

const name = "aws-ebs-csi-driver";
const update = (args) => ({ args, writes: ["UpdateAddon"] });
const association = { service_account: "ebs-csi-controller-sa", role_arn: "${aws.iam.role:driver:arn}" };
const driver = present("aws.iam.role", "driver", {
  assume_role_policy_document: {
    Version: "2012-10-17",
    Statement: {
      Effect: "Allow",
      Principal: { Service: "pods.eks.amazonaws.com" },
      Action: ["sts:AssumeRole", "sts:TagSession"],
    },
  },
});

lifecycle({
  type: "aws.eks.addon",
  given: { ...nodeHost(), ...group("workers"), ...driver },
  identity: { cluster_name: "main", name },
  args: {
    name,
    cluster_name: "main",
    configuration_values: { controller: { replicaCount: 3, logLevel: "2" } },
    service_account_role_arn: "${aws.iam.role:driver:arn}",
    pod_identity_associations: [association],
    tags: { team: "data" },
  },
  updates: {
    "its tags": { args: { tags: { team: "ml" } }, writes: ["TagResource"] },
    "its version": update({ addon_version: "v1.99.0-eksbuild.1" }),
    "its configuration": update({ configuration_values: "controller: {replicaCount: 1}" }),
    "a cleared configuration": update({ configuration_values: {} }),
    "a cleared role": update({ service_account_role_arn: "" }),
    "its associations": update({ pod_identity_associations: [{ ...association, service_account: "other" }] }),
    "cleared associations": update({ pod_identity_associations: [] }),
  },
  replacements: { "another namespace": { namespace_config: { namespace: "storage" } } },
  drift: (world) => world.eks.updateAddon({ clusterName: "main", addonName: name, configurationValues: "{}" }),
  failure: { kind: "addon", status: "CREATE_FAILED", name },
});
