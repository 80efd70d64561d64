import { describe, expect } from "vitest";
import { parse } from "yaml";
import { ASSOCIATION, accessPolicy, BATCH_ROLE, deny } from "../support/access.ts";
import { ACCESS_ENTRY, ENVIRONMENT, environment, onEks } from "../support/environments.ts";
import { clusterStack } from "../support/stacks.ts";
import { absent, present, test } from "../support/world.ts";

const cluster = (mode) => clusterStack("main", mode, { force: true });
const eks = (id, namespace, desiredState) => environment(id, onEks(desiredState, { namespace }));
const identity = {
  cluster_name: "main",
  principal_arn: BATCH_ROLE,
  policy_arn: accessPolicy("AWSBatchNamespacePolicy"),
};
const covering = (...namespaces) =>
  present(ASSOCIATION, "grant", { ...identity, access_scope: { type: "namespace", namespaces } });

/** The YAML that follows the first line of a state's advice. */
const printedState = (run, id) => run.states[id].comment.find((text) => text.includes("\n")).replace(/.*\n/, "");
const namespacesIn = (yaml) => Object.values(parse(yaml))[0][`${ASSOCIATION}.present`].access_scope.namespaces;

describe("a namespace that Batch's entry cannot reach", () => {
  test.for(["ENABLED", undefined])(
    "is pointed out for an unchanged environment that says %s, with the state that mends it",
    async (desiredState, { world }) => {
      const states = eks("jobs", "team-a", desiredState);
      await world.given({ ...cluster("API"), ...states });
      const run = await world.expectSettled(states);
      expect(run.stderr).toMatch(/`jobs` \(namespace team-a\) will stay RUNNABLE.*Add this state/);

      expect((await world.given(printedState(run, "jobs"))).wrote).toEqual(["AssociateAccessPolicy"]);
      expect((await world.expectSettled(states)).stderr).not.toContain("warning");
    },
  );

  test("is added to those that are covered already, and to other environments' own", async ({ world }) => {
    await world.given({ ...cluster("API"), ...eks("other", "2024"), ...covering("dev-*") });
    const plan = await world.plan(eks("jobs", "team-a"));
    expect(namespacesIn(printedState(plan, "jobs"))).toEqual(["2024", "dev-*", "team-a"]);
  });

  test("is mended by replacing a state that the files have", async ({ world }) => {
    const plan = await world.plan({ ...cluster("API"), ...eks("jobs", "team-a"), ...covering("team-b") });
    expect(plan.said("jobs")).toContain("in place of the state for AWSBatchNamespacePolicy");
    expect(namespacesIn(printedState(plan, "jobs"))).toEqual(["team-a", "team-b"]);
  });

  test("stops an activation with the state that lets it through", async ({ world }) => {
    await world.given({ ...cluster(), ...eks("jobs", "team-a") });
    const enabled = eks("jobs", "team-a", "ENABLED");
    const refused = await world.apply(enabled);
    expect(refused).toMatchObject({ code: 1, writes: [] });
    const run = await world.given({ ...enabled, ...parse(printedState(refused, "jobs")) });
    expect(run.stderr).not.toContain("warning");
  });

  test("is pointed out once where the entry has a state of its own", async ({ world }) => {
    const own = present(ACCESS_ENTRY, "entry", { compute_environment: "jobs", desired_state: "ENABLED" });
    const states = { ...cluster("API"), ...eks("jobs", "team-a"), ...own };
    await world.given(states);
    expect((await world.plan(states)).stderr.match(/RUNNABLE/g)).toHaveLength(1);
  });

  test("is pointed out by the state that takes it from an undeclared environment", async ({ world }) => {
    await world.given({ ...cluster("API"), ...eks("jobs", "team-a"), ...covering("team-a") });
    for (const states of [covering("team-b"), absent(ASSOCIATION, "grant", identity)]) {
      expect((await world.plan(states)).said("grant")).toContain("`jobs` (namespace team-a) will stay RUNNABLE");
    }
  });

  test("does not matter while the entry is inactive", async ({ world }) => {
    const states = { ...cluster(), ...eks("jobs", "team-a") };
    await world.given(states);
    expect((await world.expectSettled(states)).stderr).not.toContain("warning");
  });

  test.for(["ListAssociatedAccessPolicies", "DescribeCluster"])(
    "is not looked for without %s",
    async (read, { world }) => {
      await world.given({ ...cluster("API"), ...eks("jobs", "team-a", "ENABLED") });
      deny(world, read);
      for (const desiredState of ["ENABLED", undefined]) {
        expect((await world.expectSettled(eks("jobs", "team-a", desiredState))).stderr).not.toContain("warning");
      }
    },
  );
});

describe("a policy on Batch's entry", () => {
  test("stops at the gate when the environments will not make the entry", async ({ world }) => {
    const run = await world.apply({ ...cluster(), ...eks("a", "a", "ENABLED"), ...eks("b", "b"), ...covering("a") });
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said("grant")).toContain("ENABLED on every compute environment");
  });

  test("is removed before the environment", async ({ world }) => {
    await world.given({ ...cluster(), ...eks("jobs", "a", "ENABLED"), ...covering("a") });
    const run = await world.given({ ...absent(ENVIRONMENT, "jobs"), ...absent(ASSOCIATION, "grant", identity) });
    expect(run.wrote).toEqual(["DisassociateAccessPolicy", "UpdateComputeEnvironment", "DeleteComputeEnvironment"]);
  });

  test("draws a warning when the run deletes the entry under it", async ({ world }) => {
    await world.given({ ...cluster(), ...eks("jobs", "a", "ENABLED"), ...covering("a") });
    const plan = await world.plan({ ...eks("jobs", "a", "DISABLED"), ...covering("a") });
    expect(plan.said("grant")).toContain("Declare it absent");
  });

  test("is not exported once no environment could make the entry again", async ({ world }) => {
    await world.given({ ...cluster(), ...eks("jobs", "a", "ENABLED"), ...covering("a") });
    await world.given(absent(ENVIRONMENT, "jobs"));
    expect(await world.describe(ASSOCIATION)).not.toContain("AWSBatchNamespacePolicy");
  });
});

test("a DISABLED from before the cluster moved to API is not exported", async ({ world, elsewhere }) => {
  await world.given({ ...cluster(), ...eks("jobs", "a", "DISABLED") });
  expect(await world.describe(ENVIRONMENT)).toContain("DISABLED");
  await world.given(cluster("API"));
  expect(await world.describe(ACCESS_ENTRY)).toBe("{}\n");

  const exported = await world.describe();
  expect(exported).not.toContain("access_entry:");
  await world.expectSettled(exported);
  await elsewhere.given(exported);
  expect(await elsewhere.describe()).toBe(exported);
});
