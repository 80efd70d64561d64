import { nameIn } from "../../aws/arn.ts";
import { STAND_IN_TAG } from "../../aws/tags.ts";
import { struct, text } from "../../schema/field.ts";
import { isUnknown } from "../../schema/unknown.ts";
import { batchEntryAddress, environmentAddress } from "../addresses.ts";
import type { Operation, Review } from "../contract.ts";
import { defineResource, type ResourceType } from "../define.ts";
import { ACCESS_ENTRY_TYPE, type AccessEntry, accessEntryAddress } from "./compute-environment/access-entry/entry.ts";
import { declarableEnvironments } from "./compute-environment/access-entry/export.ts";
import { reviewAccessEntry } from "./compute-environment/access-entry/review.ts";
import { clusterOf, type DesiredState, type Environment } from "./compute-environment/environment.ts";
import { DESIRED_STATE, ENTRY_STATUS } from "./compute-environment/fields.ts";
import { computeEnvironment } from "./compute-environment/index.ts";
import { sendUpdate, TRANSIENT_ERRORS, WAITS } from "./compute-environment/operations.ts";
import { readEnvironment } from "./compute-environment/read.ts";
import { accessEntryRequest } from "./compute-environment/requests.ts";
import { environmentAccessEntryPermissions } from "./permissions.ts";
import { conditionOf } from "./status.ts";

export const computeEnvironmentAccessEntry: ResourceType<AccessEntry> = defineResource<AccessEntry>({
  type: ACCESS_ENTRY_TYPE,
  summary: "The access entry setting of an EKS compute environment that something else manages. Absent is DISABLED.",
  fields: () =>
    struct({
      name: text({ role: "option", note: "Only a label in the results." }),
      computeEnvironment: text({ required: true, compareAs: nameIn, note: "The environment's name or ARN." }),
      desiredState: { ...DESIRED_STATE, required: true },
      status: ENTRY_STATUS,
    }),

  identity: ["computeEnvironment"],
  address: (spec) => accessEntryAddress(spec.computeEnvironment),
  exportId: (spec) => `${nameIn(spec.computeEnvironment)}-access-entry`,
  resourceId: { of: (spec) => nameIn(spec.computeEnvironment), parse: (id) => ({ computeEnvironment: id }) },

  uses: (spec) => [environmentAddress(spec.computeEnvironment)],

  review: reviewEntry,
  // Batch cannot forget a desired state, so an environment with none is neither present nor yet absent.
  exists: ({ desiredState }, wanted) => desiredState !== (wanted === "present" ? undefined : "DISABLED"),

  permissions: environmentAccessEntryPermissions,
  read: async (aws, spec) => entryOf(await readEnvironment(aws, nameIn(spec.computeEnvironment))),
  list: async (aws) =>
    (await declarableEnvironments(aws))
      .filter(({ tags = {} }) => !(STAND_IN_TAG in tags))
      .flatMap((environment) => entryOf(environment) ?? [])
      .filter((entry) => entry.desiredState),
  condition: ({ computeEnvironment: name, environment = { name } }) => conditionOf(environment),
  waits: { create: WAITS.create, update: WAITS.create, delete: WAITS.create },
  transientErrors: TRANSIENT_ERRORS,

  create: (operation, spec) => send(operation, spec, spec.desiredState),
  update: (operation, { target }) => send(operation, target, target.desiredState),
  delete: (operation, live) => send(operation, live, "DISABLED"),
});

function entryOf(environment: Environment | undefined): AccessEntry | undefined {
  if (!environment?.eksConfiguration) return undefined;
  return { ...environment.eksConfiguration.accessEntry, computeEnvironment: environment.name, environment };
}

function send({ aws }: Operation<AccessEntry>, entry: AccessEntry, state: DesiredState | undefined): Promise<void> {
  return sendUpdate(aws, nameIn(entry.computeEnvironment), accessEntryRequest(state));
}

async function reviewEntry(review: Review<AccessEntry>): Promise<void> {
  if (isUnknown(review.desired.computeEnvironment)) return;
  const name = nameIn(review.desired.computeEnvironment);
  const { live, target } = await review.account.find(computeEnvironment, { name });
  const cluster = clusterOf(target ?? live);

  if (review.target && !target) {
    const problem = live ? "is deleted by this run" : "does not exist";
    review.refuse(`Compute environment '${name}' ${problem}. Declare it, or correct compute_environment.`);
  } else if (review.target && !cluster) {
    review.refuse(`'${name}' is not on an EKS cluster, so it has no access entry. Correct compute_environment.`);
  } else if (!review.target && cluster && !live) {
    review.refuse(`'${name}' is created by this run. Make this state present, with desired_state: DISABLED.`);
  } else if (cluster) {
    review.completes(batchEntryAddress(cluster));
    await reviewAccessEntry(review, { address: accessEntryAddress(name), cluster, statusPath: ["status"] });
  }
}
