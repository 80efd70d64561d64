import { describe, expect } from "vitest";
import { deny, POD_IDENTITY, podRole, READ_ONLY, roleArn, WORKLOAD_IDENTITY } from "../support/access.ts";
import { clusterStack, roleFor } from "../support/stacks.ts";
import { absent, present, test } from "../support/world.ts";

const identity = { cluster_name: "main", namespace: "web", service_account: "api" };
const base = { ...clusterStack("main"), ...podRole("app") };
const association = (args) => present(POD_IDENTITY, "api", { ...identity, role_arn: roleArn("app"), ...args });

describe("a pod identity association", () => {
  test("waits for EKS to see a role made a moment ago", async ({ world }) => {
    let refusals = 2;
    world.sandbox.intercept((call) =>
      call.operation === "CreatePodIdentityAssociation" && refusals-- > 0
        ? { status: 400, code: "InvalidParameterException", message: "Role provided in the request does not exist." }
        : undefined,
    );
    const run = await world.given({
      ...association({ timeout: { create: { delay: 0.01, max_attempts: 9 } } }),
      ...base,
    });
    expect(run.sent("CreatePodIdentityAssociation")).toHaveLength(3);
  });

  test("comes back with what its file does not manage when its cluster is replaced, as access entries do", async ({
    world,
  }) => {
    const principal = { cluster_name: "main", principal_arn: roleArn("app") };
    const access = {
      ...present("aws.eks.access_entry", "entry", principal),
      ...present("aws.eks.access_policy_association", "view", {
        ...principal,
        policy_arn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy",
        access_scope: { type: "cluster" },
      }),
    };
    await world.given({ ...base, ...access, ...association({ tags: { owner: "ops" } }) });
    const network = { kubernetes_network_config: { service_ipv4_cidr: "10.8.0.0/16" }, recreate_on_update: true };
    const states = { ...base, ...clusterStack("main", undefined, network), ...access, ...association() };
    const run = await world.given(states);
    expect(run.actions).toMatchObject({ main: "replace", entry: "create", view: "create", api: "create" });
    expect(run.states.api.new_state.tags).toEqual({ owner: "ops" });
    await world.expectSettled(states);
  });

  test("compares its policy by meaning", async ({ world }) => {
    await world.given({ ...base, ...association({ policy: READ_ONLY, disable_session_tags: true }) });
    const Statement = { Resource: ["*"], Action: ["s3:GetObject"], Effect: "Allow" };
    await world.expectSettled(association({ policy: JSON.stringify({ Statement, Version: "2012-10-17" }) }));
  });

  test("is told from others in its namespace", async ({ world }) => {
    const other = present(POD_IDENTITY, "other", { ...identity, service_account: "api-2", role_arn: roleArn("app") });
    await world.given({ ...base, ...association(), ...other });
    await world.given(absent(POD_IDENTITY, "api", identity));
    await world.expectSettled(other);
  });

  test("sends both workload identity ARNs when one changes, and neither to switch it off", async ({ world }) => {
    await world.given({ ...base, ...association({ workload_identity_config: WORKLOAD_IDENTITY }) });
    const sent = async (workload_identity_config) =>
      (await world.given(association({ workload_identity_config }))).sent("UpdatePodIdentityAssociation")[0]
        .workloadIdentityConfig;
    const templateArn = `${WORKLOAD_IDENTITY.template_arn}-2`;
    const providerArn = WORKLOAD_IDENTITY.provider_arn;
    expect(await sent({ template_arn: templateArn })).toEqual({ enabled: true, templateArn, providerArn });
    expect(await sent({ enabled: false })).toEqual({ enabled: false });
    expect(await sent({})).toEqual({ enabled: false, templateArn: "", providerArn: "" });
  });

  test.for([
    ["a policy with session tags", { policy: READ_ONLY }, "disable_session_tags must be true"],
    ["workload identity without its ARNs", { workload_identity_config: { enabled: true } }, "must have template_arn"],
    [
      "workload identity with a target role",
      { workload_identity_config: WORKLOAD_IDENTITY, target_role_arn: roleArn("app") },
      "while workload identity is enabled",
    ],
    ["a missing cluster", { cluster_name: "other" }, "no cluster 'other'"],
    ["a wildcard namespace", { namespace: "web-*" }, "lower-case letters"],
  ])("stops before any write for %s", async ([, args, message], { world }) => {
    const run = await world.apply({ ...base, ...association(args) });
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said() + run.stderr).toContain(message);
  });

  test("that an add-on owns is neither exported nor changed", async ({ world }) => {
    await world.given(base);
    await world.eks.createAddon({
      clusterName: "main",
      addonName: "vpc-cni",
      resolveConflicts: "OVERWRITE",
      podIdentityAssociations: [{ serviceAccount: "aws-node", roleArn: roleArn("app") }],
    });
    expect(await world.describe(POD_IDENTITY)).toBe("{}\n");
    const owned = { cluster_name: "main", namespace: "kube-system", service_account: "aws-node" };
    const run = await world.apply(absent(POD_IDENTITY, "cni", owned));
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said()).toContain("add-on 'vpc-cni' owns");
  });
});

describe("a pod identity role's trust", () => {
  const warnings = async (world, role, args) =>
    (await world.plan({ ...clusterStack("main"), ...role, ...association(args) })).said("api");

  test("must name the service", async ({ world }) => {
    expect(await warnings(world, roleFor("app", "ec2.amazonaws.com"))).toContain("not trust pods.eks.amazonaws.com");
    expect(await warnings(world, podRole("app"))).not.toContain("trust");
  });

  test("must allow session tags unless they are off", async ({ world }) => {
    const role = podRole("app", "sts:AssumeRole");
    expect(await warnings(world, role)).toContain("sts:TagSession");
    expect(await warnings(world, role, { disable_session_tags: true })).not.toContain("trust");
  });

  test("must allow sts:SetContext for workload identity", async ({ world }) => {
    const role = podRole("app", ["sts:AssumeRole", "sts:TagSession"]);
    expect(await warnings(world, role, { workload_identity_config: WORKLOAD_IDENTITY })).toContain("sts:SetContext");
  });

  test("is not judged when the role may not be read", async ({ world }) => {
    await world.given({ ...clusterStack("main"), ...roleFor("app", "ec2.amazonaws.com") });
    deny(world, "GetRole");
    const plan = await world.plan(association());
    expect(plan.code).toBe(0);
    expect(plan.said()).not.toContain("trust");
  });
});
