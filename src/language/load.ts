import { type Declaration, declarationsIn } from "./declarations.ts";
import { readSources, type Workplace } from "./files.ts";
import type { Problems } from "./problem.ts";
import { parseYaml } from "./yaml.ts";

export async function loadDeclarations(
  paths: readonly string[],
  place: Workplace,
  problems: Problems,
): Promise<Declaration[]> {
  const sources = await readSources(paths, place, problems);
  return sources.flatMap((source) => declarationsIn(parseYaml(source, problems), problems));
}
