import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod/mini";
import { FORMAT_VERSION, type Snapshot } from "./core/store.ts";
import { type Sandbox, startSandbox } from "./server.ts";

const SAVE_DELAY_MS = 100;

const versioned = z.object({ format_version: z.number() });
const row = z.looseObject({ upcoming: z.optional(z.array(z.looseObject({ at: z.string() }))) });
const collections = z.record(z.string(), z.record(z.string(), row));
const contents = z.object({
  format_version: z.literal(FORMAT_VERSION),
  accounts: z.record(z.string(), z.record(z.string(), collections)),
});

/** A sandbox that starts from `file`, if it exists, and saves its changes there. */
export async function startStoredSandbox(file: string): Promise<Sandbox> {
  let unsaved = false;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (unsaved) save(file, sandbox.snapshot());
    unsaved = false;
  }

  function flushInBackground(): void {
    try {
      flush();
    } catch {
      // The changes stay unsaved, so closing tries again, and has a caller to tell.
    }
  }

  const sandbox = await startSandbox({
    snapshot: existsSync(file) ? load(file) : undefined,
    onWrite() {
      unsaved = true;
      timer ??= setTimeout(flushInBackground, SAVE_DELAY_MS);
    },
  });
  return {
    ...sandbox,
    async close() {
      await sandbox.close();
      flush();
    },
  };
}

function load(file: string): Snapshot {
  const unusable = (problem: string, remedy: string): Error =>
    new Error(`The sandbox file ${file} ${problem}. ${remedy}, or delete the file to start with an empty sandbox.`);

  let data: unknown;
  try {
    data = JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw error instanceof SyntaxError
      ? unusable("is damaged: it is not valid JSON", "Restore it")
      : unusable(`cannot be read (${error})`, "Make it readable");
  }
  const version = versioned.safeParse(data).data?.format_version ?? 0;
  if (version > FORMAT_VERSION) {
    throw unusable(`has format ${version}, which is newer than this release reads`, "Upgrade reconcile");
  }
  const [issue] = contents.safeParse(data).error?.issues ?? [];
  if (issue) throw unusable(`is damaged at ${issue.path.join(".") || "its top level"}`, "Restore it");
  return data as Snapshot;
}

function save(file: string, snapshot: Snapshot): void {
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(temporary, `${JSON.stringify(snapshot, null, 2)}\n`);
    renameSync(temporary, file);
  } catch (cause) {
    throw new Error(`The sandbox could not be saved to ${file} (${cause}). Run from a folder that you can write to.`, {
      cause,
    });
  }
}
