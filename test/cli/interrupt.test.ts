import { once } from "node:events";
import { expect } from "vitest";
import { outcomeOf, start } from "../support/binary.ts";
import { fargateEnvironment, job, role } from "../support/samples.ts";
import { test } from "../support/world.ts";

const states = {
  ...role("done"),
  ...fargateEnvironment("slow", {}, { require: ["done"] }),
  ...job("later", {}, { require: ["slow"] }),
};

/** Starts a run, and resolves once AWS has been asked for the environment. `answer` may hold the reply back. */
async function underWay(world, answer = () => undefined) {
  world.sandbox.settings.transitionMs = 600_000;
  const child = start(["apply", await world.write(states), "--endpoint-url", world.sandbox.url], { cwd: world.folder });
  await new Promise((resolve) => {
    world.sandbox.intercept((call) => {
      if (call.operation !== "CreateComputeEnvironment") return undefined;
      resolve();
      return answer();
    });
  });
  return child;
}

test.for(["SIGINT", "SIGTERM"])(
  "%s stops the waiting, and says what was done and what is in flight",
  async (signal, { world }) => {
    const child = await underWay(world);
    child.kill(signal);
    const { code, stdout } = await outcomeOf(child);
    expect(code).toBe(130);
    expect(stdout).toContain("aws.batch.compute_environment slow: still in flight");
    expect(stdout).toContain("Result: 1 created, 1 still in flight, 1 skipped.");
    expect(world.sandbox.calls.map((call) => call.operation)).not.toContain("RegisterJobDefinition");
  },
);

test("a second signal exits at once, even while a request hangs", async ({ world }) => {
  const release = new AbortController();
  const child = await underWay(world, () => once(release.signal, "abort").then(() => undefined));
  child.kill("SIGINT");
  child.kill("SIGTERM");
  expect(await outcomeOf(child)).toMatchObject({ code: 130, stdout: "" });
  release.abort();
});

test("a closed pipe does not stop a run halfway", async ({ world }) => {
  const file = await world.write({ ...role("a"), ...job("b", {}, { require: ["a"] }) });
  const child = start(["apply", file, "--endpoint-url", world.sandbox.url], { cwd: world.folder });
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(world.sandbox.calls.filter((call) => call.write)).toHaveLength(2);
});
