import type { Command } from "commander";
import { compile } from "../engine/compile.ts";
import type { State } from "../engine/state.ts";
import { loadDeclarations } from "../language/load.ts";
import { type Problem, Problems } from "../language/problem.ts";
import { renderProblems } from "../output/problems.ts";
import { painterFor } from "../output/terminal.ts";
import { RESOURCE_TYPES } from "../resources/registry.ts";
import type { Host } from "./host.ts";

export type LoadFlags = object;

export function takingStateFiles(command: Command): Command {
  return command.argument("<paths...>", "state files, folders, globs, or - for standard input");
}

/**
 * Throws with every problem of every file if any is an error. Warnings about files are shown at once. Those about
 * states are returned, since a plan finds them again and puts each with its state.
 */
export async function loadStates(
  paths: readonly string[],
  _flags: LoadFlags,
  host: Host,
): Promise<{ states: State[]; warnings: Problem[] }> {
  const problems = new Problems();
  const declarations = await loadDeclarations(paths, host, problems);
  const aboutFiles = [...problems.all];
  const states = compile(declarations, RESOURCE_TYPES, problems);
  problems.throwIfErrors();
  host.stderr.write(renderProblems(aboutFiles, painterFor(host.stderr)));
  return { states, warnings: problems.all.slice(aboutFiles.length) };
}
