import { join } from "node:path";
import { describe, expect } from "vitest";
import { reconcile } from "../support/binary.ts";
import { ECR, short } from "../support/containers.ts";
import { fargateEnvironment, job, role } from "../support/samples.ts";
import { test } from "../support/world.ts";

test("one file spans two regions and two accounts, with references across", async ({ world }) => {
  // The sandbox takes a 12-digit key for an account.
  const profile = (name, key) => `[${name}]\naws_access_key_id = ${key}\naws_secret_access_key = testing\n`;
  await world.write(profile("staging", "111111111111") + profile("production", "222222222222"), "credentials");
  const file = await world.write({
    DEFAULTS: { acct_profile: "staging", region: "eu-west-1" },
    ...job("home", {}, { name: "etl" }),
    ...job("abroad", { command: ["${aws.batch.job_definition:home:arn}"] }, { name: "etl", region: "us-west-2" }),
    ...job(
      "live",
      { command: ["${aws.batch.job_definition:abroad:arn}", "${context:account_id}"] },
      { name: "etl", acct_profile: "production" },
    ),
  });
  const env = { AWS_SHARED_CREDENTIALS_FILE: join(world.folder, "credentials"), AWS_ENDPOINT_URL: world.sandbox.url };
  const apply = () => reconcile(["apply", file, "--detailed-exitcode"], { cwd: world.folder, env });

  const first = await apply();
  expect(first.code, first.stderr).toBe(2);
  expect(first.stderr.match(/^Account /gm)).toHaveLength(3);
  const arnIn = (region) => `arn:aws:batch:${region}:111111111111:job-definition/etl:1`;
  expect(
    world.sandbox.calls
      .filter((call) => call.write)
      .map(({ accountId, region, input }) => [accountId, region, input.containerProperties.command]),
  ).toEqual([
    ["111111111111", "eu-west-1", undefined],
    ["111111111111", "us-west-2", [arnIn("eu-west-1")]],
    ["222222222222", "eu-west-1", [arnIn("us-west-2"), "222222222222"]],
  ]);
  expect((await apply()).code).toBe(0);
});

test("one role declared for two regions is one resource", async ({ world }) => {
  const run = await world.apply({ ...role("a", { name: "r" }), ...role("b", { name: "r", region: "eu-west-1" }) });
  expect(run.stderr).toContain("manage the same thing");
});

test.for([
  ["us-gov-west-1", "aws-us-gov"],
  ["cn-north-1", "aws-cn"],
])("ARNs in %s are built for %s", async ([region, partition], { world }) => {
  const states = {
    DEFAULTS: { region },
    ...short({ image: `${ECR}/etl`, secrets: { S: { ssm_parameter: "s", kms_key: "k" } } }),
    ...fargateEnvironment("ce"),
  };
  const shown = (await world.plan(states)).stdout + JSON.stringify((await world.given(states)).writes);
  expect(new Set(shown.match(/arn:[\w-]+/g))).toEqual(new Set([`arn:${partition}`]));
  await world.expectSettled(states);
});

describe("DEFAULTS", () => {
  test("tags are added to every taggable state, and take none from a state that gives no tags", async ({ world }) => {
    await world.given(role("quiet", { tags: { theirs: "1" } }));
    const states = {
      DEFAULTS: { tags: { env: "prod", team: "all" } },
      ...role("quiet"),
      ...role("own", { tags: { team: "data" } }),
      ...short(),
    };
    const run = await world.given(states);
    expect(run.states.quiet.new_state.tags).toEqual({ theirs: "1", env: "prod", team: "all" });
    expect(run.states.own.new_state.tags).toEqual({ env: "prod", team: "data" });
    expect(run.states["etl/execution-role"].new_state.tags).toMatchObject({ env: "prod" });
    await world.expectSettled(states);
  });

  test("ignore_tags are never removed, and go along to a new revision", async ({ world }) => {
    await world.given(job("a", {}, { tags: { "scanner:seen": "today", old: "1" } }));
    const run = await world.given({
      DEFAULTS: { ignore_tags: ["scanner:*"] },
      ...job("a", { image: "next" }, { tags: {} }),
    });
    expect(run.sent("RegisterJobDefinition")[0].tags).toEqual({ "scanner:seen": "today" });
  });

  test("timeout reaches waiters, and never a job definition's own field", async ({ world }) => {
    world.sandbox.settings.transitionMs = 600_000;
    const run = await world.apply({
      DEFAULTS: { timeout: { create: { delay: 0.01, max_attempts: 2 } } },
      ...fargateEnvironment("ce"),
      ...job("a"),
    });
    expect(run.said("ce")).toContain("after 2 polls");
    expect(run.sent("RegisterJobDefinition")[0].timeout).toBeUndefined();
  });
});
