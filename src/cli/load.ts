import { compile } from "../engine/compile.ts";
import type { State } from "../engine/state.ts";
import { loadDeclarations } from "../language/load.ts";
import { Problems } from "../language/problem.ts";
import { renderProblems } from "../output/problems.ts";
import { painterFor } from "../output/terminal.ts";
import { RESOURCE_TYPES } from "../resources/registry.ts";
import type { Host } from "./host.ts";

/** The states of the files, with warnings shown. Throws with every problem if any is an error. */
export async function loadStates(paths: readonly string[], host: Host): Promise<State[]> {
  const problems = new Problems();
  const states = compile(await loadDeclarations(paths, host, problems), RESOURCE_TYPES, problems);
  problems.throwIfErrors();
  host.stderr.write(renderProblems(problems.all, painterFor(host.stderr)));
  return states;
}
