import { expect } from "vitest";
import { short } from "../support/containers.ts";
import { inject, job, jobYaml, role } from "../support/samples.ts";
import { test } from "../support/world.ts";

const [OLD, NEW] = ['old-"hunter2"', "new-hunter3"];
const variables = (record) => ({ environment: Object.entries(record).map(([name, value]) => ({ name, value })) });
const FORMATS = ["text", "json", "markdown"];

/** A secret in a variable, a parameter, a sensitive path, the short form, and wherever references take each. */
const stack = (secret) => ({
  ...job(
    "raw",
    { ...variables({ API_TOKEN: secret, MODE: "fast" }), command: ["login", `${secret}-arg`] },
    { parameters: { db_password: `${secret}-param` }, sensitive: ["container_properties:command[1]"] },
  ),
  ...short({ environment: { LICENCE: `${secret}-short` } }, { sensitive: ["container:environment:LICENCE"] }, "brief"),
  ...job(
    "second",
    variables({ URL: "https://u:${aws.batch.job_definition:raw:container_properties:environment:API_TOKEN:value}@db" }),
  ),
  ...job("third", { command: ["${aws.batch.job_definition:second:container_properties:environment[0]:value}"] }),
});

test.for(FORMATS)("no secret, old, new or echoed by AWS, shows in %s output", async (format, { world }) => {
  const outputs = [];
  const run = async (command, states, ...flags) => {
    const { stdout, stderr, code } = await world.run(
      command,
      await world.write(states),
      "--output",
      format,
      "--verbose",
      ...flags,
    );
    outputs.push(stdout + stderr);
    return code;
  };
  const echo = { status: 400, code: "ClientException", message: `Bad value ${NEW} in place of ${JSON.stringify(OLD)}` };

  expect(await run("apply", stack(OLD)), outputs.join()).toBe(0);
  expect(await run("apply", stack(NEW), "--test")).toBe(0);
  let lift = inject(world, "RegisterJobDefinition", echo);
  expect(await run("apply", stack(NEW))).toBe(1);
  expect(outputs.at(-1)).toContain("Bad value");
  lift();
  expect(await run("apply", job("raw", {}, { sensitive: ["container_properties:command"] }), "--test")).toBe(0);
  lift = inject(world, "DeregisterJobDefinition", echo);
  expect(await run("destroy", stack(NEW), "--yes")).toBe(1);
  lift();
  expect(await run("apply", stack(NEW))).toBe(0);
  expect(await run("destroy", stack(NEW), "--yes")).toBe(0);
  expect(outputs.join("")).not.toContain("hunter");
});

test("a changed secret is a visible change, beside its name and its neighbours", async ({ world }) => {
  await world.given(job("a", variables({ API_TOKEN: "1", DB_PASSWORD: "same", MODE: "1" })));
  const states = job("a", variables({ API_TOKEN: "2", DB_PASSWORD: "same", MODE: "2" }));
  expect((await world.text(states, "--test")).stdout).toContain(`          - name: API_TOKEN
    ~       value: (sensitive) -> (sensitive, changed)
          - name: MODE
    ~       value: 1 -> 2
`);
  expect((await world.given(states)).sent("RegisterJobDefinition")[0].containerProperties).toMatchObject(
    variables({ API_TOKEN: "2", DB_PASSWORD: "same", MODE: "2" }),
  );
});

test("a short secret stays masked through a reference, on both sides", async ({ world }) => {
  const states = (pin) => ({
    ...role("r", { tags: { pin }, sensitive: ["tags:pin"] }),
    ...job("a", { user: "u${aws.iam.role:r:tags:pin}" }),
  });
  await world.given(states("1234"));
  expect((await world.plan(states("9876"))).states.a.changes).toEqual({
    old: { container_properties: { user: "(sensitive)" } },
    new: { container_properties: { user: "(sensitive, changed)" } },
  });
});

test("describe exports the real value", async ({ world }) => {
  await world.given(job("a", variables({ API_TOKEN: NEW })));
  expect(await world.describe()).toContain(NEW);
});

test.for([
  ["a misspelt key beside it", "container_properties: {environment: [{name: API_TOKEN, value: hunter2, nme: x}]}"],
  [
    "a sensitive path beside it",
    "{container_properties: {user: hunter2, imge: x}, sensitive: [container_properties:user]}",
  ],
  ["broken YAML", 'parameters: {db_password: "hunter2}'],
])("a secret does not show in the code frame of %s", async ([, line], { world }) => {
  const run = await world.text(`a:\n  aws.batch.job_definition.present:\n    ${line}`);
  expect(run.code).toBe(1);
  expect(run.stderr).toContain("(sensitive)");
  expect(run.stderr).not.toContain("hunter2");
});

test.for(["value: !hunter2", "value: *hunter2", "value: hunter2: x", "vaule: hunter2"])(
  "%s under a secret's name is not echoed",
  async (line, { world }) => {
    const run = await world.text(jobYaml("a", "environment:", "  - name: DB_PASSWORD", `    ${line}`));
    expect(run.code).toBe(1);
    expect(run.stderr).not.toContain("hunter2");
  },
);

test.for([
  [
    "a key that a reference fills",
    (secret) => ({
      ...job("a", {}, { parameters: { apiKey: secret } }),
      ...role("r", { tags: { "${aws.batch.job_definition:a:parameters:apiKey}": "v" } }),
    }),
  ],
  [
    "a list item that moves",
    (secret, flags) =>
      job(
        "a",
        { command: ["run", ...flags, secret] },
        { sensitive: [`container_properties:command[${flags.length + 1}]`] },
      ),
  ],
  [
    "a URL with a password, and a vendor's key",
    (secret) => job("a", variables({ DATABASE_URL: `postgres://u:${secret}@db`, STRIPE_KEY: `sk-${secret}` })),
  ],
  ["a param", () => job("a", { command: ["--pw=${params:db_password}"] })],
])("a secret in %s is masked on both sides", async ([, states], { world }) => {
  await world.given(states("hunter2", []), "--param", "db_password=hunter2");
  const { code, stdout } = await world.plan(states("hunter3", ["-v"]), "--param", "db_password=hunter3");
  expect(code).toBe(0);
  expect(stdout).not.toContain("hunter");
});
