import { isOwnershipTag, isReservedTag, type Tags } from "../../aws/tags.ts";
import { globMatcher } from "../../schema/pattern.ts";
import { asDoc, type Doc, isEmpty, mapValues } from "../../schema/value.ts";
import type { Keywords } from "../compile/keywords.ts";

export function tagsIn(tags: unknown, keep: (key: string) => boolean = () => true): Tags {
  return mapValues(asDoc(tags), (value, key) => (keep(key) ? String(value) : undefined));
}

function leftAlone(ignoreTags: readonly string[]): (key: string) => boolean {
  const matchers = [isOwnershipTag, ...ignoreTags.map(globMatcher)];
  return (key) => matchers.some((matches) => matches(key));
}

/** The tags that are compared and exported. */
export function userTags({ tags }: Doc, ignoreTags: readonly string[] = []): Tags {
  const isLeftAlone = leftAlone(ignoreTags);
  return tagsIn(tags, (key) => !isReservedTag(key) && !isLeftAlone(key));
}

/** Every tag that the resource should carry, and so what a new revision or a replacement is given. */
export function plannedTags(
  desired: Doc,
  live: Doc | undefined,
  { defaultTags, ignoreTags }: Pick<Keywords, "defaultTags" | "ignoreTags">,
): Tags | undefined {
  const wanted = desired.tags ? { ...defaultTags, ...asDoc(desired.tags) } : { ...asDoc(live?.tags), ...defaultTags };
  const planned = live
    ? { ...userTags({ tags: wanted }, ignoreTags), ...tagsIn(live.tags, leftAlone(ignoreTags)) }
    : wanted;
  const settable = tagsIn(planned, (key) => !isReservedTag(key));
  return isEmpty(settable) ? undefined : settable;
}
