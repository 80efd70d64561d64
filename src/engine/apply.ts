import pLimit, { type LimitFunction } from "p-limit";
import { Failure } from "../failure.ts";
import { type Doc, stableJson } from "../schema/value.ts";
import { Convergence } from "./converge.ts";
import { addsRevision, type Decision } from "./decide.ts";
import type { RunOptions } from "./events.ts";
import { walk } from "./graph.ts";
import { StepOperation } from "./operation.ts";
import { isGateClosed, type Plan } from "./plan.ts";
import { resolveArguments } from "./resolve.ts";
import { ailment, failedResult, preview, type StateResult, skippedResult, succeededResult } from "./results.ts";
import { decide, review } from "./review.ts";
import { addressKey, isIdentified, label, type State } from "./state.ts";
import { conditionOf, type Outputs, type Step, withOwnMembers } from "./step.ts";

/** Carries out a plan, independent steps side by side. Behind a closed gate it writes nothing. */
export async function apply(plan: Plan, options: RunOptions = {}): Promise<StateResult[]> {
  if (isGateClosed(plan)) return preview(plan, "held");
  const run = new Run(plan, options);
  const results = await walk<Step, StateResult>(
    plan.steps,
    (step) => step.after,
    async (step, earlier) => {
      const blocker = [...step.after].find((other) => !earlier.get(other)?.result);
      const result = blocker ? skippedResult(step, `it waits for ${label(blocker.state)}`) : await run.take(step);
      options.onEvent?.({ kind: "finished", state: step.state, result });
      return result;
    },
  );
  return plan.steps.flatMap((step) => results.get(step) ?? []);
}

class Run {
  private readonly outputs = new Map<State, Outputs>();
  private readonly turns = new Map<string, LimitFunction>();

  constructor(
    private readonly plan: Plan,
    private readonly options: RunOptions,
  ) {}

  async take(step: Step): Promise<StateResult> {
    const { state } = step;
    const approved = step.decision.action;
    const redecide = (found: Doc | undefined, desired: Doc): Promise<Decision> =>
      this.decideAgain({ ...step, found, desired, notes: new Set() }, false);
    let convergence: Convergence | undefined;
    try {
      if (this.options.signal?.aborted) return skippedResult(step, "the run was interrupted");
      await this.refresh(step, approved === "replace");
      const started = new Convergence(step, redecide, this.options);
      convergence = started;
      await this.inTurn(step, async () => {
        const { decision } = step;
        if (decision.action !== "none") this.options.onEvent?.({ kind: "started", state, action: decision.action });
        if (!ailment(step)) await started.run(decision);
      });
    } catch (error) {
      if (this.options.signal?.aborted)
        return failedResult(
          step,
          convergence?.live,
          "Interrupted. AWS may still be at work on it; run again to finish.",
        );
      if (!(error instanceof Failure)) throw error;
      return failedResult(step, convergence?.live ?? step.decision.live, error.message);
    }
    const { live } = convergence;
    this.outputs.set(state, {
      values: live && withOwnMembers(step, live),
      provisional: false,
    });
    const trouble = ailment({ ...step, found: live, decision: { ...step.decision, action: "none" } });
    if (live && addsRevision(state.type, step.decision)) step.notes.add(`It is now ${live.arn}.`);
    return trouble ? failedResult(step, live, trouble) : succeededResult(step, live);
  }

  /** Plans a step again if its inputs were unknown at the gate, or its resource was in a passing status. */
  private async refresh(step: Step, mayReplace: boolean): Promise<void> {
    const { state, desired: planned } = step;
    if (state.function === "present" && state.links.size > 0) {
      await resolveArguments(step, this.plan.reads.lookupFrom(step.aws), (other) => this.outputs.get(other));
    }
    const kind = conditionOf(step)?.kind;
    const unread = !isIdentified(state.type, planned) && isIdentified(state.type, step.desired);
    if (kind === "busy" || kind === "deleting" || unread) {
      step.found = await new StepOperation(step, kind === "deleting" ? "delete" : "create", this.options).atRest();
    } else if (stableJson(planned) === stableJson(step.desired)) {
      return;
    }
    const approved = step.decision;
    step.notes.clear();
    await this.decideAgain(step, mayReplace);
    // Somebody else finished the deletion that this run was going to wait for.
    if (approved.action === "delete" && step.decision.action === "none")
      step.decision = { ...approved, live: undefined };
  }

  private async decideAgain(step: Step, mayReplace: boolean): Promise<Decision> {
    step.decision = decide(step.state, step.desired, step.found);
    await review(step, this.plan.accounts);
    if (step.refusals.size > 0) throw new Failure([...step.refusals].join("\n"));
    if (step.decision.action === "replace" && !mayReplace) {
      throw new Failure("It now needs replacing, which the plan did not show. Run again to review that.");
    }
    return step.decision;
  }

  private inTurn(step: Step, work: () => Promise<void>): Promise<void> {
    const { action } = step.decision;
    const shared = action === "none" || action === "update" ? undefined : step.state.type.oneAtATime?.(step.desired);
    if (shared === undefined) return work();
    const key = addressKey(step.aws, { type: step.state.type.type, key: shared });
    const turn = this.turns.get(key) ?? pLimit(1);
    this.turns.set(key, turn);
    return turn(work);
  }
}
