import { renderProblems } from "../output/problems.ts";
import { counted, painterFor } from "../output/terminal.ts";
import { EXIT, type Host } from "./host.ts";
import { loadStates } from "./load.ts";

export async function validateCommand(paths: string[], host: Host): Promise<number> {
  const { states, warnings } = await loadStates(paths, host);
  host.stderr.write(renderProblems(warnings, painterFor(host.stderr)));
  host.stdout.write(`Valid: ${counted(states.length, "state")}.\n`);
  return EXIT.success;
}
