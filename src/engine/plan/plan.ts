import type { Aws } from "../../aws/aws.ts";
import type { Cloud } from "../../aws/cloud.ts";
import { Failure } from "../../failure.ts";
import { isPassing } from "../../resources/condition.ts";
import { UNKNOWN } from "../../schema/unknown.ts";
import { findClashes } from "../compile/clashes.ts";
import { reachable, sortTopologically, walk } from "../graph.ts";
import { Scrubber } from "../results/scrubber.ts";
import { addressKey, isIdentified, label, referenced, type State } from "../state.ts";
import { blankStep, conditionOf, explainCondition, keyOfStep, maskOf, plannedOutputs, type Step } from "../step.ts";
import { Accounts } from "./account.ts";
import { planCompanions, withCompanions } from "./companions.ts";
import { order, refuseDanglingUses } from "./order.ts";
import { Reads } from "./reads.ts";
import { resolveArguments, type Source } from "./resolve.ts";
import { addChange, decide, review } from "./review.ts";
import { refuseCollateral, type Selection, selector } from "./selection.ts";
import { readNamesake } from "./stand-in.ts";

const UNIDENTIFIED = "What identifies it comes from something that is gone, so it is taken to be gone too.";

export interface Plan {
  /** In the order of the files, except that each comes after those that it waits for. */
  steps: Step[];
  accounts: Accounts;
  reads: Reads;
}

export interface PlanOptions extends Selection {
  /** Consent to every replacement that goes through a bridge. */
  allowReplace?: boolean;
}

/** Reads and decides every state, and writes nothing. */
export async function plan(states: readonly State[], cloud: Cloud, options: PlanOptions = {}): Promise<Plan> {
  const select = selector(states, options);
  const accounts = new Accounts();
  const whole = await planOnly(new Set(states), cloud, accounts, options);
  if (!select) return whole;
  // The gate judges the account as the run will leave it, so the selection is planned by itself. AWS is not asked twice.
  const narrowed = await planOnly(select(whole.steps), cloud, accounts, options);
  refuseCollateral(narrowed.steps, whole.steps);
  return narrowed;
}

async function planOnly(states: Set<State>, cloud: Cloud, accounts: Accounts, options: PlanOptions): Promise<Plan> {
  const scrubber = new Scrubber();
  // A deletion does not wait for the states that it refers to, but still needs their values.
  const needed = [...reachable(states, referenced)];
  const blanks = await Promise.all(
    needed.map(async (state) => blankStep(state, { aws: await connect(state, cloud), scrubber })),
  );
  for (const step of blanks) if (options.allowReplace && step.state.type.bridge) step.recreate ??= {};
  const reads = new Reads(blanks, accounts);
  const companions = await decideEach(blanks, reads);
  const declared = blanks.filter(({ state, refusals }) => states.has(state) || refusals.size > 0);
  const all = withCompanions(declared, companions);
  // Making a mask tells the scrubber of its secrets, which must all be known before anything is shown.
  for (const step of all) maskOf(step);

  const planned = all.filter((step) => !step.unplannedFor);
  planEvictions(planned);
  accounts.index(planned);
  const located = planned
    .filter((step) => !step.continues)
    .map((step) => ({ ...step, spec: step.desired, scope: step.aws }));
  for (const { claimant, message } of findClashes(located)) claimant.refusals.add(message);
  refuseDanglingUses(planned);
  await Promise.all(planned.map((step) => review(step, accounts)));
  order(all);
  const steps = sortTopologically(all, (step) => step.after).sorted;
  for (const step of steps) planForCondition(step);
  return { steps, accounts, reads };
}

/** Decides each step once those that it refers to are decided. Gives the companions of each. */
function decideEach(steps: readonly Step[], reads: Reads): Promise<Map<Step, Step[]>> {
  const stepOf = new Map(steps.map((step) => [step.state, step]));
  const referencedSteps = ({ state }: Step): Step[] => referenced(state).flatMap((other) => stepOf.get(other) ?? []);
  const sourceOf = (state: State): Source | undefined => {
    const step = stepOf.get(state);
    return step && { step, outputs: plannedOutputs(step) };
  };
  return walk(steps, referencedSteps, async (step): Promise<Step[]> => {
    step.unplannedFor = referencedSteps(step).find((other) => other.unplannedFor)?.unplannedFor;
    if (step.unplannedFor) return [];
    const lookup = reads.lookupFrom(step.aws);
    try {
      await resolveArguments(step, lookup, sourceOf);
      const namesake = readNamesake(step.state.type, lookup.aws, step.desired);
      [step.found, step.namesake] = await Promise.all([reads.of(step), namesake]);
      step.decision = decide(step);
      if (step.state.function === "absent" && !isIdentified(step.state.type, step.desired))
        step.notes.add(UNIDENTIFIED);
      return await planCompanions(step, lookup.aws);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      step.refusals.add(error.message);
      step.unplannedFor = step.state;
      return [];
    }
  });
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
      (target.profile
        ? `Correct acct_profile: ${target.profile}, or move the states of each account to a file of their own.`
        : "Choose others with --profile, change DEFAULTS.account_id, or try --sandbox."),
  );
}

function planEvictions(steps: readonly Step[]): void {
  const replaced = new Map(
    steps.filter(({ decision }) => decision.action === "replace").map((step) => [keyOfStep(step), step]),
  );
  for (const step of steps) {
    const { live, target } = step.decision;
    const address = live && target && step.state.type.livesIn?.(live);
    const host = address && replaced.get(addressKey(step.aws, address));
    if (!host) continue;
    step.isEvicted = true;
    step.decision = decide(step);
    step.notes.add(`It goes with the old ${label(host.state)}, and is created again.`);
  }
}

function planForCondition(step: Step): void {
  const condition = conditionOf(step);
  if (!condition || condition.kind === "ready") return;
  if (isPassing(condition)) {
    step.notes.add(`It is ${condition.status} now. Applying waits that out, and then plans this state again.`);
  } else if (step.decision.action === "none" && condition.kind === "unhealthy" && mayBeRepaired(step)) {
    addChange(step, { path: ["status"], old: condition.status, new: UNKNOWN });
    step.notes.add(`It is ${explainCondition(condition)}. AWS will be asked to check it again, after what it uses.`);
  } else if (step.decision.action === "update" && condition.kind === "unhealthy") {
    step.warnings.add(`It is ${explainCondition(condition)}. The state fails unless this update repairs it.`);
  }
}
