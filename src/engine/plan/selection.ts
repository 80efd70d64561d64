import { Failure } from "../../failure.ts";
import { globMatcher } from "../../schema/pattern.ts";
import { suggest } from "../../schema/suggest.ts";
import { groupBy } from "../../schema/value.ts";
import { isLookup } from "../compile/lookups.ts";
import { reachable } from "../graph.ts";
import { label, type State } from "../state.ts";
import { keyOfStep, type Step } from "../step.ts";
import { heldKeys } from "./order.ts";
import { crossesBridge } from "./stand-in.ts";

export interface Selection {
  /** Globs of the only states to run, with all that they wait for. */
  target?: readonly string[];
  /** Globs of states to leave out, with all that wait for them. */
  exclude?: readonly string[];
}

/**
 * Checks a selection against the files. The function that it gives needs a plan of them all, since only that knows what
 * waits for what. Undefined if there is nothing to narrow.
 */
export function selector(
  states: readonly State[],
  selection: Selection,
): ((steps: readonly Step[]) => Set<State>) | undefined {
  const targets = matching(states, "--target", selection.target);
  const excluded = matching(states, "--exclude", selection.exclude);
  if (targets.length + excluded.length === 0) return undefined;
  return (steps) => {
    // A state and its companions come and go together.
    const ownerOf = ({ state }: Step): State => state.goesWith ?? state;
    const edges = steps.flatMap((step) =>
      [...step.after].map((earlier) => ({ later: ownerOf(step), earlier: ownerOf(earlier) })),
    );
    const [byLater, byEarlier] = [groupBy(edges, ({ later }) => [later]), groupBy(edges, ({ earlier }) => [earlier])];
    const wanted = reachable(targets.length > 0 ? targets : states, (state) =>
      (byLater.get(state) ?? []).map(({ earlier }) => earlier),
    );
    const unwanted = reachable(excluded, (state) => (byEarlier.get(state) ?? []).map(({ later }) => later));
    const selected = new Set([...wanted].filter((state) => !unwanted.has(state)));
    if (selected.size === 0)
      throw new Failure("--exclude leaves no state to run, since all wait for an excluded one. Narrow it.");
    return selected;
  };
}

function matching(states: readonly State[], flag: string, globs: readonly string[] = []): State[] {
  return globs.flatMap((glob) => {
    const matches = globMatcher(glob);
    const found = states.filter(({ id, type: { type } }) => [id, type, `${type}:${id}`].some(matches));
    if (found.length > 0) return found;
    const ids = [...new Set(states.map(({ id }) => id))];
    throw new Failure(`${flag} ${glob} matches no state's id, type or TYPE:ID. ${suggest(glob, ids)}`);
  });
}

/** What is left out of a run must not be destroyed as a side effect of what is in it. */
export function refuseCollateral(selected: readonly Step[], all: readonly Step[]): void {
  const running = new Set(selected.map(({ state }) => state.goesWith ?? state));
  const holders = groupBy(
    all.filter(({ state }) => !running.has(state.goesWith ?? state) && !isLookup(state)),
    heldKeys,
  );
  for (const step of selected) {
    const { action, live } = step.decision;
    if (!live || (action !== "delete" && (action !== "replace" || crossesBridge(step)))) continue;
    for (const { state } of holders.get(keyOfStep(step)) ?? []) {
      step.refusals.add(
        `Deleting it would remove or break ${label(state)}, which this run leaves out. Include that too.`,
      );
    }
  }
}
