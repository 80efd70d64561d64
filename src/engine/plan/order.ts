import type { Address } from "../../resources/contract.ts";
import { type Doc, groupBy } from "../../schema/value.ts";
import { reachable } from "../graph.ts";
import { addressKey, isIdentified, label, referenced, type State } from "../state.ts";
import type { Step } from "../step.ts";
import { standInOf } from "./stand-in.ts";

type Edge = [later: Step, earlier: Step];

/** Fills in what each step waits for: first what the files say, then what the resources imply. */
export function order(steps: readonly Step[]): void {
  const stepOf = new Map<State, Step>(steps.map((step) => [step.state, step]));
  const stepsOf = (states: readonly State[]): Step[] => states.flatMap((state) => stepOf.get(state) ?? []);
  const reversed: Edge[] = [];
  for (const step of steps) {
    for (const required of stepsOf(step.state.requires)) step.after.add(required);
    for (const target of stepsOf(referenced(step.state))) {
      if (isAbsent(target)) reversed.push([target, step]);
      else step.after.add(target);
    }
  }
  // An inferred order gives way where it would close a cycle.
  for (const [later, earlier] of [...reversed, ...inferredEdges(steps)]) {
    if (!later.after.has(earlier) && !reachable([earlier], (step) => step.after).has(later)) later.after.add(earlier);
  }
}

/** Refuses states that would be left using something that the run declares absent. */
export function refuseDanglingUses(steps: readonly Step[]): void {
  const removed = groupBy(steps.filter(isAbsent), ownKeys);
  for (const step of steps) {
    for (const owner of usedKeys(step, step.decision.target).flatMap((key) => removed.get(key) ?? [])) {
      step.refusals.add(`It uses ${label(owner.state)}, which this run removes. Change one of the two.`);
    }
  }
}

function inferredEdges(steps: readonly Step[]): Edge[] {
  const owners = groupBy(steps, ownKeys);
  const parts = groupBy(steps, completedKeys);
  const toOwners: Edge[] = [];
  const toParts: Edge[] = [];
  const asked = steps.flatMap((step) =>
    keysOf(step, step.reviewed.after).flatMap((key) => (owners.get(key) ?? []).map((owner): Edge => [step, owner])),
  );

  for (const step of steps) {
    const completed = completedKeys(step);
    // A role's policy needs the role, but not the role's other policies.
    const partsOf = (key: string): Step[] => (completed.includes(key) ? [] : (parts.get(key) ?? []));
    for (const [edges, providersOf] of [
      [toOwners, (key: string): Step[] => owners.get(key) ?? []],
      [toParts, partsOf],
    ] as const) {
      const needed = usedKeys(step, step.decision.target).flatMap(providersOf);
      const released = heldKeys(step).flatMap(providersOf);
      for (const provider of needed) if (!isAbsent(provider)) edges.push([step, provider]);
      for (const provider of released) if (isAbsent(provider)) edges.push([provider, step]);
    }

    const { action, live } = step.decision;
    if (action !== "delete" || !live) continue;
    // A part goes only once its successors are there, so that the whole is never without both.
    for (const key of [...completed, ...keysOf(step, step.state.type.deleteAfter?.(live))]) {
      const providers = [...(parts.get(key) ?? []), ...(owners.get(key) ?? [])];
      for (const provider of providers) if (!isAbsent(provider)) toParts.push([step, provider]);
    }
  }
  return [...toOwners, ...asked, ...evacuations(steps, owners), ...toParts];
}

/** When a resource moves off something that the run removes, the rest of that thing stays until it has moved. */
function evacuations(steps: readonly Step[], owners: ReadonlyMap<string, Step[]>): Edge[] {
  const removedUsers = groupBy(steps.filter(isAbsent), heldKeys);
  return steps
    .filter((step) => !isAbsent(step))
    .flatMap((mover) =>
      heldKeys(mover)
        .filter((key) => owners.get(key)?.some(isAbsent))
        .flatMap((key) => (removedUsers.get(key) ?? []).map((removed): Edge => [removed, mover])),
    );
}

function isAbsent({ state }: Step): boolean {
  return state.function === "absent";
}

function keysOf({ aws }: Step, addresses: readonly (Address | undefined)[] = []): string[] {
  return addresses.flatMap((address) => (address ? [addressKey(aws, address)] : []));
}

/** A step answers for its resource, and for a stand-in of it that an earlier run left. */
export function ownKeys(step: Step): string[] {
  const { type } = step.state;
  const specs = [isIdentified(type, step.desired) ? step.desired : undefined, standInOf(step)];
  return keysOf(
    step,
    specs.map((spec) => spec && type.address(spec)),
  );
}

function completedKeys(step: Step): string[] {
  const spec = step.decision.target ?? step.decision.live ?? standInOf(step);
  return [...keysOf(step, spec && step.state.type.completes?.(spec)), ...keysOf(step, step.reviewed.completes)];
}

/** What the step's resources use before the run. */
export function heldKeys(step: Step): string[] {
  return [step.decision.live, standInOf(step)].flatMap((spec) => usedKeys(step, spec));
}

function usedKeys(step: Step, spec: Doc | undefined): string[] {
  return keysOf(step, spec && step.state.type.uses?.(spec));
}
