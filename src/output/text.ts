import type { StateResult } from "../engine/results.ts";
import { type DiffLine, diffLines } from "./diff-lines.ts";
import { explainImpact, isQuiet, type Report, tally, type Verdict, verdictOf, wordFor } from "./report.ts";
import { type Paint, printable, type Style } from "./terminal.ts";

const BADGES: Record<Verdict, { sign: string; style: Style }> = {
  create: { sign: "+", style: "green" },
  update: { sign: "~", style: "yellow" },
  replace: { sign: "-/+", style: "magenta" },
  delete: { sign: "-", style: "red" },
  none: { sign: "=", style: "dim" },
  fail: { sign: "!", style: "red" },
  flight: { sign: "...", style: "yellow" },
  skip: { sign: "?", style: "dim" },
};

const LINE_STYLES: Record<DiffLine["mark"], Style | undefined> = {
  "+": "green",
  "-": "red",
  "~": "yellow",
  " ": undefined,
};

export function renderText(report: Report, paint: Paint): string {
  const several = new Set(report.results.map(({ accountId, region }) => accountId + region)).size > 1;
  const sections = report.results
    .filter((result) => !isQuiet(result, report))
    .map((result) => section(result, report, several, paint));
  return `${[...sections, paint("bold", closing(report))].join("\n\n")}\n`;
}

export function renderWarnings({ results }: Report, paint: Paint): string {
  const warnings = results.flatMap(({ type, id, warnings }) => warnings.map((text) => `${type} '${id}': ${text}`));
  return warnings.map((text) => `${paint("yellow", "warning:")} ${printable(text)}\n`).join("");
}

function closing(report: Report): string {
  if (report.gateClosed) return `Stopped before the first write: ${tally(report)}. Nothing was changed.`;
  return `${report.test ? "Plan" : "Result"}: ${tally(report)}.`;
}

function section(result: StateResult, report: Report, showPlace: boolean, paint: Paint): string {
  const verdict = verdictOf(result);
  const { sign, style } = BADGES[verdict];
  const details = [
    ...(result.name === result.id ? [] : [result.name]),
    ...(showPlace ? [`${result.accountId} ${result.region}`] : []),
  ];
  const title = printable(`${result.id}${details.length > 0 ? ` (${details.join(", ")})` : ""}`).replaceAll(
    "\n",
    "\\n",
  );
  const say = (prefix: string, tone: Style, texts: readonly string[]): string[] =>
    texts.map((text) => `    ${paint(tone, prefix)} ${printable(text).replaceAll("\n", "\n      ")}`);
  return [
    `${paint(style, sign)} ${result.type} ${paint("bold", title)}: ${paint(style, wordFor(verdict, report))}`,
    ...shownLines(result).map((line) => renderLine(line, paint)),
    ...say("note:", "cyan", verdict === "skip" && result.summary ? [result.summary] : result.notes),
    ...say("warning:", "yellow", result.warnings),
    ...say("error:", "red", result.errors),
  ].join("\n");
}

/** The heading has the name, and what a deleted resource held is no help to a reviewer. */
export function shownLines({ action, changes }: StateResult): DiffLine[] {
  return action === "delete" ? [] : diffLines(changes.filter(({ path }) => path[0] !== "name"));
}

function renderLine({ mark, depth, text, impact }: DiffLine, paint: Paint): string {
  const line = paint(LINE_STYLES[mark], `${mark} ${"  ".repeat(depth)}${printable(text)}`);
  return `    ${line}${impact ? paint("magenta", `  # ${printable(explainImpact(impact))}`) : ""}`;
}
