import { nameIn } from "../../aws/arn.ts";
import { isOwnershipTag } from "../../aws/tags.ts";
import { Problems } from "../../language/problem.ts";
import { locate, readStruct } from "../../language/read.ts";
import type { Resolver } from "../../language/references.ts";
import { isNull, type Mapping, textNode } from "../../language/tree.ts";
import { formatPath, memberFor, spellingOf } from "../../schema/spelling.ts";
import { holdsUnknown, isUnknownAt } from "../../schema/unknown.ts";
import { missingMembers } from "../../schema/validator.ts";
import { asDoc, type Doc, type Path, stableJson } from "../../schema/value.ts";
import type { State } from "../state.ts";
import { KEYWORD_NAMES } from "./keywords.ts";
import { isLookup } from "./lookups.ts";

type Written = Pick<State, "id" | "idNode" | "type" | "function" | "at" | "arguments" | "isInverted">;

/** A state's arguments, with references resolved as far as `resolve` can, and what is wrong with them. */
export function bind(state: Written, resolve: Resolver): { spec: Doc; problems: Problems } {
  const { type } = state;
  const fields = type.fields();
  const problems = new Problems();
  const written = withDefaultName(state);
  const spec = withResourceId(
    state,
    readStruct(fields, written, { problems, resolve, otherKeys: KEYWORD_NAMES }),
    problems,
  );
  // A misspelt key or a wrong type would only be reported again, in other words.
  if (problems.errors.length > 0) return { spec, problems };

  const unidentified = type.identity.filter((member) => spec[member] === undefined || spec[member] === "");
  if (unidentified.length > 0) {
    const names = unidentified.map((member) => `'${spellingOf(fields, member)}'`).join(", ");
    const verb = state.function === "absent" ? "delete" : "find";
    problems.error(state.at, `[${names}] is required to ${verb} ${type.type} '${spec.name}'. Add it to the state.`);
  }
  if (state.function === "absent" && !state.isInverted) checkDeletion(state, spec, problems);
  if (state.function === "absent" || problems.errors.length > 0) return { spec, problems };

  const report = (severity: "error" | "warning") => (path: Path, message: string) => {
    if (path.length > 0 && isUnknownAt(spec, path)) return;
    const subject = formatPath(fields, path) || `${type.type} '${state.id}'`;
    problems[severity](locate(fields, written, path), `${subject} ${message.replace(/(?<![.?])$/, ".")}`);
  };
  for (const path of missingMembers(fields, spec, type.revisioned === true))
    report("error")(path, "is required. Add it.");
  for (const key of Object.keys(asDoc(spec.tags)).filter(isOwnershipTag)) {
    report("error")(["tags", key], "begins with reconcile:, which marks what this tool makes by itself. Remove it");
  }
  if (problems.errors.length === 0) type.check?.(spec, { error: report("error"), warning: report("warning") });
  return { spec, problems };
}

/** Refuses what would make an `absent` state delete something other than its reader expects. */
function checkDeletion(state: Written, spec: Doc, problems: Problems): void {
  const fields = state.type.fields();
  for (const [member, { notOnAbsent }] of Object.entries(fields.members)) {
    if (notOnAbsent && (member in spec || gives(state, member)))
      problems.error(locate(fields, state.arguments, [member]), notOnAbsent);
  }
  const naming = ["name", "resourceId"];
  const blank = state.arguments.entries.find(({ key }) => naming.includes(memberFor(fields, key.text) ?? ""));
  if (blank && !naming.some((member) => gives(state, member))) {
    problems.error(
      blank.key.at,
      `${blank.key.text} has no value. Name what to delete, or remove the key to mean '${state.id}'.`,
    );
  }
}

function gives({ type, arguments: { entries } }: Written, member: string): boolean {
  return entries.some(({ key, value }) => memberFor(type.fields(), key.text) === member && !isNull(value));
}

function withDefaultName(state: Written): Mapping {
  const fields = state.type.fields();
  const hasId = gives(state, "resourceId");
  if (gives(state, "name") && !hasId) return state.arguments;
  // Beside a `resource_id`, a name is only a label in Idem, and need not be one that AWS would take.
  const others = state.arguments.entries.filter(({ key }) => memberFor(fields, key.text) !== "name");
  const name = { key: textNode("name", state.idNode.at), value: { ...state.idNode, value: state.id } };
  return { ...state.arguments, entries: hasId ? others : [name, ...others] };
}

function withResourceId(state: Written, spec: Doc, problems: Problems): Doc {
  const { resourceId } = spec;
  if (typeof resourceId !== "string") return spec;
  const { type } = state;
  const entry = state.arguments.entries.find(({ key }) => memberFor(type.fields(), key.text) === "name");
  const name = entry?.value.kind === "scalar" && !isNull(entry.value) ? entry.value.text : undefined;
  const named = { ...spec, name: name ?? state.id };
  const identified: Doc = { ...named, ...(type.resourceId?.parse(resourceId, named) ?? { name: nameIn(resourceId) }) };

  const idemSpellings = [identified.name, resourceId, type.exportId?.(identified)];
  const disagreeing = type.identity.filter((member) =>
    member === "name"
      ? name !== undefined && !name.includes("${") && !idemSpellings.includes(name)
      : spec[member] !== undefined &&
        !holdsUnknown(spec[member]) &&
        stableJson(spec[member]) !== stableJson(identified[member]),
  );
  for (const member of holdsUnknown(resourceId) || isLookup(state) ? [] : disagreeing) {
    const at = locate(type.fields(), state.arguments, [member]);
    problems.warning(
      at,
      `resource_id "${resourceId}" wins over ${spellingOf(type.fields(), member)}. Remove one of them.`,
    );
  }
  return identified;
}
