import { once } from "node:events";
import { createInterface } from "node:readline";
import { invert } from "../engine/compile/invert.ts";
import { Failure } from "../failure.ts";
import type { Report } from "../output/report.ts";
import { painterFor } from "../output/terminal.ts";
import { renderText } from "../output/text.ts";
import type { Subcommand } from "./command.ts";
import type { Host } from "./host.ts";
import { loadStates, takingStateFiles } from "./load.ts";
import { type RunFlags, runStates, withRunFlags } from "./run.ts";

export interface DestroyFlags extends RunFlags {
  yes?: boolean;
}

export const destroyCommand: Subcommand<DestroyFlags> = {
  declare: (program) =>
    withRunFlags(takingStateFiles(program.command("destroy")))
      .description("delete what the state files declare")
      .option("-y, --yes", "do not ask"),
  run,
};

async function run(paths: string[], flags: DestroyFlags, host: Host): Promise<number> {
  const { states } = await loadStates(paths, flags, host);
  const asks = !flags.yes && !flags.test;
  if (asks && !(host.stdin.isTTY && host.stderr.isTTY && !paths.includes("-"))) {
    throw new Failure("There is no terminal to ask on. See what would go with --test, and then pass --yes.");
  }
  return runStates(invert(states), flags, host, asks ? (report) => confirm(report, host) : undefined);
}

async function confirm(report: Report, { stdin, stderr, signal }: Host): Promise<void> {
  if (report.results.every(({ action }) => action === "none")) return;
  stderr.write(`${renderText(report, painterFor(stderr), stderr.columns)}\nType yes to delete these: `);
  const lines = createInterface({ input: stdin });
  try {
    const [answer] = await Promise.race([once(lines, "line", { signal }), once(lines, "close")]);
    if (String(answer).trim().toLowerCase() !== "yes")
      throw new Failure("The answer was not yes, so nothing was deleted.");
  } finally {
    lines.close();
  }
}
