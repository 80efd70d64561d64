import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { reconcile } from "../support/binary.ts";
import { role } from "../support/samples.ts";
import { ACCOUNT, test } from "../support/world.ts";

const PAGE = readFileSync(new URL("../../docs/from-idem.md", import.meta.url), "utf8");
const block = (language) => PAGE.split(`\`\`\`${language}\n`)[1].split("```")[0];

const CLUSTER = `META:
  name: A cluster and its profiles
include:
  - roles
{% set cluster = params.get('cluster_name', 'main') %}
{% set network = params.get('network', {}) %}

Create cluster {{ cluster }}:
  META:
    name: The control plane
  aws.eks.cluster.present:
    - name: {{ cluster }}
    - role_arn: \${aws.iam.role:Role of {{ params.teams[0] }}:arn}
    - version: {{ params.get('version') }}
    - resources_vpc_config:
        subnetIds: {{ network.get('subnets', ['subnet-0a1b2c3d', 'subnet-1a2b3c4d']) }}
    - tags: [{"Key": "Name", "Value": "{{ cluster }}"}]

{% for team in params.teams %}
Profile of {{ team }}:
  aws.eks.fargate_profile.present:
    - name: {{ team }}
    - cluster_name: \${aws.eks.cluster:Create cluster {{ cluster }}:name}
    - pod_execution_role_arn: "\${aws.iam.role:Role of {{ team }}:arn}"
    - selectors: [{% for stage in ['a', 'b'] %}{"namespace": "{{ team }}-{{ stage }}"}{% if not loop.last %},{% endif %}{% endfor %}]
    - require:
        - aws.iam.role: Role of *
{% endfor %}
`;

test("an Idem stack applies, and reruns unchanged", async ({ world }) => {
  await world.write(CLUSTER, "stack/init.sls");
  await world.write(block("jinja").replace("['ec2', 'ecs-tasks']", "['eks', 'eks-fargate-pods']"), "stack/roles.sls");
  const command = ["state", "stack/init.sls", "--params", await world.write(block("yaml"), "params.sls")];

  const run = await world.run(...command);
  expect(run.code, run.stdout + run.stderr).toBe(0);
  expect(run.sent("CreateCluster")).toMatchObject([
    { name: "main", roleArn: `arn:aws:iam::${ACCOUNT}:role/prod-web`, tags: { Name: "main" } },
  ]);
  const { fargateProfile } = await world.eks.describeFargateProfile({
    clusterName: "main",
    fargateProfileName: "data",
  });
  expect(fargateProfile.selectors.map(({ namespace }) => namespace).sort()).toEqual(["data-a", "data-b"]);
  expect(await world.run(...command, "--detailed-exitcode")).toMatchObject({ code: 0, writes: [] });
});

test("the commands of the page for Idem's users run", async ({ world }) => {
  await world.write(block("jinja"), "roles.sls");
  await world.write(block("yaml"), "prod.yaml");
  const runs = [];
  for (const line of block("sh").trim().split("\n")) runs.push(await world.run(...line.split(" ").slice(1)));
  expect(runs.map(({ code, wrote }) => [code, wrote.length])).toEqual([
    [0, 0],
    [0, 0],
    [0, 2],
    [0, 0],
  ]);
  expect(runs[3].stdout).toContain("prod-data");
});

test("the built program finds the template engine from any folder", async ({ world }) => {
  const run = await reconcile(["validate", await world.write(block("jinja"), "roles.sls")], { cwd: world.folder });
  expect(run).toEqual({ code: 0, stdout: "Valid: 1 state.\n", stderr: "" });
});

test("tags are the same as a map, Key and Value pairs, or one-key maps", async ({ world }) => {
  await world.given(role("a", { tags: { x: "1", y: "2" } }));
  await world.expectSettled(
    role("a", {
      tags: [
        { Key: "y", Value: 2 },
        { Key: "x", Value: 1 },
      ],
    }),
  );
  await world.expectSettled(role("a", { tags: [{ x: 1 }, { y: 2 }] }));
});

test.for([
  ["extend", "extend:\n  a: {aws.iam.role.present: []}\n"],
  ["#!", "#!require:a\n"],
  ["hub.*", "{% set x = hub.idem.arg_bind.resolve('x') %}"],
  ["sls.run", "a:\n  sls.run:\n    - sls_sources: [b]\n"],
  ["data.write", "a:\n  data.write:\n    - file_name: b\n"],
  ...["onchanges", "onfail", "arg_bind", "name_prefix"].map((key) => [
    key,
    `a:\n  aws.iam.role.present:\n    - ${key}: b\n`,
  ]),
])("%s is refused by name", async ([name, text], { world }) => {
  const run = await world.run("apply", await world.write(text, "a.sls"));
  expect(run).toMatchObject({ code: 1, calls: [] });
  expect(run.stderr.match(/error: .*? supported/g)).toEqual([`error: Idem's ${name} is not supported`]);
});
