import type { Cloud } from "../../aws/cloud.ts";
import { isLookup } from "../compile/lookups.ts";
import { plan } from "../plan/plan.ts";
import { isIdentified, type State } from "../state.ts";
import { keyOfStep } from "../step.ts";
import { claimedKeys } from "./states.ts";
import type { Gap } from "./survey.ts";

export interface Declared {
  /** The address keys of all that the states manage, as present or as absent. */
  keys: Set<string>;
  ids: string[];
  gaps: Gap[];
}

/** Only a plan knows the names that come from references, and the states that a short form adds. */
export async function declaredBy(states: readonly State[], cloud: Cloud): Promise<Declared> {
  const { steps } = await plan(states, cloud);
  const managing = steps.filter(({ state, desired }) => !isLookup(state) && isIdentified(state.type, desired));
  const keys = managing.flatMap((step) => [keyOfStep(step), ...claimedKeys(step.aws, step.state.type, step.desired)]);
  // Other refusals are about changes, which leave what is declared as it is.
  const gaps = steps
    .filter(({ state, unplannedFor }) => unplannedFor === state)
    .map(({ state, refusals }) => ({ type: state.type.type, id: state.id, reason: [...refusals].join(" ") }));
  return { keys: new Set(keys), ids: states.map(({ id }) => id), gaps };
}
