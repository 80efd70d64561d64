import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Starts the built program. `env` is laid over the test set-up's; undefined unsets. */
export function start(args, { cwd = ROOT, env = {} } = {}) {
  return spawn(process.execPath, [`${ROOT}bin/reconcile.js`, ...args], { cwd, env: { ...process.env, ...env } });
}

export async function outcomeOf(child) {
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

export const reconcile = (args, options) => outcomeOf(start(args, options));
