import type { Aws } from "../aws/aws.ts";
import type { Cloud } from "../aws/cloud.ts";
import { Failure } from "../failure.ts";
import { UNKNOWN } from "../schema/unknown.ts";
import type { Doc } from "../schema/value.ts";
import { Accounts } from "./account.ts";
import { findClashes } from "./clashes.ts";
import { sortTopologically, walk } from "./graph.ts";
import { order, refuseDanglingUses } from "./order.ts";
import { addChange, decide, review } from "./review.ts";
import { isIdentified, referenced, type State } from "./state.ts";
import { conditionOf, explainCondition, plannedOutputs, recordProblems, resolveArguments, type Step } from "./step.ts";

export interface Plan {
  /** In the order of the files, except that each comes after those that it waits for. */
  steps: Step[];
  accounts: Accounts;
}

/** Reads and decides every state, and writes nothing. */
export async function plan(states: readonly State[], cloud: Cloud): Promise<Plan> {
  const accounts = new Accounts();
  const blanks = await Promise.all(states.map(async (state) => blankStep(state, await connect(state, cloud))));
  const stepOf = new Map(blanks.map((step) => [step.state, step]));
  const referencedSteps = ({ state }: Step): Step[] => referenced(state).flatMap((other) => stepOf.get(other) ?? []);

  // A read waits for the states that it refers to only if its name comes from them.
  const earlyReads = new Map(blanks.map((step) => [step, startRead(step, step.state.draft, accounts)]));
  await walk(blanks, referencedSteps, async (step) => {
    step.unplannedFor = referencedSteps(step).find((other) => other.unplannedFor)?.unplannedFor;
    if (step.unplannedFor) return;
    const bound = resolveArguments(step.state, step.aws, (other) => {
      const source = stepOf.get(other);
      return source && plannedOutputs(source);
    });
    step.desired = bound.spec;
    recordProblems(step, bound.problems);
    const read = step.refusals.size === 0 && (await (earlyReads.get(step) ?? startRead(step, step.desired, accounts)));
    if (read === false || read instanceof Error) return giveUpOn(step, read);
    step.found = read;
    step.decision = decide(step.state, step.desired, step.found);
  });

  const planned = blanks.filter((step) => !step.unplannedFor);
  accounts.index(planned);
  const located = planned.map(({ state, desired, aws }) => ({ state, spec: desired, scope: aws }));
  for (const { state, message } of findClashes(located)) stepOf.get(state)?.refusals.add(message);
  refuseDanglingUses(planned);
  await Promise.all(planned.map((step) => review(step, accounts)));
  order(blanks);
  const steps = sortTopologically(blanks, (step) => step.after).sorted;
  for (const step of steps) planForCondition(step);
  return { steps, accounts };
}

export function isGateClosed({ steps }: Plan): boolean {
  return steps.some(({ refusals }) => refusals.size > 0);
}

/** Whether the run changes something that the step waits for, which may be what ails its resource. */
export function mayBeRepaired({ state, after }: Step): boolean {
  return state.type.revalidate !== undefined && [...after].some(({ decision }) => decision.action !== "none");
}

async function connect({ keywords: { target }, at }: State, cloud: Cloud): Promise<Aws> {
  const aws = await cloud.connect(target);
  if (target.accountId === undefined || target.accountId === aws.accountId) return aws;
  throw new Failure(
    `${at.source.name} is for account ${target.accountId}, but these credentials are for ${aws.accountId}. ` +
      "Choose others with --profile, change DEFAULTS.account_id, or try --sandbox.",
  );
}

function blankStep(state: State, aws: Aws): Step {
  return {
    state,
    aws,
    desired: state.draft,
    found: undefined,
    decision: { action: "none", live: undefined, target: undefined, changes: [] },
    after: new Set(),
    reviewed: { after: [], completes: [] },
    refusals: new Set(),
    warnings: new Set(),
    notes: new Set(),
  };
}

/** Undefined while the resource's name is unknown. An error is a result here, since the read may never be awaited. */
function startRead({ state, aws }: Step, spec: Doc, accounts: Accounts): Promise<Doc | Error | undefined> | undefined {
  if (!isIdentified(state.type, spec)) return undefined;
  return state.type.read(accounts.snapshot(aws), spec).catch((error: Error) => error);
}

function giveUpOn(step: Step, cause: Error | false): void {
  if (cause && !(cause instanceof Failure)) throw cause;
  if (cause) step.refusals.add(cause.message);
  step.unplannedFor = step.state;
}

function planForCondition(step: Step): void {
  const condition = conditionOf(step);
  if (!condition || condition.kind === "ready") return;
  if (condition.kind === "busy" || condition.kind === "deleting") {
    step.notes.add(`It is ${condition.status} now. Applying waits that out, and then plans this state again.`);
  } else if (step.decision.action === "none" && condition.kind === "unhealthy" && mayBeRepaired(step)) {
    addChange(step, { path: ["status"], old: condition.status, new: UNKNOWN });
    step.notes.add(`It is ${explainCondition(condition)}. AWS will be asked to check it again, after what it uses.`);
  } else if (step.decision.action === "update" && condition.kind === "unhealthy") {
    step.warnings.add(`It is ${explainCondition(condition)}. The state fails unless this update repairs it.`);
  }
}
