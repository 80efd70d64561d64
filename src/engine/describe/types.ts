import { Failure } from "../../failure.ts";
import type { ResourceType } from "../../resources/define.ts";
import { globMatcher } from "../../schema/pattern.ts";
import { suggest } from "../../schema/suggest.ts";

/** With no globs, all the types. */
export function typesMatching(globs: readonly string[], types: readonly ResourceType[]): readonly ResourceType[] {
  const names = types.map(({ type }) => type);
  const wanted = globs.flatMap((glob) => {
    const matching = names.filter((name) => globMatcher(glob)(name) || name.startsWith(`${glob}.`));
    if (matching.length === 0) throw new Failure(`No type matches ${glob}. ${suggest(glob, names)}`);
    return matching;
  });
  return globs.length === 0 ? types : types.filter(({ type }) => wanted.includes(type));
}
