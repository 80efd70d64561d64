import { expect } from "vitest";
import { stringify } from "yaml";
import { job, role } from "../support/samples.ts";
import { test } from "../support/world.ts";

const TEXT = "Größe 日本語 🚀\nsecond line\n";
const first = stringify(job("a", { command: [TEXT] }));
const second = stringify(job("b"));
const CLEAN = first + second;
const MERGED = `x-base: &base
  image: other
  resource_requirements: [{type: VCPU, value: 1}, {type: MEMORY, value: 512}]
a: {aws.batch.job_definition.present: {container_properties: {<<: *base, image: &image busybox, command: [${JSON.stringify(TEXT)}]} } }
b: {aws.batch.job_definition.present: {container_properties: {image: *image, <<: [*base]} } }
`;

test.for([
  ["a byte-order mark", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR alone", `# jobs\n${CLEAN}`.replaceAll("\n", "\r")],
  ["no last line break", CLEAN.trimEnd()],
  ["several documents", `---\n${first}...\n---\n# nothing\n---\n${second}---\n`],
  ["anchors and merges", MERGED],
  ["META", `META: {name: jobs}\n${first}${second}  META: {name: the second}\n`],
])("a file with %s means the same as the clean one", async ([, text], { world }) => {
  await world.given(CLEAN);
  const template = text.replace("busybox", "{{ 'busybox' }}");
  for (const name of [await world.write(text, "my states/a b.yaml"), await world.write(template, "été (1).sls")]) {
    const run = await world.run("apply", name, "--detailed-exitcode", "--output", "json");
    expect(run, run.stderr).toMatchObject({ code: 0, writes: [] });
    expect(Object.keys(JSON.parse(run.stdout))).toHaveLength(2);
  }
});

test.for(["", "# only a comment\n", "\uFEFF\r\n", "---\n", "{}"])(
  "%j holds no state, and is valid",
  async (text, { world }) => {
    const run = await world.run("validate", await world.write(text), await world.write(text, "a.sls"));
    expect(run).toMatchObject({ code: 0, stdout: "Valid: 0 states.\n", stderr: "" });
  },
);

test("a file that is not UTF-8, and a glob or folder without a match, are named", async ({ world }) => {
  await world.write(Buffer.from("# Größe\n", "latin1"), "latin.yaml");
  await world.write(Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), "wide.yaml");
  await world.write("", "notes/a.txt");
  const { code, stderr } = await world.run("validate", "*.yaml", "*.yml", "notes");
  expect(code).toBe(1);
  expect(stderr).toContain("latin.yaml: it is not UTF-8");
  expect(stderr).toContain("wide.yaml: it is not UTF-8");
  expect(stderr).toContain("No file matches *.yml");
  expect(stderr).toContain("The folder notes holds no");
});

test("include takes dotted names and paths, and a file that is reached twice counts once", async ({ world }) => {
  const files = {
    "stack/main.sls": ["iam", "jobs.nightly", "../shared.yaml"],
    "stack/iam/init.sls": [".roles"],
    "stack/iam/roles.sls": ["base"],
    "stack/jobs/nightly.sls": ["..base", "iam.roles", "extra.yaml"],
    "stack/jobs/extra.yaml": [],
    "stack/base.sls": null,
    "shared.yaml": [],
  };
  for (const [name, include] of Object.entries(files)) {
    await world.write({ include, ...role(name.replaceAll("/", "-")) }, name);
  }
  for (const paths of [["stack/main.sls"], ["stack"], ["stack/main.sls", "shared.yaml"]]) {
    expect(await world.run("validate", ...paths)).toMatchObject({ stderr: "", stdout: "Valid: 7 states.\n" });
  }
});

test("an include that is missing, malformed or in a cycle is shown where it stands", async ({ world }) => {
  await world.write("include: [b, no.where, {c: d}]\n", "a.sls");
  await world.write("include:\n  - a\n", "b.sls");
  const { code, stderr } = await world.run("validate", "a.sls");
  expect(code).toBe(1);
  expect(stderr).toContain("a.sls:1:14: error: Cannot include no.where: there is no no/where.sls or no/where/init.sls");
  expect(stderr).toContain("a.sls:1:24: error: include lists names or paths");
  expect(stderr).toContain("b.sls:2:5: error: These files include each other in a cycle: a.sls -> b.sls -> a.sls");
});
