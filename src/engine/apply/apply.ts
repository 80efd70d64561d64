import { Failure } from "../../failure.ts";
import { isPassing } from "../../resources/condition.ts";
import { stableJson } from "../../schema/value.ts";
import { addsRevision, type Decision } from "../compare/decide.ts";
import { walk } from "../graph.ts";
import { isGateClosed, type Plan } from "../plan/plan.ts";
import { resolveArguments, type Source } from "../plan/resolve.ts";
import { decide, review } from "../plan/review.ts";
import { crossesBridge } from "../plan/stand-in.ts";
import {
  ailment,
  failedResult,
  interruptedResult,
  preview,
  type StateResult,
  skippedResult,
  succeededResult,
} from "../results/results.ts";
import { addressKey, isIdentified, label, type State } from "../state.ts";
import { conditionOf, type Step, withOwnMembers } from "../step.ts";
import { Crossing } from "./bridge.ts";
import { Convergence } from "./converge.ts";
import type { RunOptions } from "./events.ts";
import { StepOperation, type Worksite } from "./operation.ts";
import { Turns } from "./turns.ts";

/** Carries out a plan, independent steps side by side. Behind a closed gate it writes nothing. */
export async function apply(plan: Plan, options: RunOptions = {}): Promise<StateResult[]> {
  if (isGateClosed(plan)) return preview(plan, "held");
  const run = new Run(plan, { ...options, turns: new Turns(), writers: new Set() });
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
  private readonly sources = new Map<State, Source>();

  constructor(
    private readonly plan: Plan,
    private readonly site: Worksite,
  ) {}

  async take(step: Step): Promise<StateResult> {
    const { state } = step;
    const { signal } = this.site;
    const main = new Convergence(step, this.site);
    try {
      if (step.decision.action !== "none") signal?.throwIfAborted();
      await this.refresh(step);
      main.live = step.decision.live;
      if (!ailment(step)) await this.inTurn(step, () => this.carryOut(step, main));
    } catch (error) {
      if (signal?.aborted) return interruptedResult(step, main.live, this.site.writers.has(state));
      if (!(error instanceof Failure)) throw error;
      return failedResult(step, main.live, error.message);
    }
    const { live } = main;
    this.sources.set(state, { step, outputs: { values: live && withOwnMembers(step, live), provisional: false } });
    const trouble = ailment({ ...step, found: live, decision: { ...step.decision, action: "none" } });
    if (live && addsRevision(state.type, step.decision)) step.notes.add(`It is now ${live.arn}.`);
    return trouble ? failedResult(step, live, trouble) : succeededResult(step, live);
  }

  private async carryOut(step: Step, main: Convergence): Promise<void> {
    const { state, decision } = step;
    if (decision.action !== "none") {
      this.site.signal?.throwIfAborted();
      this.site.onEvent?.({ kind: "started", state, action: decision.action });
    }
    if (crossesBridge(step)) return new Crossing(step, main, this.site).run();
    return main.run(decision, (found) =>
      this.decideAgain({ ...step, found, isEvicted: false, notes: new Set() }, false),
    );
  }

  /** Plans a step again if its inputs were unknown at the gate, or its resource was in a passing status. */
  private async refresh(step: Step): Promise<void> {
    const { state, desired: planned, decision: approved } = step;
    if (state.function === "present" && state.links.size > 0) {
      await resolveArguments(step, this.plan.reads.lookupFrom(step.aws), (other) => this.sources.get(other));
    }
    const condition = conditionOf(step);
    const unread = step.isForecast || (!isIdentified(state.type, planned) && isIdentified(state.type, step.desired));
    if (isPassing(condition) || unread) {
      step.found = await new StepOperation(
        step,
        condition?.kind === "deleting" ? "delete" : "create",
        this.site,
      ).atRest();
    } else if (stableJson(planned) === stableJson(step.desired)) {
      return;
    }
    step.notes.clear();
    await this.decideAgain(step, approved.action === "replace");
    // Somebody else finished the deletion that this run was going to wait for.
    if (approved.action === "delete" && step.decision.action === "none")
      step.decision = { ...approved, live: undefined };
  }

  private async decideAgain(step: Step, mayReplace: boolean): Promise<Decision> {
    step.decision = decide(step);
    await review(step, this.plan.accounts);
    if (step.refusals.size > 0) throw new Failure([...step.refusals].join("\n"));
    if (step.decision.action === "replace" && !mayReplace) {
      throw new Failure("It now needs replacing, which the plan did not show. Run again to review that.");
    }
    return step.decision;
  }

  private inTurn(step: Step, work: () => Promise<void>): Promise<void> {
    const { state, aws, desired, decision } = step;
    const createsOrDeletes = crossesBridge(step) || (decision.action !== "none" && decision.action !== "update");
    const key = createsOrDeletes ? state.type.oneAtATime?.(desired) : undefined;
    return key === undefined ? work() : this.site.turns.take(addressKey(aws, { type: state.type.type, key }), work);
  }
}
