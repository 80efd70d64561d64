// Rewrites schema.json and docs/reference/ from the types' fields.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

// Node 20 cannot import TypeScript.
const outfile = "node_modules/.cache/reconcile/reference.mjs";
await build({
  entryPoints: ["src/output/reference/files.ts"],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const { generatedFiles, REFERENCE_FOLDER } = await import(pathToFileURL(outfile).href);

const files = generatedFiles();
await rm(REFERENCE_FOLDER, { recursive: true, force: true });
await mkdir(REFERENCE_FOLDER);
for (const [path, text] of Object.entries(files)) await writeFile(path, text);
