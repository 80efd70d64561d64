import { asList } from "../../../schema/value.ts";
import { roleAddress } from "../../addresses.ts";
import type { Change, Operation, Review, Update } from "../../contract.ts";
import { defineResource } from "../../define.ts";
import { batchTagging } from "../tagging.ts";
import { checkJobDefinition } from "./checks/index.ts";
import { tasksOf } from "./containers.ts";
import { jobDefinitionFields } from "./fields.ts";
import { activeRevision, deregister, latestRevisions, register } from "./revisions.ts";
import type { JobDefinitionSpec as Spec } from "./spec.ts";

const TYPE = "aws.batch.job_definition";

export const jobDefinition = defineResource<Spec>({
  type: TYPE,
  summary: "What a Batch job runs. A real difference registers the next revision, and earlier ones stay ACTIVE.",
  fields: jobDefinitionFields,

  identity: ["name"],
  address: ({ name }) => ({ type: TYPE, key: name }),
  uses: (spec) =>
    tasksOf(spec).flatMap(({ value }) =>
      [value.executionRoleArn, value.jobRoleArn, value.taskRoleArn].map((role) => roleAddress(role)),
    ),

  revisioned: true,
  check: checkJobDefinition,
  review: planRetirement,

  async read(aws, { name, arn, activeRevisions }) {
    if (arn === undefined) return (await latestRevisions(aws, name))[0];
    // Just after a write, a listing by name may still end in the previous revision.
    const written = await activeRevision(aws, arn);
    return written && { ...written, activeRevisions };
  },
  list: (aws) => latestRevisions(aws),

  async create({ aws }, spec) {
    const { arn, revision } = await register(aws, spec);
    return { arn, activeRevisions: [revision] };
  },
  update,
  delete: ({ aws }, { name, activeRevisions = [] }) => deregister(aws, name, activeRevisions),
  tagging: batchTagging,
});

function needsRevision(changes: readonly Change[]): boolean {
  return changes.some(({ path: [member] }) => member !== "tags" && member !== "activeRevisions");
}

/** Callers pin revisions, so the plan names each one that will stop taking jobs. */
async function planRetirement({ live, desired, action, changes, note, addChange }: Review<Spec>): Promise<void> {
  if (!live?.activeRevisions) return;
  const { name, activeRevisions } = live;
  const announce = (revisions: number[]): void =>
    note(`Deregisters ${revisions.map((revision) => `${name}:${revision}`).join(", ")}.`);
  if (action === "delete") return announce(activeRevisions);
  if (desired.keepRevisions === undefined) return;

  const surplus = activeRevisions.length + (needsRevision(changes) ? 1 : 0) - desired.keepRevisions;
  if (!(surplus > 0)) return;
  addChange({ path: ["activeRevisions"], old: activeRevisions, new: activeRevisions.slice(surplus) });
  announce(activeRevisions.slice(0, surplus));
}

async function update({ aws }: Operation<Spec>, { live, target, changes }: Update<Spec>): Promise<Partial<Spec>> {
  const before = live.activeRevisions ?? [];
  const retirement = changes.find(({ path: [member] }) => member === "activeRevisions");
  const kept = retirement ? before.filter((revision) => asList(retirement.new).includes(revision)) : before;

  // Registering comes first, so that the name always has a revision to take jobs.
  const added = needsRevision(changes) ? await register(aws, target) : undefined;
  await deregister(
    aws,
    live.name,
    before.filter((revision) => !kept.includes(revision)),
  );
  return added
    ? { arn: added.arn, activeRevisions: [...kept, added.revision] }
    : { arn: live.arn, activeRevisions: kept };
}
