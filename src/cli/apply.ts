import { apply } from "../engine/apply.ts";
import { isGateClosed, plan } from "../engine/plan.ts";
import { preview } from "../engine/results.ts";
import { renderJson, resultsAsData } from "../output/json.ts";
import { plainProgress } from "../output/progress.ts";
import type { Report } from "../output/report.ts";
import { painterFor } from "../output/terminal.ts";
import { renderText, renderWarnings } from "../output/text.ts";
import { outputOption, type Subcommand } from "./command.ts";
import { withCloud } from "./connect.ts";
import { EXIT, type GlobalFlags, type Host } from "./host.ts";
import { type LoadFlags, loadStates, takingStateFiles } from "./load.ts";

interface ApplyFlags extends GlobalFlags, LoadFlags {
  test?: boolean;
  allowReplace?: boolean;
  detailedExitcode?: boolean;
  output: "text" | "json";
}

export const applyCommand: Subcommand<ApplyFlags> = {
  declare: (program) =>
    takingStateFiles(program.command("apply"))
      .alias("state")
      .description("make AWS match the state files")
      .option("-t, --test", "show the changes, and write nothing")
      .option("--allow-replace", "consent to replacing Fargate profiles and compute environments through a bridge")
      .option("--detailed-exitcode", "exit with 2 when there are changes")
      .addOption(outputOption("text", "json")),
  run,
};

async function run(paths: string[], flags: ApplyFlags, host: Host): Promise<number> {
  const { states } = await loadStates(paths, flags, host);
  const report = await withCloud(flags, host, async (cloud): Promise<Report> => {
    const planned = await plan(states, cloud, flags);
    const gateClosed = isGateClosed(planned);
    if (flags.test) return { results: preview(planned), test: true, gateClosed };
    const results = await apply(planned, { signal: host.signal, onEvent: plainProgress(host.stderr) });
    return { results, test: false, gateClosed };
  });
  // On a terminal the text report shows them already.
  if (flags.output !== "text" || !host.stdout.isTTY) host.stderr.write(renderWarnings(report, painterFor(host.stderr)));
  host.stdout.write(
    flags.output === "json" ? renderJson(resultsAsData(report)) : renderText(report, painterFor(host.stdout)),
  );

  if (host.signal.aborted) return EXIT.interrupted;
  if (report.results.some(({ result }) => !result)) return EXIT.failure;
  const changed = report.results.some(({ action }) => action !== "none");
  return changed && flags.detailedExitcode ? EXIT.changes : EXIT.success;
}
