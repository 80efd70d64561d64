import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const filename = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

export const CODE_CACHE = `${filename}.cache`;

/** Starts the program. Compiling it takes longer than a small plan, so the build saves V8's work as `cachedData`. */
export function launch(cachedData) {
  // V8 ignores a cache that another version of it made.
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
  script.runInThisContext()(createRequire(filename), filename);
  return script;
}
