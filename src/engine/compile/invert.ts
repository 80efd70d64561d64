import type { State } from "../state.ts";
import { isLookup } from "./lookups.ts";

/** The states with every `present` as `absent`, and their written order turned round. */
export function invert(states: readonly State[]): State[] {
  const twins = new Map(states.map((state) => [state, absentTwin(state)]));
  for (const [state, twin] of twins) {
    for (const [text, { state: source, pattern }] of state.links) {
      twin.links.set(text, { state: twins.get(source) ?? source, pattern });
    }
    for (const required of state.requires.flatMap((other) => twins.get(other) ?? [])) {
      if (twin.isInverted) required.requires.push(twin);
      else if (!required.isInverted) twin.requires.push(required);
    }
  }
  return [...twins.values()];
}

function absentTwin(state: State): State {
  // What a look-up found may be gone already, when a stack is half destroyed.
  const type = isLookup(state) ? { ...state.type, review: undefined } : state.type;
  const isInverted = state.function === "present";
  return { ...state, type, function: "absent", isInverted, observes: undefined, links: new Map(), requires: [] };
}
