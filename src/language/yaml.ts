import { isAlias, isMap, isScalar, type ParsedNode, parseAllDocuments, type YAMLError, type YAMLMap } from "yaml";
import { formatLocation, type Location, type Problems, positionOf, type Source } from "./problem.ts";
import type { Entry, Mapping, Node, Scalar } from "./tree.ts";

/** The documents of a YAML or JSON text; none if its syntax is wrong. */
export function parseYaml(source: Source, problems: Problems): Node[] {
  // The library's own check for duplicate keys takes quadratic time.
  const documents = parseAllDocuments(source.text, { uniqueKeys: false, prettyErrors: false });
  // What follows a syntax error is mostly its echo.
  const [error] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings.filter(isUnknownTag)]);
  if (error) {
    const at = { source, offset: error.pos[0] };
    problems.error(at, explain(error, positionOf(at).lineText));
    return [];
  }
  const builder = new TreeBuilder(source, problems);
  return documents.map(({ contents }) => builder.build(contents, { source, offset: 0 }));
}

function isUnknownTag({ code }: YAMLError): boolean {
  return code === "TAG_RESOLVE_FAILED";
}

function explain(error: YAMLError, line: string): string {
  if (error.code === "TAB_AS_INDENT" || /^ *\t/.test(line)) return "This line is indented with a tab. Use spaces.";
  if (isUnknownTag(error)) return `${error.message}. State files have no YAML tags; quote text that begins with "!".`;
  if (/[[{].*[^"']\$\{/.test(line) || /\[\$\{/.test(line)) {
    return 'Inside [...] or {...}, YAML needs quotes around a reference: "${...}".';
  }
  return `This is not valid YAML: ${error.message}. Check the indentation and quotes here and just above.`;
}

class TreeBuilder {
  private readonly anchors = new Map<string, Node>();

  constructor(
    private readonly source: Source,
    private readonly problems: Problems,
  ) {}

  build(parsed: ParsedNode | null, fallback: Location): Node {
    if (parsed === null) return nothing(fallback);
    const at = { source: this.source, offset: parsed.range[0] };
    if (isAlias(parsed)) {
      const anchored = this.anchors.get(parsed.source);
      if (anchored) return anchored;
      this.problems.error(at, `No anchor &${parsed.source} ends above this. Quote text that begins with "*".`);
      return nothing(at);
    }
    const node: Node = isScalar(parsed)
      ? scalar(parsed.value, parsed.source, at)
      : isMap(parsed)
        ? this.mapping(parsed, at)
        : { kind: "list", at, items: parsed.items.map((item) => this.build(item, at)) };
    if (parsed.anchor) this.anchors.set(parsed.anchor, node);
    return node;
  }

  private mapping(parsed: YAMLMap.Parsed, at: Location): Mapping {
    const entries = new Map<string, Entry>();
    const merged: Node[] = [];
    for (const pair of parsed.items) {
      const key = this.build(pair.key, at);
      const value = this.build(pair.value, key.at);
      const earlier = key.kind === "scalar" && entries.get(key.text);
      if (key.kind !== "scalar") {
        this.problems.error(key.at, 'A key must be plain text. Quote a value that begins with "{{".');
      } else if (key.text === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") {
        merged.push(...(value.kind === "list" ? value.items : [value]));
      } else if (earlier) {
        const first = formatLocation(earlier.key.at);
        this.problems.error(key.at, `Duplicate key "${key.text}", first given at ${first}. Keep one of them.`);
      } else {
        entries.set(key.text, { key, value });
      }
    }
    for (const base of merged) {
      if (base.kind !== "map") this.problems.error(at, "<< merges only maps. Point it at the anchor of a map.");
      else for (const entry of base.entries) if (!entries.has(entry.key.text)) entries.set(entry.key.text, entry);
    }
    return { kind: "map", at, entries: [...entries.values()] };
  }
}

function scalar(value: unknown, typed: string, at: Location): Scalar {
  if (typeof value === "number" || typeof value === "boolean" || value === null) {
    return { kind: "scalar", at, text: typed, value };
  }
  const text = typeof value === "string" ? value : typed;
  return { kind: "scalar", at, text, value: text };
}

function nothing(at: Location): Scalar {
  return { kind: "scalar", at, text: "", value: null };
}
