import { describe, expect } from "vitest";
import { environment, onEks } from "../support/environments.ts";
import { clusterStack, roleFor } from "../support/stacks.ts";
import { ACCOUNT, absent, present, test } from "../support/world.ts";

const TYPE = "aws.eks.access_policy_association";
const BATCH = `arn:aws:iam::${ACCOUNT}:role/aws-service-role/batch.amazonaws.com/AWSServiceRoleForBatch`;
const VIEWER = `arn:aws:iam::${ACCOUNT}:role/viewer`;

const identity = (principal_arn, policy = "AmazonEKSViewPolicy") => ({
  cluster_name: "main",
  principal_arn,
  policy_arn: `arn:aws:eks::aws:cluster-access-policy/${policy}`,
});
const grant = (who, access_scope = { type: "cluster" }) => present(TYPE, "grant", { ...who, access_scope });
const batchGrant = grant(identity(BATCH, "AWSBatchNamespacePolicy"), { type: "namespace", namespaces: ["batch"] });

describe("an access policy association", () => {
  test("for Batch follows the environment that makes Batch's entry", async ({ world }) => {
    const run = await world.given({ ...batchGrant, ...environment("jobs", onEks("ENABLED")), ...clusterStack("main") });
    expect(run.writes.slice(-2).map((call) => call.operation)).toEqual([
      "CreateComputeEnvironment",
      "AssociateAccessPolicy",
    ]);
  });

  test("is exported, unless Batch made it", async ({ world }) => {
    await world.given({ ...clusterStack("main"), ...environment("jobs", onEks("ENABLED")), ...batchGrant });
    world.sandbox.settings.pageSize = 1;
    const exported = await world.describe(TYPE);
    expect(exported).toContain("main-AWSServiceRoleForBatch-AWSBatchNamespacePolicy");
    expect(exported).not.toContain("AWSBatchClusterPolicy");
  });

  test("is granted to any principal that has an entry", async ({ world }) => {
    await world.given({ ...clusterStack("main"), ...roleFor("viewer", "ec2.amazonaws.com") });
    await world.eks.createAccessEntry({ clusterName: "main", principalArn: VIEWER });
    expect((await world.given(grant(identity(VIEWER)))).wrote).toEqual(["AssociateAccessPolicy"]);
  });

  for (const [who, states] of Object.entries({ "a role": grant(identity(VIEWER)), Batch: batchGrant })) {
    test(`stops at the gate when ${who} has no entry`, async ({ world }) => {
      await world.given(clusterStack("main"));
      const run = await world.apply(states);
      expect(run).toMatchObject({ code: 1, writes: [] });
      expect(run.said("grant")).toContain("has no access entry on cluster 'main'");
    });
  }

  test("counts as missing on a CONFIG_MAP cluster, where it cannot be made", async ({ world }) => {
    await world.given(clusterStack("main", "CONFIG_MAP"));
    await world.expectSettled(absent(TYPE, "grant", identity(VIEWER)));
    expect(await world.describe(TYPE)).not.toContain(TYPE);
    const run = await world.apply(grant(identity(VIEWER)));
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said("grant")).toContain("CONFIG_MAP");
  });

  test("is made in the run that takes its cluster off CONFIG_MAP", async ({ world }) => {
    await world.given(clusterStack("main", "CONFIG_MAP"));
    const run = await world.given({ ...clusterStack("main"), ...environment("jobs", onEks("ENABLED")), ...batchGrant });
    expect(run.wrote).toEqual(["UpdateClusterConfig", "CreateComputeEnvironment", "AssociateAccessPolicy"]);
  });

  const mistakes = {
    "must list namespaces": { type: "namespace" },
    "must be left out when the type is cluster": { type: "cluster", namespaces: ["batch"] },
    "must have a type": { namespaces: ["batch"] },
  };
  for (const [message, scope] of Object.entries(mistakes)) {
    test(`checks its scope: ${message}`, async ({ world }) => {
      const run = await world.run("validate", await world.write(grant(identity(VIEWER), scope)));
      expect(run.code).toBe(1);
      expect(run.stderr).toContain(message);
    });
  }
});
