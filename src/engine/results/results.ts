import { sentence } from "../../failure.ts";
import type { Action, Impact } from "../../resources/contract.ts";
import { fieldAt } from "../../schema/field.ts";
import { spell, spellPath } from "../../schema/spelling.ts";
import { showUnknown } from "../../schema/unknown.ts";
import { asDoc, type Doc, mapText, mapValues, valueAt, withValueAt } from "../../schema/value.ts";
import { isLookup } from "../compile/lookups.ts";
import type { Plan } from "../plan/plan.ts";
import { label } from "../state.ts";
import { conditionOf, explainCondition, maskOf, plannedOutputs, type Step, withOwnMembers } from "../step.ts";
import type { Mask } from "./mask.ts";

/** What became, or would become, of one state. Keys and values are spelled as users see them. */
export interface StateResult {
  type: string;
  id: string;
  name: string;
  function: "present" | "absent" | "run";
  accountId: string;
  region: string;
  result: boolean;
  action: Action | "skip";
  /** Idem's one line, such as "Created T 'N'". A failed state has `errors` instead. */
  summary: string | undefined;
  /** The run was interrupted after this state's first write, and AWS may still be at work on it. */
  inFlight: boolean;
  errors: string[];
  warnings: string[];
  notes: string[];
  /** Made on demand, since most views show only the changes. */
  oldState(): Doc | null;
  newState(): Doc | null;
  changes: ResultChange[];
}

export interface ResultChange {
  path: string[];
  old: unknown;
  new: unknown;
  impact?: Impact;
}

const DONE: Record<Exclude<Action, "none">, string> = {
  create: "Created",
  update: "Updated",
  replace: "Replaced",
  delete: "Deleted",
};

/** The results that a plan foresees: as a dry run, or as a run that was `held` at the gate. */
export function preview({ steps }: Plan, mode: "test" | "held" = "test"): StateResult[] {
  const doomed = new Set<Step>();
  return steps.map((step) => {
    const { action, live, target } = step.decision;
    if (step.refusals.size > 0) return failedResult(step, live, ...step.refusals);
    if (step.unplannedFor) return skippedResult(step, `${label(step.unplannedFor)} could not be planned`);
    const blocker = [...step.after].find((other) => doomed.has(other));
    const trouble = ailment(step);
    if (blocker || trouble) doomed.add(step);
    if (blocker) return skippedResult(step, `it waits for ${label(blocker.state)}`);
    if (trouble) return failedResult(step, live, trouble);
    if (action === "none") return succeededResult(step, live);
    if (mode === "held") return skippedResult(step, "the run stopped before its first write");
    const result = succeededResult(step, target && plannedOutputs(step).values);
    return { ...result, summary: `Would ${action} ${subject(step)}` };
  });
}

/** Why a state fails although the gate lets it pass: its resource is broken, and the run has no repair for it. */
export function ailment(step: Step): string | undefined {
  const condition = step.state.function === "present" ? conditionOf(step) : undefined;
  const { action } = step.decision;
  if (condition?.kind === "unhealthy" && action === "none") {
    return `${subject(step)} is ${sentence(explainCondition(condition))} Mend the cause and run again.`;
  }
  if (condition?.kind === "failed" && action !== "replace") {
    const next = "Mend the cause, then add recreate_on_update: true to the state so that it is replaced.";
    return `${subject(step)} is ${sentence(explainCondition(condition))} ${next}`;
  }
  return undefined;
}

export function succeededResult(step: Step, after: Doc | undefined): StateResult {
  const { action } = step.decision;
  const settled = `${subject(step)} already ${step.state.function === "present" ? "exists" : "absent"}`;
  const unchanged = isLookup(step.state) ? `Looked up '${step.state.id}'` : settled;
  return { ...resultOf(step, after), summary: action === "none" ? unchanged : `${DONE[action]} ${subject(step)}` };
}

export function failedResult(step: Step, after: Doc | undefined, ...errors: string[]): StateResult {
  return { ...resultOf(step, after, errors), result: false };
}

export function interruptedResult(step: Step, after: Doc | undefined, hasWritten: boolean): StateResult {
  if (!hasWritten) return skippedResult(step, "the run was interrupted");
  return {
    ...failedResult(step, after, "Interrupted while AWS was at work on it. Run again to finish."),
    inFlight: true,
  };
}

export function skippedResult(step: Step, reason: string): StateResult {
  const summary = `Skipped ${subject(step)}: ${reason}`;
  return { ...resultOf(step, step.decision.live), result: false, action: "skip", summary, notes: [], changes: [] };
}

function resultOf(step: Step, after: Doc | undefined, errors: readonly string[] = []): StateResult {
  const { state, aws, decision } = step;
  const fields = state.type.fields();
  const mask = maskOf(step, after);
  const said = (messages: Iterable<string>): string[] =>
    [...messages].map((message) => showUnknown(mask.text(message)));
  const shownAt = (path: readonly string[], value: unknown): unknown =>
    mapText(spell(fieldAt(fields, path), valueAt(mask.resource(withValueAt({}, path, value)), path)), showUnknown);
  return {
    type: state.type.type,
    id: state.id,
    name: nameOf(step),
    function: isLookup(state) ? "run" : state.function,
    accountId: aws.accountId,
    region: aws.region,
    result: true,
    action: decision.action,
    summary: undefined,
    inFlight: false,
    errors: said(errors),
    warnings: said(step.warnings),
    notes: said(step.notes),
    oldState: () => shownState(step, decision.live, mask),
    newState: () => shownState(step, after, mask),
    changes: decision.changes.map(({ path, old, new: next, impact }) => ({
      path: spellPath(fields, path).map(String),
      old: shownAt(path, old),
      new: shownAt(path, next),
      impact,
    })),
  };
}

function shownState(step: Step, values: Doc | undefined, mask: Mask): Doc | null {
  if (!values) return null;
  const fields = step.state.type.fields();
  const { name, resourceId } = withOwnMembers(step, values);
  const kept = mapValues(values, (value, member) => (fields.members[member]?.role === "option" ? undefined : value));
  return asDoc(mapText(spell(fields, { ...mask.resource(kept), name, resourceId }), showUnknown));
}

function nameOf({ desired }: Step): string {
  return showUnknown(String(desired.name));
}

function subject(step: Step): string {
  return `${step.state.type.type} '${nameOf(step)}'`;
}
