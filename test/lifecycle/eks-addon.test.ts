import { NODEGROUP } from "../support/nodegroups.ts";
import { present } from "../support/world.ts";
import { arnOf, CLUSTER, cluster, groupArgs, nodeRole } from "./ground.ts";
import { lifecycle, sandboxOnly, site } from "./suite.ts";

const DRIVER = site.name("driver");
const name = "aws-ebs-csi-driver";
const update = (args) => ({ args, writes: ["UpdateAddon"] });
const association = { service_account: "ebs-csi-controller-sa", role_arn: arnOf("aws.iam.role", DRIVER) };
const driver = present("aws.iam.role", DRIVER, {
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
  given: { ...cluster, ...nodeRole, ...present(NODEGROUP, site.name("workers"), groupArgs()), ...driver },
  identity: { cluster_name: CLUSTER, name },
  args: {
    name,
    cluster_name: CLUSTER,
    configuration_values: { controller: { replicaCount: 3, logLevel: "2" } },
    service_account_role_arn: arnOf("aws.iam.role", DRIVER),
    pod_identity_associations: [association],
    tags: { team: "data" },
  },
  updates: {
    "its tags": { args: { tags: { team: "ml" } }, writes: ["TagResource"] },
    ...sandboxOnly({ "its version": update({ addon_version: "v1.99.0-eksbuild.1" }) }),
    "its configuration": update({ configuration_values: "controller: {replicaCount: 1}" }),
    "a cleared configuration": update({ configuration_values: {} }),
    "a cleared role": update({ service_account_role_arn: "" }),
    "its associations": update({ pod_identity_associations: [{ ...association, service_account: "other" }] }),
    "cleared associations": update({ pod_identity_associations: [] }),
  },
  replacements: { "another namespace": { namespace_config: { namespace: "storage" } } },
  drift: (world) => world.eks.updateAddon({ clusterName: CLUSTER, addonName: name, configurationValues: "{}" }),
  failure: { kind: "addon", status: "CREATE_FAILED", name },
});
