import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { reconcile } from "../support/binary.ts";
import { test } from "../support/world.ts";

const sample = (name) => readFile(new URL(`v1/${name}`, import.meta.url), "utf8");

async function applyToStoredSandbox(world, states, ...flags) {
  await world.write(await sample("sandbox.json"), ".reconcile/sandbox.json");
  return reconcile(["apply", await world.write(states), "--sandbox", ...flags], { cwd: world.folder });
}

test("a stored sandbox opens whole, and still matches the state file that built it", async ({ world }) => {
  const run = await applyToStoredSandbox(world, await sample("states.yaml"));
  expect(run).toMatchObject({ code: 0, stdout: "Result: 51 unchanged.\n" });
});

test("a saved plan still approves its change", async ({ world }) => {
  const edited = (await sample("states.yaml")).replace("report:2.0", "report:2.1");
  const plan = await world.write(await sample("plan.json"), "plan.json");
  const run = await applyToStoredSandbox(world, edited, "--expect-plan", plan);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("Result: 1 updated, 50 unchanged.") });
});
