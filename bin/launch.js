import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const filename = fileURLToPath(new URL("../dist/cli.cjs", import.meta.url));

export const CODE_CACHE = `${filename}.cache`;

/** Starts the program. Compiling it takes longer than a small plan, so the build saves V8's work as `cachedData`. */
export function launch(cachedData) {
  const source = `(function (require, __filename) {${readFileSync(filename, "utf8")}\n})`;
  // V8 ignores a cache that another version of it made.
  const script = new Script(source, { filename, cachedData });
  script.runInThisContext()(createRequire(filename), filename);
  return script;
}
