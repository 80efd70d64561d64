import { expect } from "vitest";
import { job, jobYaml, role } from "../support/samples.ts";
import { absent, test } from "../support/world.ts";

const requirements = "[{type: VCPU, value: 1}, {type: MEMORY, value: 512}]";

test.for([
  [
    "Idem's list of maps",
    `a:\n  aws.batch.job_definition.present:\n  - name: a\n  - container_properties: {image: busybox, resource_requirements: ${requirements}}\n`,
  ],
  [
    "Salt's bare function",
    `a:\n  aws.batch.job_definition:\n  - present\n  - container_properties: {image: busybox, resource_requirements: ${requirements}}\n`,
  ],
  [
    "AWS's own spelling",
    `x:\n  aws.batch.job_definition.present: {jobDefinitionName: a, containerProperties: {image: busybox, resourceRequirements: ${requirements}}}\n`,
  ],
  ["JSON", JSON.stringify(job("a"), undefined, "\t")],
  ["lower-case enumerations", jobYaml("a").replace("VCPU", "vcpu")],
  ["null for omitted", jobYaml("a", "user: null", "command:")],
  ["read-only fields", `${jobYaml("a")}    revision: 7\n    arn: anything\n    status: INACTIVE\n`],
])("%s means the same as the plain form", async ([, text], { world }) => {
  await world.given(job("a"));
  await world.expectSettled(text);
});

test("text stays as typed wherever AWS wants a string", async ({ world }) => {
  const typed = [
    "1.30",
    "012345678901",
    "012345670123",
    "yes",
    "true",
    "2012-10-17",
    "1e3",
    "0x10",
    "${HOME}",
    "${aws:username}",
  ];
  const run = await world.given(
    `${jobYaml("a", "command:", ...typed.map((text) => `  - ${text}`))}    tags: {1.10: 1.10}\n`,
  );
  expect(run.sent("RegisterJobDefinition")).toMatchObject([
    { containerProperties: { command: typed }, tags: { "1.10": "1.10" } },
  ]);
  await world.expectSettled(await world.describe());
});

test("users' own keys are never respelled", async ({ world }) => {
  const keys = { camelCase: "1", snake_case: "2", constructor: "3" };
  const run = await world.given(job("a", {}, { parameters: keys, tags: keys }));
  expect(run.states.a.new_state).toMatchObject({ parameters: keys, tags: keys });
});

test("files, folders, globs and standard input add up, and a file named twice counts once", async ({ world }) => {
  await world.write(role("a"), "one.yaml");
  await world.write(JSON.stringify(role("b")), "dir/deep/two.json");
  await world.write("not a state file", "dir/README.md");
  await world.write(role("c"), "other dir/three.yml");
  const stdin = JSON.stringify(role("d"));
  const run = await world.run("validate", "one.yaml", "./one.yaml", "dir", "other*/*.yml", "-", { stdin });
  expect(run).toMatchObject({ code: 0, stdout: "Valid: 4 states.\n", calls: [] });
});

test("resource_id wins over name, with a warning", async ({ world }) => {
  const run = await world.given(role("a", { name: "label", resource_id: "real" }));
  expect(run.sent("CreateRole")).toMatchObject([{ RoleName: "real" }]);
  expect(run.stderr).toContain('resource_id "real" wins over name');
});

test("a resource_id from another account or region never stands for its namesake here", async ({ world }) => {
  await world.given(job("a"));
  for (const place of ["us-east-1:999999999999", "eu-west-1:123456789012"]) {
    const run = await world.apply(
      absent("aws.batch.job_definition", "a", { resource_id: `arn:aws:batch:${place}:job-definition/a` }),
    );
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said()).toContain("but this state runs in 123456789012 us-east-1");
  }
});

test("a revision's ARN finds its definition, but cannot narrow a deletion", async ({ world }) => {
  const resource_id = (await world.given(job("a"))).states.a.new_state.arn;
  await world.expectSettled(job("label", {}, { resource_id }));
  for (const args of [{ resource_id }, { revision: 1 }]) {
    const run = await world.apply(absent("aws.batch.job_definition", "a", args));
    expect(run).toMatchObject({ code: 1, calls: [] });
    expect(run.stderr).toContain("absent deregisters every revision");
  }
});

test("a policy pasted from an SDK's reply is read through its URL encoding", async ({ world }) => {
  await world.given(role("r"));
  const { AssumeRolePolicyDocument } = (await world.iam.getRole({ RoleName: "r" })).Role;
  await world.expectSettled(role("r", { assume_role_policy_document: AssumeRolePolicyDocument }));
});
