import { counted } from "../output/terminal.ts";
import { EXIT, type Host } from "./host.ts";
import { loadStates } from "./load.ts";

export async function validateCommand(paths: string[], host: Host): Promise<number> {
  const states = await loadStates(paths, host);
  host.stdout.write(`Valid: ${counted(states.length, "state")}.\n`);
  return EXIT.success;
}
