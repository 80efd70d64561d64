import { once } from "node:events";
import { expect } from "vitest";
import { ROOT, reconcile, start } from "../support/binary.ts";
import { inject, role } from "../support/samples.ts";
import { test } from "../support/world.ts";

const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

test("--sandbox needs no credentials, and remembers between runs", async ({ world }) => {
  const options = { cwd: world.folder, env: { ...NO_KEYS, AWS_REGION: undefined, AWS_PROFILE: "missing" } };
  const args = ["apply", `${ROOT}states/*.yaml`, "--sandbox", "--detailed-exitcode"];
  expect(await reconcile(args, options)).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/Result: \d+ created\.\n$/),
  });
  expect(await reconcile(args, options)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Result: \d+ unchanged\.\n$/),
  });
});

test("the sandbox command prints its URL first, and serves until stopped", async ({ world }) => {
  const server = start(["sandbox", "--port", "0"]);
  try {
    const url = String((await once(server.stdout, "data"))[0]).trim();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    const run = await reconcile(["apply", await world.write(role("r")), "--endpoint-url", url], { cwd: world.folder });
    expect(run.stdout).toContain("1 created");
  } finally {
    server.kill();
  }
});

const EXPIRED = { status: 403, code: "ExpiredToken", message: "The security token included in the request is expired" };

test.for([
  ["missing credentials", NO_KEYS, /No AWS credentials.*--profile/],
  ["a profile that does not exist", { ...NO_KEYS, AWS_PROFILE: "nobody" }, /profile 'nobody' does not exist/],
  ["no region", { AWS_REGION: undefined }, /No AWS region is set.*--region/],
  ["an expired session", {}, /session has expired.*aws sso login/, EXPIRED],
  [
    "an unreachable endpoint",
    { AWS_ENDPOINT_URL: "http://127.0.0.1:9" },
    /Cannot reach AWS.*127\.0\.0\.1:9.*--endpoint-url/,
  ],
])("%s gives one line with the next step", async ([, env, message, fault], { world }) => {
  if (fault) inject(world, "GetCallerIdentity", fault);
  const file = await world.write(role("r"));
  const run = await reconcile(["apply", file], {
    cwd: world.folder,
    env: { AWS_ENDPOINT_URL: world.sandbox.url, ...env },
  });
  expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
  expect(run.stderr).toMatch(message);
});
