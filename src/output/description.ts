import type { Description } from "../engine/describe/index.ts";
import { groupBy } from "../schema/value.ts";
import { type Paint, printable } from "./terminal.ts";

/** All that `describe` has to say beside the state file. */
export function renderRemarks({ omissions, warnings, gaps }: Description, paint: Paint): string {
  const owned = omissions.map(({ noun, count }) => `${noun} (${count})`).join(", ");
  const missing = groupBy(gaps, ({ id, reason }) => (id === undefined ? [reason] : []));
  const unplanned = gaps.filter(({ id }) => id !== undefined);
  const errors = [
    ...[...missing].map(([reason, same]) => `The export lacks ${same.map(({ type }) => type).join(", ")}. ${reason}`),
    ...unplanned.map(
      ({ type, id, reason }) => `The export may hold what ${type} '${id}' declares, which cannot be planned. ${reason}`,
    ),
  ];
  return [
    ...(owned ? [`Left out, because AWS owns them: ${owned}.`] : []),
    ...warnings.map(
      ({ type, id, message }) => `${paint("yellow", "warning:")} ${printable(`${type} '${id}': ${message}`)}`,
    ),
    ...errors.map((message) => `${paint("red", "error:")} ${printable(message)}`),
  ]
    .map((line) => `${line}\n`)
    .join("");
}
