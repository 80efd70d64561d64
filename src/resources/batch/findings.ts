import type { Struct } from "../../schema/field.ts";
import { formatPath } from "../../schema/spelling.ts";
import { isUnknownAt } from "../../schema/unknown.ts";
import type { Findings, Review } from "../contract.ts";

/** Turns findings about a review's target into the gate's, but for those about values that are not known yet. */
export function gateFindings({ target, refuse, warn }: Review<unknown>, fields: Struct): Findings {
  const reportTo =
    (say: (message: string) => void): Findings["error"] =>
    (path, message) => {
      if (!isUnknownAt(target, path)) say(`${formatPath(fields, path)} ${message}.`);
    };
  return { error: reportTo(refuse), warning: reportTo(warn) };
}
