import type { Aws } from "../aws/aws.ts";
import { type Decision, type DecisionOptions, decideAbsent, decidePresent } from "../engine/compare/decide.ts";
import { exportable } from "../engine/compare/export.ts";
import { type Struct, struct, text } from "../schema/field.ts";
import type { Doc } from "../schema/value.ts";
import type { Definition } from "./contract.ts";

export interface ResourceType<Spec extends Doc = Doc> extends Definition<Spec> {
  /** What it takes to make the live resource, if any, match `desired`. */
  present(desired: Spec, live: Spec | undefined, options: DecisionOptions): Decision;
  /** What it takes to be rid of the live resource, if any. */
  absent(live: Spec | undefined): Decision;
  /** Every live resource, with the arguments that would declare it. */
  describe(aws: Aws): Promise<{ live: Doc; declared: Doc }[]>;
}

/** Builds the three functions that every type offers from what is particular to it. */
export function defineResource<Spec extends Doc>(definition: Definition<Spec>): ResourceType<Spec> {
  let fields: Struct | undefined;
  const type: ResourceType<Spec> = {
    ...definition,
    fields: () => (fields ??= withResourceId(definition.fields())),
    present: (desired, live, options) => decidePresent(type, desired, live, options),
    absent: (live) => decideAbsent(type, live),
    describe: async (aws) =>
      (await type.list(aws))
        .filter((live) => type.condition?.(live).kind !== "deleting")
        .map((live) => ({ live, declared: exportable(type, live) })),
  };
  return type;
}

function withResourceId({ members }: Struct): Struct {
  const resourceId = text({ role: "option", note: "Idem's id of the resource. It wins over `name`." });
  return struct({ name: text(), resourceId, ...members });
}
