import { isDoc, type Path, valueAt } from "./value.ts";

/**
 * Stands in a plan for a value that only exists once another state has been applied. It is text, so it can be
 * spliced into other text and pass through typed code; the private-use character keeps it apart from real values.
 */
export const UNKNOWN = "\u{F8FF}(known after apply)";

export function isUnknown(value: unknown): boolean {
  return typeof value === "string" && value.includes(UNKNOWN);
}

export function holdsUnknown(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsUnknown);
  return isDoc(value) ? Object.entries(value).some(holdsUnknown) : isUnknown(value);
}

/** Whether a whole map or structure is unknown, rather than one of its members. */
export function isUnknownDoc(value: unknown): boolean {
  return isDoc(value) && UNKNOWN in value;
}

/** Whether the value at `path`, or something that it lies in, is unknown. */
export function isUnknownAt(root: unknown, path: Path): boolean {
  return (
    holdsUnknown(valueAt(root, path)) || path.some((_, depth) => isUnknownDoc(valueAt(root, path.slice(0, depth))))
  );
}

export function showUnknown(text: string): string {
  return text.replaceAll(UNKNOWN, UNKNOWN.slice(1));
}
