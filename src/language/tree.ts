import { isDoc } from "../schema/value.ts";
import type { Location } from "./problem.ts";

/** A file's data with its positions. Aliases and merges are already resolved. */
export type Node = Scalar | List | Mapping;

export interface Scalar {
  kind: "scalar";
  at: Location;
  /** The characters as typed, which is what counts wherever AWS wants a string: `1.30` is not `1.3`. */
  text: string;
  value: string | number | boolean | null;
  /** It is a value rather than something typed, so it holds no references. */
  resolved?: boolean;
}

export interface List {
  kind: "list";
  at: Location;
  items: Node[];
}

export interface Mapping {
  kind: "map";
  at: Location;
  entries: Entry[];
}

export interface Entry {
  key: Scalar;
  value: Node;
}

export function isNull(node: Node): boolean {
  return node.kind === "scalar" && node.value === null;
}

export function textNode(text: string, at: Location, resolved = true): Scalar {
  return { kind: "scalar", at, text, value: text, resolved };
}

/** A value from elsewhere, as if it had been written at `at`. */
export function nodeOf(value: unknown, at: Location): Node {
  if (Array.isArray(value)) return { kind: "list", at, items: value.map((item) => nodeOf(item, at)) };
  if (isDoc(value)) {
    const given = Object.entries(value).filter(([, item]) => item !== undefined);
    return {
      kind: "map",
      at,
      entries: given.map(([key, item]) => ({ key: textNode(key, at), value: nodeOf(item, at) })),
    };
  }
  const isScalar = typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  return { kind: "scalar", at, text: String(value), value: isScalar ? value : null, resolved: true };
}

/** Every key and scalar value below a node. */
export function scalarsIn(node: Node, found: Scalar[] = []): Scalar[] {
  if (node.kind === "scalar") found.push(node);
  else if (node.kind === "list") for (const item of node.items) scalarsIn(item, found);
  else for (const { key, value } of node.entries) scalarsIn(value, scalarsIn(key, found));
  return found;
}
