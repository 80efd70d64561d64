import { textNode } from "../../language/tree.ts";
import type { Companion } from "../../resources/contract.ts";
import { groupBy } from "../../schema/value.ts";
import { isIdentified, type State } from "../state.ts";
import { blankStep, keyOfStep, type Step } from "../step.ts";
import { decide } from "./review.ts";

/** Plans the states that a step's type adds around it. From here on they are steps like any other. */
export async function planCompanions(parent: Step, snapshot: Step["aws"]): Promise<Step[]> {
  const { state, decision, desired } = parent;
  if (!state.type.companions || !isIdentified(state.type, desired)) return [];
  const steps: Step[] = [];
  for (const companion of await state.type.companions({ ...decision, desired }, snapshot)) {
    const step = blankStep(stateOf(companion, state), parent);
    // A resource may be taken through two stages, one on either side of the parent.
    step.continues = steps.findLast((earlier) => keyOfStep(earlier) === keyOfStep(step));
    step.found = step.continues ? step.continues.decision.target : await companion.type.read(snapshot, companion.spec);
    step.decision = decide(step);
    if (companion.order === "before") parent.after.add(step);
    else step.after.add(parent);
    steps.push(step);
  }
  return steps;
}

/** What the files declare themselves is theirs to keep or remove. */
export function withCompanions(declared: readonly Step[], companions: ReadonlyMap<Step, readonly Step[]>): Step[] {
  const taken = groupBy(declared, (step) => (isIdentified(step.state.type, step.desired) ? [keyOfStep(step)] : []));
  const yields = (step: Step): boolean => step.state.function === "absent" && taken.has(keyOfStep(step));
  return declared.flatMap((step) => [step, ...(companions.get(step) ?? []).filter((companion) => !yields(companion))]);
}

function stateOf({ type, id, function: wanted, spec }: Companion, parent: State): State {
  const { at, keywords } = parent;
  const fullId = `${parent.id}/${id}`;
  return {
    id: fullId,
    idNode: textNode(fullId, at),
    type,
    function: wanted,
    at,
    arguments: { kind: "map", at, entries: [] },
    keywords: { ...keywords, ignoreChanges: [], sensitive: [], protect: false, recreate: undefined, timeout: {} },
    draft: spec,
    links: new Map(),
    requires: [],
    secretParams: parent.secretParams,
    goesWith: parent,
  };
}
