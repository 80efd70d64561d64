import * as sdk from "@aws-sdk/client-iam";
import type { Page } from "../core/cloud.ts";
import { modelled, Refusal, type Refuse } from "../core/errors.ts";
import type { Tags, Wire } from "../core/kind.ts";
import { mergedTags } from "../core/tags.ts";
import { hasDuplicates, hexId } from "../core/values.ts";

export const invalid: Refuse = (message) => new Refusal(400, "ValidationError", message);
export const invalidInput = modelled(sdk.InvalidInputException$);
export const noSuchEntity = modelled(sdk.NoSuchEntityException$);
export const alreadyExists = modelled(sdk.EntityAlreadyExistsException$);
export const deleteConflict = modelled(sdk.DeleteConflictException$);
export const limitExceeded = modelled(sdk.LimitExceededException$);
export const malformedPolicy = modelled(sdk.MalformedPolicyDocumentException$);
export const unmodifiable = modelled(sdk.UnmodifiableEntityException$);

/** The key of a name, or of the name that ends an ARN. IAM's names are unique ignoring case. */
export function keyOf(nameOrArn: string): string {
  return nameOrArn.slice(nameOrArn.lastIndexOf("/") + 1).toLowerCase();
}

export function uniqueId(prefix: string): string {
  return prefix + hexId(17).toUpperCase();
}

export function checkName(member: string, name: string, longest: number): void {
  if (!/^[\w+=,.@-]+$/.test(name) || name.length > longest) {
    throw invalid(
      `The specified value for ${member} is invalid. It must be at most ${longest} characters long and contain only alphanumeric characters and/or the following: +=,.@_-`,
    );
  }
}

export function checkPath(path: string): void {
  if (!/^\/([!-~]+\/)?$/.test(path) || path.length > 512) {
    throw invalid("The specified value for path is invalid. It must begin and end with / and hold only ASCII.");
  }
}

export function withTagList(added: Wire<sdk.Tag>[] = [], existing: Tags = {}): Tags {
  if (hasDuplicates(added.map(({ Key }) => Key.toLowerCase()))) {
    throw invalidInput("Duplicate tag keys found. Please note that Tag keys are case insensitive.");
  }
  const bad = added.find(({ Key, Value }) => !/^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u.test(Key + Value));
  if (bad) throw invalid(`Tag ${bad.Key} may hold only letters, digits, spaces and _.:/=+-@`);
  const replaced = new Set(added.map(({ Key }) => Key.toLowerCase()));
  const kept = Object.entries(existing).filter(([key]) => !replaced.has(key.toLowerCase()));
  const tags = Object.fromEntries(added.map(({ Key, Value }) => [Key, Value]));
  return mergedTags(invalidInput, tags, Object.fromEntries(kept));
}

export function tagList(tags: Tags): Wire<sdk.Tag>[] | undefined {
  const list = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  return list.length > 0 ? list : undefined;
}

export function marker(page: Page<unknown>): { IsTruncated: boolean; Marker?: string } {
  return { IsTruncated: page.token !== undefined, Marker: page.token };
}
