import type { Aws } from "../aws/aws.ts";
import type { Address, Condition } from "../resources/contract.ts";
import { UNKNOWN } from "../schema/unknown.ts";
import { asDoc, type Doc, isDoc, mapValues } from "../schema/value.ts";
import { addsRevision, type Decision } from "./compare/decide.ts";
import type { Keywords } from "./compile/keywords.ts";
import { Mask } from "./results/mask.ts";
import type { Scrubber } from "./results/scrubber.ts";
import { addressKey, resourceIdOf, type State } from "./state.ts";

/** One state's part in a run. */
export interface Step {
  state: State;
  aws: Aws;
  /** The state's arguments, as far as they are known. */
  desired: Doc;
  /** What the read found, even if it is on its way out. */
  found: Doc | undefined;
  /** `found` is not what AWS reported, but what the run is expected to make. */
  isForecast?: boolean;
  /** What was found will go with a host that the run replaces. */
  isEvicted?: boolean;
  /** For a type with a bridge: what was found under the name of its stand-in. */
  namesake?: Doc;
  /** Consent to replacement, from the state or from the command line. */
  recreate: Keywords["recreate"];
  decision: Decision;
  /** The state that could not be planned, and so kept this one from being planned; itself if its own read failed. */
  unplannedFor?: State;
  /** An earlier step on the same resource, which this one is planned to follow on from. */
  continues?: Step;
  /** The secrets that its references gave it. */
  carried: Set<string>;
  scrubber: Scrubber;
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

export function blankStep(state: State, { aws, scrubber }: Pick<Step, "aws" | "scrubber">): Step {
  return {
    state,
    aws,
    desired: state.draft,
    found: undefined,
    recreate: state.keywords.recreate,
    decision: { action: "none", live: undefined, target: undefined, changes: [] },
    carried: new Set(),
    scrubber,
    after: new Set(),
    reviewed: { after: [], completes: [] },
    refusals: new Set(),
    warnings: new Set(),
    notes: new Set(),
  };
}

/** Only for a step whose resource is identified. */
export function keyOfStep({ state, aws, desired }: Step): string {
  return addressKey(aws, state.type.address(desired));
}

/** `after` is the resource as it was read back, if it has been. */
export function maskOf({ state, found, desired, decision, carried, scrubber }: Step, after?: Doc): Mask {
  return new Mask({ state, before: found, after: [desired, decision.target, after], carried }, scrubber);
}

export function conditionOf({ state, found }: Step): Condition | undefined {
  return found && state.type.condition?.(found);
}

export function explainCondition({ status, reason }: Condition): string {
  return reason ? `${status}: ${reason}` : status;
}

/** A resource with what AWS does not keep: its `resource_id`, and the options that its state was given. */
export function withOwnMembers({ state: { type }, desired }: Step, values: Doc): Doc {
  const options = mapValues(type.fields().members, ({ role }, member) =>
    role === "option" ? desired[member] : undefined,
  );
  return { ...options, ...values, resourceId: resourceIdOf(type, values) };
}

/** The resource as the plan expects to leave it. */
export function plannedOutputs(step: Step): Outputs {
  const { aws, desired, decision } = step;
  const { type } = step.state;
  const { action, live, target } = decision;
  if (!target || action === "none") {
    const values = live ?? { ...desired, ...type.predict?.(desired, aws) };
    return { values: withOwnMembers(step, values), provisional: !live || step.isForecast === true };
  }
  const isNew = action !== "update" || addsRevision(type, decision);
  if (!isNew) return { values: withOwnMembers(step, withReported(asDoc(live), target)), provisional: false };
  const arn = type.fields().members.arn && UNKNOWN;
  return { values: withOwnMembers(step, { ...target, arn, ...type.predict?.(target, aws) }), provisional: true };
}

function withReported(live: Doc, target: Doc): Doc {
  const merged = mapValues(target, (value, member) => {
    const reported = live[member];
    return isDoc(value) && isDoc(reported) && member !== "tags" ? withReported(reported, value) : value;
  });
  return { ...live, ...merged };
}
