import type { Condition } from "../contract.ts";

const CONDITIONS: Partial<Record<string, Condition["kind"]>> = {
  VALID: "ready",
  INVALID: "unhealthy",
  DELETING: "deleting",
};

/** Compute environments and job queues pass through the same statuses. */
export function conditionOf(live: { name: string; status?: string; statusReason?: string }): Condition {
  const { status = "CREATING", statusReason } = live;
  return { kind: CONDITIONS[status] ?? "busy", status, reason: statusReason };
}
