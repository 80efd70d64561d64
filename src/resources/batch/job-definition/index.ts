import { nameIn } from "../../../aws/arn.ts";
import { asList } from "../../../schema/value.ts";
import { consumableAddress, roleAddress } from "../../addresses.ts";
import type { Address, Operation, Review, Update } from "../../contract.ts";
import { defineResource } from "../../define.ts";
import { reviewAssumedRole } from "../../iam/assumed-role.ts";
import { jobDefinitionPermissions } from "../permissions.ts";
import { batchTagging } from "../tagging.ts";
import { checkJobDefinition } from "./checks/index.ts";
import { consumablesOf, rolesOf } from "./containers.ts";
import { jobDefinitionFields } from "./fields.ts";
import { needsRevision, reviewRetirement } from "./retirement.ts";
import { activeRevision, deregister, latestRevision, latestRevisions, register } from "./revisions.ts";
import { checkShorthand } from "./shorthand/checks.ts";
import { expandShorthand } from "./shorthand/expand.ts";
import { renderedPatterns } from "./shorthand/paths.ts";
import { roleCompanions } from "./shorthand/roles.ts";
import type { JobDefinitionSpec as Spec } from "./spec.ts";

const TYPE = "aws.batch.job_definition";
const ECS_TASKS = { service: "ecs-tasks.amazonaws.com" };

export const jobDefinition = defineResource<Spec>({
  type: TYPE,
  summary: "What a Batch job runs. A real difference registers the next revision, and earlier ones stay ACTIVE.",
  fields: jobDefinitionFields,

  identity: ["name"],
  address: ({ name }) => ({ type: TYPE, key: name }),
  seriesArn: (arn) => arn.replace(/:\d+$/, ""),
  resourceId: { of: ({ name }) => name, parse: parseId },
  uses,

  expand: expandShorthand,
  expandPath: renderedPatterns,
  companions: roleCompanions,

  revisioned: true,
  check: (spec, report) =>
    spec.container ? checkShorthand(spec, spec.container, report) : checkJobDefinition(spec, report),
  review,

  permissions: jobDefinitionPermissions,
  async read(aws, { name, arn, activeRevisions }) {
    if (arn === undefined) return latestRevision(aws, name);
    // Just after a write, a listing by name may still end in the previous revision.
    const written = await activeRevision(aws, arn);
    return written && { ...written, activeRevisions };
  },
  list: latestRevisions,

  async create({ aws }, spec) {
    const { arn, revision } = await register(aws, spec);
    return { arn, activeRevisions: [revision] };
  },
  update,
  delete: ({ aws }, { name, activeRevisions = [] }) => deregister(aws, name, activeRevisions),
  tagging: batchTagging,
});

/** A name, `name:revision`, or the ARN of either. */
function parseId(id: string): Partial<Spec> {
  const [name, revision] = nameIn(id).split(":");
  return revision ? { name, revision: Number(revision) } : { name };
}

async function review(plan: Review<Spec>): Promise<void> {
  const { live, target, action, changes, note } = plan;
  if (action === "update" && needsRevision(changes))
    note(`Registers the revision after ${live?.name}:${live?.revision}.`);
  else if (action === "update") note(`Retags ${live?.name}:${live?.revision}, and registers nothing.`);
  reviewRetirement(plan);
  await Promise.all(rolesOf(target ? [target] : []).map((arn) => reviewAssumedRole(plan, arn, ECS_TASKS)));
}

function uses(spec: Spec): (Address | undefined)[] {
  return [
    ...rolesOf([spec]).map((arn) => roleAddress(arn)),
    ...consumablesOf(spec).map((name) => consumableAddress(name)),
  ];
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
