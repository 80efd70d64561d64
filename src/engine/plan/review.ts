import { owningStack } from "../../aws/tags.ts";
import { Failure } from "../../failure.ts";
import { formatLocation } from "../../language/problem.ts";
import type { Change, Impact } from "../../resources/contract.ts";
import { formatPath } from "../../schema/spelling.ts";
import { missingMembers } from "../../schema/validator.ts";
import { type Decision, targetOf } from "../compare/decide.ts";
import { tagsIn } from "../compare/tags.ts";
import { label } from "../state.ts";
import type { Step } from "../step.ts";
import type { Accounts } from "./account.ts";
import { crossesBridge, decideResumed, explainBridge, standInOf } from "./stand-in.ts";

export function decide(step: Step): Decision {
  const { state, desired, found, recreate } = step;
  const options = { ...state.keywords, recreate };
  const standIn = standInOf(step);
  if (standIn) return decideResumed(step, standIn, options);
  if (step.isEvicted) return state.type.present(targetOf(state.type, desired, found, options), undefined, options);
  return state.function === "present" ? state.type.present(desired, found, options) : state.type.absent(found);
}

/** Adds to a step what stands against its decision, and what its type has to say of it. */
export async function review(step: Step, accounts: Accounts): Promise<void> {
  const { state, decision, desired } = step;
  const objections = [
    ...missingArguments(step),
    ...impossibleChanges(step),
    ...(protection(step) ?? missingConsent(step)),
  ];
  for (const objection of objections) step.refusals.add(objection);
  if (crossesBridge(step) && (step.recreate || standInOf(step))) step.notes.add(explainBridge(step));

  const added: Change[] = [];
  try {
    await state.type.review?.({
      ...decision,
      desired,
      force: state.keywords.force,
      bridged: crossesBridge(step),
      account: accounts.seenFrom(step.aws),
      refuse: (message) => step.refusals.add(message),
      warn: (message) => step.warnings.add(message),
      note: (message) => step.notes.add(message),
      addChange: (change) => added.push(change),
      after: (address) => step.reviewed.after.push(address),
      completes: (address) => step.reviewed.completes.push(address),
    });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    step.refusals.add(error.message);
  }
  for (const change of added) addChange(step, change);
  warnOfStack(step);
}

function warnOfStack({ decision, warnings }: Step): void {
  const stack = owningStack(tagsIn(decision.live?.tags));
  if (stack && decision.action !== "none") {
    warnings.add(`The CloudFormation stack '${stack}' owns it, and may undo this change or fail on it.`);
  }
}

export function addChange(step: Step, change: Change): void {
  const { action, changes } = step.decision;
  step.decision = { ...step.decision, action: action === "none" ? "update" : action, changes: [...changes, change] };
}

function missingArguments({ state, decision: { action, target } }: Step): string[] {
  const fields = state.type.fields();
  const missing = action === "create" || action === "replace" ? missingMembers(fields, target, true) : [];
  if (missing.length === 0) return [];
  const names = missing.map((path) => formatPath(fields, path)).join(", ");
  const cause = action === "create" ? "does not exist, and creating" : "must be replaced, and recreating";
  return [`${formatLocation(state.at)}: ${label(state)} ${cause} it needs ${names}. Add that, or check the name.`];
}

function changesThat(kind: Impact["kind"], { state, decision }: Step): { field: string; reason?: string }[] {
  return decision.changes
    .filter(({ impact }) => impact?.kind === kind)
    .map(({ path, impact }) => ({ field: formatPath(state.type.fields(), path), reason: impact?.reason }));
}

function impossibleChanges(step: Step): string[] {
  // A new resource can have what the old one could not be given.
  if (step.decision.action === "replace") return [];
  return changesThat("refuse", step).map(
    ({ field, reason = "AWS does not allow it" }) =>
      `Cannot change ${field}: ${reason.replace(/\.$/, "")}. Put the value back, or list it under ignore_changes.`,
  );
}

function protection({ state, decision: { action, live }, isEvicted }: Step): string[] | undefined {
  const destroys = isEvicted || (live && (action === "delete" || action === "replace"));
  if (!state.keywords.protect || !destroys) return undefined;
  return [
    `It is protected, so it cannot be ${action === "delete" ? "deleted" : "replaced"}. To allow that, remove protect: true.`,
  ];
}

function missingConsent(step: Step): string[] {
  const { state, decision, recreate, namesake } = step;
  // With the old resource gone already, finishing destroys nothing.
  if (decision.action !== "replace" || !decision.live) return [];
  const { bridge } = state.type;
  if (!recreate) {
    const fields = changesThat("replace", step).map(({ field, reason }) => (reason ? `${field} (${reason})` : field));
    const how = bridge
      ? "To do that through a temporary one, pass --allow-replace or add"
      : "To let it be deleted and then created again, add";
    return [`Changing ${fields.join(", ")} means replacing it. ${how} recreate_on_update: true to the state.`];
  }
  if (!bridge && recreate.createBeforeDestroy) {
    return ["It can be replaced only by deleting it first. To accept that, remove create_before_destroy: true."];
  }
  if (namesake && !standInOf(step) && crossesBridge(step)) {
    return [`Its bridge needs the name '${namesake.name}', which something else has. Rename or delete that.`];
  }
  return [];
}
