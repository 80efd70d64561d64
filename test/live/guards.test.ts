import { spawn } from "node:child_process";
import { describe, expect } from "vitest";
import { outcomeOf, ROOT } from "../support/binary.ts";
import { site } from "../support/site.ts";
import { straysOf } from "../support/strays.ts";
import { test } from "../support/world.ts";

// The account is not the sandbox's, so none of these can start a run.
const SETTINGS = {
  RECONCILE_LIVE_ACCOUNT: "210987654321",
  RECONCILE_LIVE_REGION: site.region,
  RECONCILE_LIVE_SUBNETS: site.subnets.join(","),
  RECONCILE_LIVE_SECURITY_GROUP: site.securityGroup,
};

async function refusal(world, settings, ...args) {
  const unset = Object.fromEntries(Object.keys(SETTINGS).map((name) => [name, undefined]));
  const env = { ...process.env, ...unset, ...settings, AWS_ENDPOINT_URL: world.sandbox.url };
  const { code, stderr } = await outcomeOf(spawn(process.execPath, ["test/live/run.js", ...args], { cwd: ROOT, env }));
  expect(code).toBe(1);
  return { stderr, called: world.sandbox.calls.map((call) => call.operation) };
}

describe("the live suite", () => {
  test("asks for its settings before any call", async ({ world }) => {
    const { stderr, called } = await refusal(world, {});
    for (const name of Object.keys(SETTINGS)) expect(stderr).toContain(name);
    expect(called).toEqual([]);
  });

  test("refuses another account's credentials", async ({ world }) => {
    expect(await refusal(world, SETTINGS)).toEqual({
      stderr: expect.stringContaining(`for account ${site.account}, but RECONCILE_LIVE_ACCOUNT is 210987654321`),
      called: ["GetCallerIdentity"],
    });
  });

  test("cleans up under no prefix but a run's", async ({ world }) => {
    expect(await refusal(world, SETTINGS, "--clean", "prod-")).toEqual({
      stderr: expect.stringContaining("is not a run's prefix"),
      called: [],
    });
  });

  test("tells a write that names something else from one of its own", () => {
    const strays = (input) => straysOf({ operation: "Write", write: true, input });
    const PolicyArn = "arn:aws:iam::aws:policy/ReadOnlyAccess";
    expect(strays({ RoleName: site.name("jobs"), PolicyArn })).toEqual([]);
    expect(strays({ RoleName: "admin", PolicyArn })).toEqual(["Write admin"]);
    expect(strays({ PolicyArn })).toHaveLength(1);
    expect(strays({ jobQueue: site.name("jobs"), order: [{ computeEnvironment: "prod" }] })).toEqual(["Write prod"]);
  });
});
