import { spawn } from "node:child_process";
import { mkdir, readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { outcomeOf, ROOT } from "../support/binary.ts";
import { present, test } from "../support/world.ts";

const page = await readFile(join(ROOT, "docs/library.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);
const pool = (id, args) => present("aws.batch.consumable_resource", id, { total_quantity: 1, ...args });

/** Runs a program that imports the built package. It has to end by itself. */
async function runProgram(world, code, env = {}) {
  await mkdir(join(world.folder, "node_modules"));
  await symlink(ROOT, join(world.folder, "node_modules/reconcile"));
  await symlink(join(ROOT, "node_modules/@aws-sdk"), join(world.folder, "node_modules/@aws-sdk"));
  const options = { cwd: world.folder, env: { ...process.env, AWS_ENDPOINT_URL: world.sandbox.url, ...env } };
  return outcomeOf(spawn(process.execPath, [await world.write(code, "program.mjs")], options));
}

const OUTPUTS = [
  /^plan: create test\nstarted: seats\nfinished: seats\n$/,
  /^draft.yaml:3:5: .*total_quantity/,
  /^{"solver":{"aws.acme.licence_pool.present":{"name":"solver","seats":20}}}\n$/,
];

test.for([...blocks("js").entries()])("the manual's example %i runs", async ([index, code], { world }) => {
  await world.write(pool("seats", { name: "${params:stage}" }), "states/pool.yaml");
  await world.write(present("aws.batch.consumable_resource", "seats", { total_quantty: 1 }), "draft.yaml");
  await world.write(blocks("yaml")[0], "pools.yaml");
  expect(await runProgram(world, code)).toEqual({ code: 0, stdout: expect.stringMatching(OUTPUTS[index]), stderr: "" });
});

test("prints nothing, and leaves the process as it was", async ({ world }) => {
  const waiting = Array.from({ length: 15 }, (_, index) => pool(`pool-${index}`));
  await world.write(Object.assign({}, ...waiting), "pools.yaml");
  await world.write("[team]\naws_access_key_id = testing\naws_secret_access_key = testing\n", "credentials");
  const program = `
    import assert from "node:assert/strict";
    import { getMaxListeners } from "node:events";
    const { signal } = new AbortController();
    const traces = () => [{ ...process.env }, process.eventNames(), getMaxListeners(signal), process.exitCode];
    const before = traces();
    const { apply, load } = await import("reconcile");
    await apply(await load(["pools.yaml"]), { signal });
    assert.deepEqual(traces(), before);`;
  // Left to itself, the SDK warns of Node 20, and of a profile that is set beside keys.
  const env = {
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined,
    AWS_PROFILE: "team",
    AWS_SHARED_CREDENTIALS_FILE: join(world.folder, "credentials"),
  };
  expect(await runProgram(world, program, env)).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(world.sandbox.calls.filter((call) => call.write)).toHaveLength(15);
});

test("the shipped types import nothing", async () => {
  const types = await readFile(join(ROOT, "dist/index.d.ts"), "utf8");
  expect(types).toContain("export declare function apply(");
  expect(types).not.toMatch(/^import |import\(|^\/\/\/ <reference/m);
});
