import type { Condition } from "./contract.ts";

/** Whether AWS is still at work on the resource, so that its status will change by itself. */
export function isPassing(condition: Condition | undefined): condition is Condition & { kind: "busy" | "deleting" } {
  return condition?.kind === "busy" || condition?.kind === "deleting";
}
