import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import type { Environment } from "minijinja-js";
import { LIMITS, MEBIBYTE } from "../limits.ts";

/** A template went over a limit. */
export class Exhausted extends Error {}

// The package reads its .wasm from beside its own script, so it stays out of the bundle.
const load = createRequire(import.meta.url);
const PACKAGE = "minijinja-js";

const WASM_PAGE = 2 ** 16;
const USUAL_WASM_PAGES = 2 ** 16;

/** Lends an environment that has no loader, and so no files, and that works within the limits. */
export function withEnvironment<Result>(use: (environment: Environment) => Result): Result {
  const minijinja: typeof import("minijinja-js") = load(PACKAGE);
  const environment = new minijinja.Environment();
  environment.enablePyCompat();
  environment.undefinedBehavior = "strict";
  environment.keepTrailingNewline = true;
  environment.fuel = LIMITS.templateSteps;
  try {
    const result = withinTimeAndMemory(() => use(environment));
    environment.free();
    return result;
  } catch (error) {
    // An instance that was stopped midway is unsound, so the next template gets a new one.
    delete load.cache[load.resolve(PACKAGE)];
    throw isExhaustion(error) ? new Exhausted() : error;
  }
}

/** Fuel counts steps, but a single step such as `"x" * 10**9` can take any time and memory. */
function withinTimeAndMemory<Result>(work: () => Result): Result {
  // Nothing else runs before the flag is put back, since the work is synchronous.
  setFlagsFromString(`--wasm-max-mem-pages=${(LIMITS.templateMebibytes * MEBIBYTE) / WASM_PAGE}`);
  try {
    return runInNewContext("work()", { work }, { timeout: LIMITS.templateSeconds * 1000 });
  } finally {
    setFlagsFromString(`--wasm-max-mem-pages=${USUAL_WASM_PAGES}`);
  }
}

/** A failed allocation traps as "unreachable". */
function isExhaustion(error: unknown): boolean {
  return /^(RuntimeError|RangeError)|ran out of fuel|execution timed out/.test(String(error));
}
