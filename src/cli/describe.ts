import { describeAccount } from "../engine/describe.ts";
import { Failure } from "../failure.ts";
import { renderJson } from "../output/json.ts";
import { renderStateFile } from "../output/state-file.ts";
import type { ResourceType } from "../resources/define.ts";
import { RESOURCE_TYPES } from "../resources/registry.ts";
import { globMatcher } from "../schema/pattern.ts";
import { suggest } from "../schema/suggest.ts";
import { outputOption, type Subcommand } from "./command.ts";
import { withCloud } from "./connect.ts";
import { EXIT, type GlobalFlags, type Host } from "./host.ts";

interface DescribeFlags extends GlobalFlags {
  output: "yaml" | "json";
}

export const describeCommand: Subcommand<DescribeFlags> = {
  declare: (program) =>
    program
      .command("describe")
      .description("print what exists as a state file")
      .argument("[types...]", "types or globs, such as 'aws.batch.*'; all by default")
      .addOption(outputOption("yaml", "json")),
  run,
};

async function run(globs: string[], flags: DescribeFlags, host: Host): Promise<number> {
  const types = typesMatching(globs);
  const states = await withCloud(flags, host, async (cloud) => describeAccount(await cloud.connect(), types));
  host.stdout.write(flags.output === "json" ? renderJson(Object.fromEntries(states)) : renderStateFile(states));
  return EXIT.success;
}

function typesMatching(globs: readonly string[]): readonly ResourceType[] {
  const names = RESOURCE_TYPES.map(({ type }) => type);
  const wanted = globs.flatMap((glob) => {
    const matching = names.filter((name) => globMatcher(glob)(name) || name.startsWith(`${glob}.`));
    if (matching.length === 0) throw new Failure(`No type matches ${glob}. ${suggest(glob, names)}`);
    return matching;
  });
  return globs.length === 0 ? RESOURCE_TYPES : RESOURCE_TYPES.filter(({ type }) => wanted.includes(type));
}
