import { readFile, realpath, stat } from "node:fs/promises";
import { isAbsolute, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { glob, isDynamicPattern } from "tinyglobby";
import { messageOf } from "../failure.ts";
import type { Problems, Source } from "./problem.ts";

export interface Workplace {
  cwd: string;
  stdin: NodeJS.ReadableStream;
}

const EXTENSIONS = ["yaml", "yml", "json"];

/** The texts that files, folders, globs and `-` stand for. A file that is named twice is read once. */
export async function readSources(paths: readonly string[], place: Workplace, problems: Problems): Promise<Source[]> {
  const sources: Source[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    for (const name of path === "-" ? [path] : await filesOf(path, place.cwd, problems)) {
      try {
        const file = name === "-" ? name : await realpath(resolve(place.cwd, name));
        if (seen.has(file)) continue;
        seen.add(file);
        const bytes = await (name === "-" ? buffer(place.stdin) : readFile(file));
        sources.push({ name: name === "-" ? "<stdin>" : name, text: decode(bytes) });
      } catch (error) {
        problems.error(undefined, `Cannot read ${name}: ${messageOf(error)}`);
      }
    }
  }
  return sources;
}

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text. Save it as UTF-8.");
  }
}

async function filesOf(path: string, cwd: string, problems: Problems): Promise<string[]> {
  const found = await stat(resolve(cwd, path)).catch(() => undefined);
  if (found && !found.isDirectory()) return [path];
  if (!found && !isDynamicPattern(path)) {
    problems.error(undefined, `There is no file or folder ${path}. Check the path.`);
    return [];
  }
  const files = found
    ? await glob(`**/*.{${EXTENSIONS}}`, { cwd: resolve(cwd, path), absolute: true, ignore: "**/node_modules" })
    : await glob(path, { cwd, absolute: true, expandDirectories: false });
  if (files.length === 0) {
    const cause = found ? `The folder ${path} holds no .${EXTENSIONS.join(", .")} file` : `No file matches ${path}`;
    problems.error(undefined, `${cause}. Check the path.`);
  }
  return files.sort().map((file) => (isAbsolute(path) ? file : relative(cwd, file)));
}
