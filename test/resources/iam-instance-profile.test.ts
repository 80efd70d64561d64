import { describe, expect } from "vitest";
import { DENIED, fargateEnvironment, inject, role } from "../support/samples.ts";
import { ACCOUNT, absent, present, test } from "../support/world.ts";

const profile = (roles, args = {}) => present("aws.iam.instance_profile", "hosts", { roles, ...args });
const stack = { ...role("nodes"), ...profile(["nodes"]) };

describe("an instance profile", () => {
  test("takes its role as a name, a reference or Idem's export", async ({ world }) => {
    await world.given({ ...profile(["${aws.iam.role:nodes:name}"]), ...role("nodes") });
    const exported = { RoleName: "nodes", RoleId: "AROA1", Path: "/", AssumeRolePolicyDocument: { Statement: [] } };
    for (const item of ["NODES", { role_name: "nodes" }, exported]) {
      await world.expectSettled(profile([item], { resource_id: "hosts", id: "AIPA1" }));
    }
  });

  test("has its ARN in the plan", async ({ world }) => {
    const run = await world.plan({
      ...profile([], { path: "/a/" }),
      ...role("x", { description: "${aws.iam.instance_profile:hosts:arn}" }),
    });
    expect(run.states.x.changes.new.description).toBe(`arn:aws:iam::${ACCOUNT}:instance-profile/a/hosts`);
  });

  test.for([
    [["a", "b"], "at most 1 item"],
    [[`arn:aws:iam::${ACCOUNT}:role/a`], "not an ARN"],
    [["ghost"], "no role 'ghost'"],
  ])("keeps its role when given %j", async ([roles, message], { world }) => {
    await world.given(stack);
    const run = await world.apply(profile(roles));
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said() + run.stderr).toContain(message);
  });

  test("gets its role from the next run, if the first stopped short of that", async ({ world }) => {
    inject(world, "AddRoleToInstanceProfile", DENIED, 1);
    expect((await world.apply(stack)).code).toBe(1);
    expect((await world.given(stack)).wrote).toEqual(["AddRoleToInstanceProfile"]);
  });

  test.for([
    ["declared", {}, stack],
    ["already there", stack, {}],
  ])(
    "that is %s holds its users back until the role's policies are in place",
    async ([, before, declared], { world }) => {
      await world.given({ ...role("nodes"), ...before });
      inject(world, "AttachRolePolicy", DENIED);
      const run = await world.apply({
        ...fargateEnvironment("pool", { type: "EC2", min_vcpus: 0, instance_types: ["c5"], instance_role: "hosts" }),
        ...declared,
        ...present("aws.iam.role_policy_attachment", "ecs", {
          role_name: "nodes",
          policy_arn: "arn:aws:iam::aws:policy/ReadOnlyAccess",
        }),
      });
      expect(run.actions.pool).toBe("skip");
      expect(run.said("pool")).toContain("waits for");
    },
  );
});

describe("removing a role that is in a profile", () => {
  const removals = {
    outright: (args) => absent("aws.iam.role", "nodes", args),
    "to replace it": (args) =>
      role("nodes", { path: "/new/", recreate_on_update: { create_before_destroy: false }, ...args }),
  };
  const releases = {
    deleted: absent("aws.iam.instance_profile", "hosts"),
    "pointed elsewhere": { ...profile(["spare"]), ...role("spare") },
    emptied: profile([]),
  };

  for (const [how, removal] of Object.entries(removals)) {
    test.for(Object.entries(releases))(`${how} waits until the profile is %s`, async ([, release], { world }) => {
      await world.given(stack);
      const run = await world.given({ ...removal(), ...release });
      expect(run.writes.filter((call) => call.error)).toEqual([]);
      expect(run.wrote).toContain("DeleteRole");
    });

    test(`${how} is refused, even when forced, while the run declares it there`, async ({ world }) => {
      await world.given(stack);
      const run = await world.apply({ ...stack, ...removal({ force: true }) });
      expect(run).toMatchObject({ code: 1, writes: [] });
      expect(run.said("nodes")).toMatch(/declares present.*'hosts'/);
    });
  }
});
