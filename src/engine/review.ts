import { owningStack } from "../aws/tags.ts";
import { Failure } from "../failure.ts";
import { formatLocation } from "../language/problem.ts";
import type { Change, Impact } from "../resources/contract.ts";
import { formatPath } from "../schema/spelling.ts";
import { missingMembers } from "../schema/validator.ts";
import type { Doc } from "../schema/value.ts";
import type { Accounts } from "./account.ts";
import type { Decision } from "./decide.ts";
import { label, type State } from "./state.ts";
import type { Step } from "./step.ts";
import { tagsIn } from "./tags.ts";

export function decide({ type, function: wanted, keywords }: State, desired: Doc, found: Doc | undefined): Decision {
  return wanted === "present" ? type.present(desired, found, keywords) : type.absent(found);
}

/** Adds to a step what stands against its decision, and what its type has to say of it. */
export async function review(step: Step, accounts: Accounts): Promise<void> {
  const { state, decision, desired } = step;
  const objections = [...missingArguments(step), ...impossibleChanges(step), ...missingConsent(step)];
  for (const objection of objections) step.refusals.add(objection);

  const added: Change[] = [];
  try {
    await state.type.review?.({
      ...decision,
      desired,
      force: state.keywords.force,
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

function missingConsent(step: Step): string[] {
  const { recreate } = step.state.keywords;
  if (step.decision.action !== "replace" || recreate?.createBeforeDestroy === false) return [];
  const fields = changesThat("replace", step).map(({ field, reason }) => (reason ? `${field} (${reason})` : field));
  return [
    `Changing ${fields.join(", ")} means replacing it. To let it be deleted and then created again, ` +
      "add recreate_on_update: {create_before_destroy: false} to the state.",
  ];
}
