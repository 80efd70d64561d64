import { stableJson } from "../../schema/value.ts";
import { escapeReferences } from "../references.ts";
import type { Node, Scalar } from "../tree.ts";

/** Remembers the order in which maps were written, since MiniJinja sorts their keys. */
export class KeyOrders {
  private readonly byContent = new Map<string, string[]>();
  private readonly byKeys = new Map<string, string[]>();

  /** With its content, a map is told from another that has the same keys in another order. */
  remember(keys: string[], content?: object): void {
    if (content) this.byContent.set(stableJson(content), keys);
    else this.byKeys.set(stableJson(keys.toSorted()), keys);
  }

  entriesOf(map: ReadonlyMap<unknown, unknown>): [unknown, unknown][] {
    const keys = [...map.keys()];
    const written = this.byContent.get(stableJson(plain(map))) ?? this.byKeys.get(stableJson(keys.toSorted()));
    return (written?.every((key) => map.has(key)) ? written : keys).map((key) => [key, plain(map.get(key))]);
  }
}

/** MiniJinja hands over `Map` and undefined, but takes back only objects and null. */
export function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  return value instanceof Map
    ? Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]))
    : (value ?? null);
}

/** A param as a template sees it. References in its text are escaped, as the output will be searched for them. */
export function templateValue(node: Node, orders: KeyOrders): unknown {
  if (node.kind === "scalar") return scalarValue(node);
  if (node.kind === "list") return node.items.map((item) => templateValue(item, orders));
  const entries = node.entries.map(
    ({ key, value }) => [escapeReferences(key.text), templateValue(value, orders)] as const,
  );
  const map = Object.fromEntries(entries);
  orders.remember(
    entries.map(([key]) => key),
    map,
  );
  return map;
}

function scalarValue({ text, value, at }: Scalar): unknown {
  // As a number, 1.30 or 012345678901 would print as something else.
  if (typeof value === "number") return String(value) === text && Math.abs(value) < 2 ** 53 ? value : text;
  if (typeof value !== "string") return value;
  // Idem reads these as booleans. As text, `no` would pass an `if`.
  const isSwitch = /^(yes|no|on|off)$/i.test(text) && at.source.text.startsWith(text, at.offset);
  return isSwitch ? /^(yes|on)$/i.test(text) : escapeReferences(text);
}
