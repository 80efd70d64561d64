import type { Aws } from "../aws/aws.ts";
import { Failure } from "../failure.ts";
import { formatProblem, type Problems } from "../language/problem.ts";
import type { Resolver } from "../language/references.ts";
import type { Address, Condition } from "../resources/contract.ts";
import { type Pattern, select, selectedField } from "../schema/pattern.ts";
import { spell } from "../schema/spelling.ts";
import { UNKNOWN } from "../schema/unknown.ts";
import { asDoc, type Doc, isDoc, mapValues } from "../schema/value.ts";
import { bind } from "./bind.ts";
import { addsRevision, type Decision } from "./decide.ts";
import { CONTEXT_KEYS } from "./links.ts";
import { label, resourceIdOf, type State } from "./state.ts";

/** One state's part in a run. */
export interface Step {
  state: State;
  aws: Aws;
  /** The state's arguments, as far as they are known. */
  desired: Doc;
  /** What the read found, even if it is on its way out. */
  found: Doc | undefined;
  decision: Decision;
  /** The state that could not be planned, and so kept this one from being planned; itself if its own read failed. */
  unplannedFor?: State;
  /** The steps that it waits for. */
  after: Set<Step>;
  /** What its review added to the order. */
  reviewed: { after: Address[]; completes: Address[] };
  /** Any of these closes the gate. */
  refusals: Set<string>;
  warnings: Set<string>;
  notes: Set<string>;
}

/** What a state offers to references. */
export interface Outputs {
  values: Doc | undefined;
  /** AWS may yet fill in what `values` lacks. */
  provisional: boolean;
}

export function conditionOf({ state, found }: Step): Condition | undefined {
  return found && state.type.condition?.(found);
}

export function explainCondition({ status, reason }: Condition): string {
  return reason ? `${status}: ${reason}` : status;
}

export function withResourceId({ type }: State, values: Doc): Doc {
  return { ...values, resourceId: resourceIdOf(type, values) };
}

/** The resource as the plan expects to leave it. */
export function plannedOutputs({ state, aws, desired, decision }: Step): Outputs {
  const { type } = state;
  const { action, live, target } = decision;
  if (!target || action === "none") {
    const values = live ?? { ...desired, ...type.predict?.(desired, aws) };
    return { values: withResourceId(state, { name: desired.name, ...values }), provisional: !live };
  }
  const isNew = action !== "update" || addsRevision(type, decision);
  if (!isNew) return { values: withResourceId(state, withReported(asDoc(live), target)), provisional: false };
  const arn = type.fields().members.arn && UNKNOWN;
  return { values: withResourceId(state, { ...target, arn, ...type.predict?.(target, aws) }), provisional: true };
}

function withReported(live: Doc, target: Doc): Doc {
  const merged = mapValues(target, (value, member) => {
    const reported = live[member];
    return isDoc(value) && isDoc(reported) && member !== "tags" ? withReported(reported, value) : value;
  });
  return { ...live, ...merged };
}

/** Binds a state's arguments to what the states that it refers to offer. */
export function resolveArguments(
  state: State,
  aws: Aws,
  outputsOf: (state: State) => Outputs | undefined,
): { spec: Doc; problems: Problems } {
  const context = new Map<string, string>(Object.entries(CONTEXT_KEYS).map(([key, member]) => [key, aws[member]]));
  const resolve: Resolver = ({ text, body }) => {
    const link = state.links.get(text);
    if (!link) return context.get(body);
    const value = referredValue(link.state, link.pattern, outputsOf(link.state));
    if (value !== undefined || state.function === "absent") return value ?? UNKNOWN;
    throw new Failure(`${text} has no value, since ${label(link.state)} does not have one there. Refer to another.`);
  };
  return bind(state, resolve);
}

function referredValue({ type }: State, pattern: Pattern, outputs: Outputs | undefined): unknown {
  const value = spell(selectedField(type.fields(), pattern), select(outputs?.values, pattern));
  return value ?? (outputs?.provisional === false ? undefined : UNKNOWN);
}

export function recordProblems(step: Step, problems: Problems): void {
  for (const problem of problems.all) {
    (problem.severity === "error" ? step.refusals : step.warnings).add(formatProblem(problem));
  }
}
