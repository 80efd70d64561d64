import type { Aws } from "../../aws/aws.ts";
import { standInName } from "../../aws/names.ts";
import { isOwnershipTag, STAND_IN_TAG } from "../../aws/tags.ts";
import type { Change, Definition } from "../../resources/contract.ts";
import { isManaged } from "../../schema/field.ts";
import { asDoc, type Doc, mapValues } from "../../schema/value.ts";
import { type Decision, type DecisionOptions, targetOf } from "../compare/decide.ts";
import { overlay } from "../compare/diff.ts";
import { tagsIn } from "../compare/tags.ts";
import { isIdentified } from "../state.ts";
import type { Step } from "../step.ts";

// A stand-in is the temporary twin that serves while a resource is replaced. Its name and tags are all that a later
// run needs in order to finish the job.

/** Holds the instance that is being replaced, which tells it from its successor of the same name. */
const REPLACES_TAG = "reconcile:replaces";

export const STAND_IN_PATH = ["bridge"];

export function isStandIn({ tags }: Doc): boolean {
  return STAND_IN_TAG in asDoc(tags);
}

/** Whatever bears the name of a resource's stand-in, ours or not. */
export async function readNamesake(type: Definition, aws: Aws, spec: Doc): Promise<Doc | undefined> {
  if (!type.bridge || !isIdentified(type, spec)) return undefined;
  return type.read(aws, { ...spec, name: standInName(String(spec.name)) });
}

/** The stand-in that an earlier run left. */
export function standInOf({ namesake, desired }: Step): Doc | undefined {
  return asDoc(namesake?.tags)[STAND_IN_TAG] === desired.name ? namesake : undefined;
}

/** A stand-in with the new settings, for a resource that is still `original`. */
export function standInSpec(type: Definition, target: Doc, original: Doc): Doc {
  const name = String(target.name);
  // An idempotency token, say, belongs to the real creation alone.
  const settings = mapValues(type.fields().members, (field, member) => (isManaged(field) ? target[member] : undefined));
  const remembered = (type.bridge?.disturbs ?? []).map((member) => [`reconcile:${member}`, String(original[member])]);
  const marks = {
    [STAND_IN_TAG]: name,
    [REPLACES_TAG]: type.bridge?.instanceOf(original),
    ...Object.fromEntries(remembered),
  };
  return { ...settings, name: standInName(name), tags: { ...asDoc(target.tags), ...marks } };
}

export function isOriginal(type: Definition, live: Doc, standIn: Doc): boolean {
  return (
    type.condition?.(live).kind !== "deleting" && asDoc(standIn.tags)[REPLACES_TAG] === type.bridge?.instanceOf(live)
  );
}

/** The members that starting to delete the original or its stand-in may have changed, as they were before. */
export function undisturbed(type: Definition, { tags }: Doc): Doc {
  return Object.fromEntries(
    (type.bridge?.disturbs ?? []).map((member) => [member, asDoc(tags)[`reconcile:${member}`]]),
  );
}

/** What is left to do of a replacement that was cut short. */
export function decideResumed(step: Step, standIn: Doc, options: DecisionOptions): Decision {
  const { state, desired, found } = step;
  const { type } = state;
  const removal: Change = { path: STAND_IN_PATH, old: standIn.name, new: undefined };
  if (state.function === "absent") {
    const decision = type.absent(found);
    return { ...decision, action: "delete", changes: [...decision.changes, removal] };
  }

  // Once the original is gone, only the stand-in knows the fields that the file does not manage.
  const twin = {
    ...standIn,
    ...undisturbed(type, standIn),
    name: desired.name,
    tags: tagsIn(standIn.tags, (key) => !isOwnershipTag(key)),
  };
  const complete =
    found && isOriginal(type, found, standIn)
      ? overlay(type.fields(), undisturbed(type, standIn), desired)
      : targetOf(type, desired, twin, options);
  const decision = type.present(complete, found, options);
  if (decision.action === "create") return { ...decision, action: "replace", changes: [...decision.changes, removal] };
  return {
    ...decision,
    action: decision.action === "replace" ? "replace" : "update",
    changes: [...decision.changes, removal],
  };
}

/** Whether a step goes through a stand-in, new or left over. */
export function crossesBridge(step: Step): boolean {
  const { state, decision, recreate } = step;
  if (standInOf(step)) return true;
  return decision.action === "replace" && state.type.bridge !== undefined && recreate?.createBeforeDestroy !== false;
}

/** The steps that remain, for the plan. */
export function explainBridge(step: Step): string {
  const { action, live, target } = step.decision;
  const [own, temporary] = [`'${step.desired.name}'`, `'${standInName(String(step.desired.name))}'`];
  const moved = step.state.type.bridge?.users?.noun;
  const move = (to: string): string[] => (moved ? [`move ${moved} to ${to}`] : []);
  const steps = [
    ...(action === "replace" && live && !standInOf(step) ? [`create ${temporary}`] : []),
    ...(action === "replace" && live ? move(temporary) : []),
    ...(action !== "update" && live ? [`delete ${own}`] : []),
    ...(action === "replace" ? [`create ${own}`] : []),
    ...(target ? move(own) : []),
    `delete ${temporary}`,
  ];
  return `${standInOf(step) ? "Finishes an earlier run's replacement" : "Replaced through a bridge"}: ${steps.join(", ")}.`;
}
