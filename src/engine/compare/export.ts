import type { Definition } from "../../resources/contract.ts";
import { atRoot, tidy } from "../../schema/normalise.ts";
import { asDoc, type Doc, mapValues } from "../../schema/value.ts";
import { userTags } from "./tags.ts";

/** The arguments that would declare a live resource. */
export function exportable(type: Definition, live: Doc): Doc {
  const fields = type.fields();
  const tidied = asDoc(tidy(fields, { ...live, tags: userTags(live) }, atRoot(live)));
  // A required argument is written out even where it has the usual value.
  return mapValues(fields.members, (field, member) => tidied[member] ?? (field.required ? live[member] : undefined));
}
