import { nameIn } from "../../../aws/arn.ts";
import {
  batchEntryAddress,
  clusterAddress,
  environmentAddress,
  instanceProfileAddress,
  roleAddress,
} from "../../addresses.ts";
import type { Address } from "../../contract.ts";
import { defineResource, type ResourceType } from "../../define.ts";
import { batchArn } from "../naming.ts";
import { computeEnvironmentPermissions } from "../permissions.ts";
import { conditionOf } from "../status.ts";
import { batchTagging } from "../tagging.ts";
import { accessEntryAddress } from "./access-entry/entry.ts";
import { declarableEnvironments } from "./access-entry/export.ts";
import { moveQueues } from "./bridge.ts";
import { checkDeclared } from "./checks.ts";
import { applicable, clusterOf, desiredStateOf, type Environment, isServiceLinked } from "./environment.ts";
import { alignEnvironment, environmentFields } from "./fields.ts";
import { impactOf } from "./impact.ts";
import {
  createEnvironment,
  deleteEnvironment,
  revalidateEnvironment,
  TRANSIENT_ERRORS,
  updateEnvironment,
  WAITS,
} from "./operations.ts";
import { readEnvironment } from "./read.ts";
import { reviewEnvironment } from "./review.ts";

export const computeEnvironment: ResourceType<Environment> = defineResource<Environment>({
  type: "aws.batch.compute_environment",
  summary: "Where Batch runs jobs: Fargate, EC2 or Spot instances, an EKS cluster, or capacity that you manage.",
  fields: environmentFields,

  identity: ["name"],
  address: ({ name }) => environmentAddress(name),
  claims: (spec) => (desiredStateOf(spec) ? [accessEntryAddress(spec.name)] : []),
  resourceId: { of: ({ name }) => name, parse: (id) => ({ name: nameIn(id) }) },
  predict: ({ name }, scope) => ({ arn: batchArn(scope, "compute-environment", name) }),

  uses: (spec) => [...serviceRoleOf(spec), ...instanceIdentitiesOf(spec), clusterAddress(clusterOf(spec))],
  completes: (spec) => [batchEntryAddress(clusterOf(spec))],
  // Batch cleans up as the service role, so a run that restores the role does that first.
  deleteAfter: serviceRoleOf,

  check: checkDeclared,
  align: alignEnvironment,
  applicable,
  impact: impactOf,
  review: (review) => reviewEnvironment(review),

  permissions: computeEnvironmentPermissions,
  read: (aws, { name }) => readEnvironment(aws, name),
  list: (aws) => declarableEnvironments(aws),
  condition: conditionOf,
  waits: WAITS,
  transientErrors: TRANSIENT_ERRORS,

  create: createEnvironment,
  update: updateEnvironment,
  delete: deleteEnvironment,
  revalidate: revalidateEnvironment,
  tagging: batchTagging,
  bridge: {
    instanceOf: ({ uuid, ecsClusterArn }) => uuid ?? nameIn(ecsClusterArn),
    disturbs: ["state"],
    users: { noun: "its job queues", move: moveQueues },
  },
});

function serviceRoleOf({ serviceRole }: Environment): Address[] {
  return serviceRole && !isServiceLinked(serviceRole) ? [roleAddress(serviceRole)] : [];
}

function instanceIdentitiesOf({ computeResources = {} }: Environment): (Address | undefined)[] {
  const { instanceRole, spotIamFleetRole, managedInstancesProvider: provider } = computeResources;
  return [
    instanceProfileAddress(instanceRole),
    roleAddress(spotIamFleetRole),
    instanceProfileAddress(provider?.instanceLaunchTemplate?.ec2InstanceProfileArn),
    roleAddress(provider?.infrastructureRoleArn),
  ];
}
