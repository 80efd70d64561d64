import type { RunEvent } from "../engine/events.ts";
import { label, type State } from "../engine/state.ts";
import { verdictOf, wordFor } from "./report.ts";
import { printable, type Stream } from "./terminal.ts";

const DOING = { create: "creating", update: "updating", replace: "replacing", delete: "deleting", none: "checking" };

/** One plain line for each thing that happens. */
export function plainProgress(stream: Stream): (event: RunEvent) => void {
  const statuses = new Map<State, string>();
  return (event) => {
    const { state } = event;
    if (event.kind === "finished" && !statuses.has(state)) return;
    const status =
      event.kind === "started"
        ? DOING[event.action]
        : event.kind === "waiting"
          ? event.status
          : wordFor(verdictOf(event.result), { test: false, gateClosed: false });
    if (statuses.get(state) !== status) stream.write(`${printable(`${label(state)}: ${status}`)}\n`);
    statuses.set(state, status);
  };
}
