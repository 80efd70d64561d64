import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json";
import { DEFAULT_CONCURRENCY } from "../aws/cloud.ts";
import { type ApplyFlags, applyCommand } from "./apply.ts";
import { type DescribeFlags, describeCommand } from "./describe.ts";
import type { Host } from "./host.ts";
import { type SandboxFlags, sandboxCommand } from "./sandbox.ts";
import { validateCommand } from "./validate.ts";

const PATHS = ["<paths...>", "state files, folders, globs, or - for standard input"] as const;

/** The commands and their flags. `finish` gets the exit code of the one that ran. */
export function createProgram(host: Host, finish: (code: number) => void): Command {
  const program = new Command("reconcile")
    .description(manifest.description)
    .version(manifest.version)
    .option("--region <region>", "the AWS region, for states that name none")
    .option("--profile <name>", "the AWS profile, for states that name none")
    .option("--endpoint-url <url>", "send every AWS call here", httpUrl)
    .addOption(new Option("--sandbox", "use a simulated AWS, kept in .reconcile/sandbox.json").conflicts("endpointUrl"))
    .option("--concurrency <n>", "most calls in flight to each service", wholeNumber(1, 1000), DEFAULT_CONCURRENCY)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => host.stdout.write(text), writeErr: (text) => host.stderr.write(text) })
    .showHelpAfterError("Add --help for usage.")
    .exitOverride();

  program
    .command("apply")
    .alias("state")
    .description("make AWS match the state files")
    .argument(...PATHS)
    .option("-t, --test", "show the changes, and write nothing")
    .option("--allow-replace", "consent to replacing Fargate profiles and compute environments through a bridge")
    .option("--detailed-exitcode", "exit with 2 when there are changes")
    .addOption(outputOption("text", "json"))
    .action(async (paths: string[], _: unknown, command: Command) =>
      finish(await applyCommand(paths, command.optsWithGlobals<ApplyFlags>(), host)),
    );

  program
    .command("describe")
    .description("print what exists as a state file")
    .argument("[types...]", "types or globs, such as 'aws.batch.*'; all by default")
    .addOption(outputOption("yaml", "json"))
    .action(async (globs: string[], _: unknown, command: Command) =>
      finish(await describeCommand(globs, command.optsWithGlobals<DescribeFlags>(), host)),
    );

  program
    .command("validate")
    .description("check state files, with no credentials or network")
    .argument(...PATHS)
    .action(async (paths: string[]) => finish(await validateCommand(paths, host)));

  program
    .command("sandbox")
    .description("serve a simulated AWS on 127.0.0.1, in memory")
    .option("--port <n>", "the port; 0 picks a free one", wholeNumber(0, 65_535), 0)
    .action(async (flags: SandboxFlags) => finish(await sandboxCommand(flags, host)));

  return program;
}

function outputOption(usual: string, ...others: string[]): Option {
  return new Option("--output <format>", "the format of standard output").choices([usual, ...others]).default(usual);
}

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

function httpUrl(text: string): string {
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Give a URL, such as http://127.0.0.1:4566.");
}
