import { type Command, InvalidArgumentError } from "commander";
import { compile } from "../engine/compile.ts";
import type { State } from "../engine/state.ts";
import { loadDeclarations } from "../language/load.ts";
import { type Problem, Problems } from "../language/problem.ts";
import { renderProblems } from "../output/problems.ts";
import { painterFor } from "../output/terminal.ts";
import { RESOURCE_TYPES } from "../resources/registry.ts";
import { collect } from "./command.ts";
import type { Host } from "./host.ts";

export interface LoadFlags {
  params?: string[];
  param?: Record<string, string | boolean>;
}

export function takingStateFiles(command: Command): Command {
  return takingParams(command.argument("<paths...>", "state files, folders, globs, or - for standard input"));
}

export function takingParams(command: Command): Command {
  return command
    .option("--params <file>", "a YAML or JSON map of params; a later one overrides an earlier", collect)
    .option("--param <name=value>", "one param, which overrides the files", collectParam);
}

/** The value is text, but for `true` and `false`: as text, `false` would pass a template's `if`. */
function collectParam(assignment: string, earlier: LoadFlags["param"] = {}): LoadFlags["param"] {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Write NAME=VALUE. For a file, use --params.");
  return { ...earlier, [name]: /^(true|false)$/.test(value) ? value === "true" : value };
}

/**
 * Throws with every problem of every file if any is an error. Warnings about files are shown at once. Those about
 * states are returned, since a plan finds them again and puts each with its state.
 */
export async function loadStates(
  paths: readonly string[],
  flags: LoadFlags,
  host: Host,
): Promise<{ states: State[]; warnings: Problem[] }> {
  const problems = new Problems();
  const options = { cwd: host.cwd, stdin: host.stdin, paramFiles: flags.params, params: flags.param };
  const declarations = await loadDeclarations(paths, options, problems);
  const aboutFiles = [...problems.all];
  const states = compile(declarations, RESOURCE_TYPES, problems);
  problems.throwIfErrors();
  host.stderr.write(renderProblems(aboutFiles, painterFor(host.stderr)));
  return { states, warnings: problems.all.slice(aboutFiles.length) };
}
