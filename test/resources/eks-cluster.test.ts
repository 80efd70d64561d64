import { describe, expect } from "vitest";
import { site } from "../lifecycle/suite.ts";
import { clusterStack, roleFor } from "../support/stacks.ts";
import { absent, present, test } from "../support/world.ts";

const main = (args) => present("aws.eks.cluster", "main", args);
const mode = (authentication_mode, args = {}) => main({ access_config: { authentication_mode }, ...args });

async function expectRefusal(world, states, message) {
  for (const run of [await world.plan(states), await world.apply(states)]) {
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said() + run.stderr).toMatch(message);
  }
}

describe("creating a cluster", () => {
  test("follows its role's policies, and waits until EKS sees the role", async ({ world }) => {
    const faults = [{ status: 400, code: "InvalidParameterException", message: "Error in role params" }];
    world.sandbox.intercept((call) => (call.operation === "CreateCluster" ? faults.pop() : undefined));
    world.sandbox.settings.iamLagMs = 300;
    const run = await world.given(clusterStack("main"));
    expect(run.wrote).toEqual(["CreateRole", "AttachRolePolicy", "CreateCluster"]);
    expect(run.sent("CreateCluster").length).toBeGreaterThan(1);
  });

  test("fails at once on any other bad parameter", async ({ world }) => {
    const fault = { status: 400, code: "InvalidParameterException", message: "The subnet ID 'x' does not exist" };
    world.sandbox.intercept((call) => (call.operation === "CreateCluster" ? fault : undefined));
    const run = await world.apply(clusterStack("main"));
    expect(run.said("main")).toContain(fault.message);
    expect(run.sent("CreateCluster")).toHaveLength(1);
  });

  test("sends an unquoted version 1.30 as typed", async ({ world }) => {
    const file = JSON.stringify(clusterStack("main", "API", { version: "VERSION" })).replace('"VERSION"', "1.30");
    expect((await world.given(file)).sent("CreateCluster")[0].version).toBe("1.30");
    expect(await world.describe("aws.eks.cluster")).toMatch(/version: ["']1\.30["']/);
  });

  const mistakes = {
    "at least two subnets": { resources_vpc_config: { subnet_ids: [site.subnets[0]] } },
    "while the public endpoint is off": {
      resources_vpc_config: { subnet_ids: site.subnets, endpoint_public_access: false, endpoint_private_access: false },
    },
    "between /12 and /24": { kubernetes_network_config: { service_ipv4_cidr: "10.0.0.0/8" } },
    "only its creator": { access_config: { bootstrap_cluster_creator_admin_permissions: false } },
  };
  for (const [message, args] of Object.entries(mistakes)) {
    test(`is refused before any write: ${message}`, ({ world }) =>
      expectRefusal(world, clusterStack("main", "API", args), message));
  }
});

describe("a live cluster", () => {
  test("equals its defaults written out, and its sets in any order", async ({ world }) => {
    const logs = (...cluster_logging) => ({ logging: { cluster_logging } });
    await world.given(clusterStack("main", "CONFIG_MAP", logs({ types: ["api", "audit"], enabled: true })));
    await world.expectSettled(
      main({
        resourcesVpcConfig: {
          subnetIds: site.subnets.toReversed(),
          securityGroupIds: [],
          endpointPublicAccess: true,
          endpointPrivateAccess: false,
          publicAccessCidrs: ["0.0.0.0/0"],
        },
        ...logs(
          { types: ["scheduler"], enabled: false },
          { types: ["audit"], enabled: true },
          { types: ["api"], enabled: true },
        ),
        kubernetes_network_config: { ip_family: "ipv4" },
        zonal_shift_config: { enabled: false },
        deletion_protection: false,
        bootstrap_self_managed_addons: false,
        status: "ACTIVE",
        oidc: { issuer: "https://example.com" },
      }),
    );
  });

  const unsupported = {
    version: { version: "1.34" },
    "resources_vpc_config.endpoint_private_access": { resources_vpc_config: { endpoint_private_access: true } },
    "logging.cluster_logging": { logging: { cluster_logging: [{ types: ["api"], enabled: true }] } },
    deletion_protection: { deletion_protection: true },
  };
  for (const [path, args] of Object.entries(unsupported)) {
    test(`stops the run for a change to ${path}, with or without consent to replace`, async ({ world }) => {
      await world.given(clusterStack("main", "API", { version: "1.33" }));
      const states = main({ ...args, tags: { team: "data" }, recreate_on_update: true, force: true });
      await expectRefusal(world, states, new RegExp(`${path}.*cannot update this`));
      await world.expectSettled(main({ ...args, ignore_changes: Object.keys(args) }));
    });
  }

  test("is not replaced without consent", async ({ world }) => {
    await world.given(clusterStack("main"));
    const run = await world.apply(main({ kubernetes_network_config: { ip_family: "ipv6" } }));
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said("main")).toContain("ip_family");
  });
});

describe("the authentication mode", () => {
  test("changes in place whatever the bootstrap flag says, and nothing else is sent", async ({ world }) => {
    await world.given(clusterStack("main", "CONFIG_MAP"));
    const access_config = {
      authentication_mode: "API_AND_CONFIG_MAP",
      bootstrap_cluster_creator_admin_permissions: true,
    };
    const run = await world.given(main({ access_config }));
    expect(run.writes.map((call) => call.input)).toEqual([
      {
        name: "main",
        accessConfig: { authenticationMode: "API_AND_CONFIG_MAP" },
        clientRequestToken: expect.any(String),
      },
    ]);
  });

  test("takes each step only after the last has finished", async ({ world }) => {
    await world.given(clusterStack("main", "CONFIG_MAP"));
    world.sandbox.settings.transitionMs = 100;
    const run = await world.given(mode("API", { force: true }));
    expect(run.sent("UpdateClusterConfig").map((input) => input.accessConfig.authenticationMode)).toEqual([
      "API_AND_CONFIG_MAP",
      "API",
    ]);
    expect(run.said("main")).toContain("cannot be undone");
  });

  test("reaches API only when forced", async ({ world }) => {
    await world.given(clusterStack("main"));
    await expectRefusal(world, mode("API"), /aws-auth.*force: true/);
  });

  test("never moves back", async ({ world }) => {
    await world.given(clusterStack("main", "API"));
    await expectRefusal(world, mode("API_AND_CONFIG_MAP", { force: true }), "only moves a cluster forward");
  });

  test("fails with the update's reason, although the cluster is ACTIVE again", async ({ world }) => {
    await world.given(clusterStack("main", "CONFIG_MAP"));
    world.sandbox.backstage.failNext("cluster", "main", "Failed", "the control plane is unwell");
    const run = await world.apply(mode("API", { force: true }));
    expect(run).toMatchObject({ code: 1, wrote: ["UpdateClusterConfig"] });
    expect(run.said("main")).toMatch(/Failed.*the control plane is unwell/);
  });
});

describe("deleting a cluster", () => {
  const profile = (id) =>
    present("aws.eks.fargate_profile", id, {
      cluster_name: "main",
      pod_execution_role_arn: "${aws.iam.role:pods:arn}",
      selectors: [{ namespace: id }],
    });
  const withoutProfile = (id) => absent("aws.eks.fargate_profile", id, { cluster_name: "main" });
  const stack = {
    ...clusterStack("main"),
    ...roleFor("pods", "eks-fargate-pods.amazonaws.com"),
    ...profile("web"),
    ...profile("jobs"),
  };
  const removal = absent("aws.eks.cluster", "main");

  test("stops at the gate and names the profiles that would stay", async ({ world }) => {
    await world.given(stack);
    await expectRefusal(world, { ...removal, ...withoutProfile("web") }, "Fargate profiles: jobs.");
  });

  test("comes after its profiles and before its role", async ({ world }) => {
    await world.given(stack);
    const run = await world.given({
      ...absent("aws.iam.role", "main-role", { force: true }),
      ...removal,
      ...withoutProfile("web"),
      ...withoutProfile("jobs"),
    });
    expect(run.wrote).toEqual([
      "DeleteFargateProfile",
      "DeleteFargateProfile",
      "DeleteCluster",
      "DetachRolePolicy",
      "DeleteRole",
    ]);
  });

  test("to replace it comes after its profiles too, and warns of what is lost", async ({ world }) => {
    await world.given(stack);
    const run = await world.given({
      ...main({
        kubernetes_network_config: { service_ipv4_cidr: "10.8.0.0/16" },
        recreate_on_update: { create_before_destroy: false },
      }),
      ...withoutProfile("web"),
      ...withoutProfile("jobs"),
    });
    expect(run.writes.map((call) => call.operation)).toEqual([
      "DeleteFargateProfile",
      "DeleteFargateProfile",
      "DeleteCluster",
      "CreateCluster",
    ]);
    expect(run.said("main")).toContain("starts empty");
  });

  test("stops at the gate while deletion protection is on", async ({ world }) => {
    await world.given(clusterStack("main", "API", { deletion_protection: true }));
    await expectRefusal(world, absent("aws.eks.cluster", "main", { force: true }), "deletion protection");
  });
});
