import type { Declaration } from "../language/declarations.ts";
import { formatLocation, type Problems } from "../language/problem.ts";
import type { Node } from "../language/tree.ts";
import type { ResourceType } from "../resources/define.ts";
import { suggest } from "../schema/suggest.ts";
import { UNKNOWN } from "../schema/unknown.ts";
import { groupBy } from "../schema/value.ts";
import { bind } from "./bind.ts";
import { findClashes } from "./clashes.ts";
import { sortTopologically } from "./graph.ts";
import { defaultsReader, readKeywords, splitArguments } from "./keywords.ts";
import { Linker } from "./links.ts";
import { label, referenced, type State } from "./state.ts";

/** Every check that needs no AWS. The states are fit to plan only if it adds no error to `problems`. */
export function compile(
  declarations: readonly Declaration[],
  types: readonly ResourceType[],
  problems: Problems,
): State[] {
  const typesByName = new Map(types.map((type) => [type.type, type]));
  const defaultsOf = defaultsReader(problems);
  const unreadable = problems.errors.length > 0;
  const requisitesOf = new Map<State, Node[]>();

  for (const declaration of declarations) {
    const { id, at, function: wanted } = declaration;
    const type = typesByName.get(declaration.type);
    if (!type || (wanted !== "present" && wanted !== "absent")) {
      problems.error(at, explainUnknown(declaration, [...typesByName.keys()]));
      continue;
    }
    const parts = splitArguments(declaration.arguments, type.fields());
    const keywords = readKeywords(parts.keywords, defaultsOf(declaration), type.fields(), problems);
    const written = { id: id.text, idNode: id, type, function: wanted, at, arguments: parts.arguments } as const;
    const draft = bind(written, () => UNKNOWN);
    problems.all.push(...draft.problems.all);
    requisitesOf.set({ ...written, keywords, draft: draft.spec, links: new Map(), requires: [] }, parts.requisites);
  }

  const states = [...requisitesOf.keys()];
  const linker = new Linker(
    states,
    [...typesByName.keys()],
    problems,
    unreadable || states.length < declarations.length,
  );
  for (const [state, requisites] of requisitesOf) linker.link(state, requisites);
  reportRepeatedIds(states, problems);
  reportCycles(states, problems);
  if (problems.errors.length === 0) reportClashes(states, problems);
  return states;
}

function explainUnknown({ type, function: wanted }: Declaration, known: readonly string[]): string {
  if (known.includes(type)) return `Unknown function "${wanted}". ${suggest(wanted, ["present", "absent"])}`;
  if (known.includes(`${type}.${wanted}`)) return `${type}.${wanted} names no function. Add .present or .absent.`;
  return `Unknown type ${type}. ${suggest(type, known)}`;
}

function reportRepeatedIds(states: readonly State[], problems: Problems): void {
  for (const [first, ...others] of groupBy(states, (state) => [label(state)]).values()) {
    for (const state of first ? others : []) {
      problems.error(
        state.at,
        `${label(state)} is declared at ${formatLocation((first ?? state).at)} too. Give each its own id.`,
      );
    }
  }
}

function reportCycles(states: readonly State[], problems: Problems): void {
  for (const cycle of sortTopologically(states, (state) => new Set([...referenced(state), ...state.requires])).cycles) {
    const trail = cycle.map(label).join(" -> ");
    problems.error(
      cycle[0]?.at,
      `These states wait for each other in a cycle: ${trail}. Remove a reference or require.`,
    );
  }
}

/** Before connecting, states are known to share an account and region only if they ask for the same. */
function reportClashes(states: readonly State[], problems: Problems): void {
  const located = states.map((state) => {
    const { accountId, profile, region = "" } = state.keywords.target;
    return { state, spec: state.draft, scope: { accountId: `${accountId}/${profile}`, region } };
  });
  for (const { claimant, message } of findClashes(located)) problems.error(claimant.state.at, message);
}
