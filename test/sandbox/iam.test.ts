import { expect } from "vitest";
import { createRole, refusal, test, trustPolicy } from "./clients.ts";

const RoleName = "worker";
const allow = (Resource: unknown) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "s3:GetObject", Resource }] });

test("a trust policy reads back URL-encoded and respelt", async ({ aws: { iam } }) => {
  const principals = { AWS: ["012345678901"], Service: ["ec2.amazonaws.com", "eks.amazonaws.com"] };
  await iam.createRole({ RoleName, AssumeRolePolicyDocument: trustPolicy(principals) });
  const text = (await iam.getRole({ RoleName })).Role.AssumeRolePolicyDocument;
  expect(text).toMatch(/^%7B/);
  expect(JSON.parse(decodeURIComponent(text)).Statement[0].Principal).toEqual({
    AWS: "arn:aws:iam::012345678901:root",
    Service: ["eks.amazonaws.com", "ec2.amazonaws.com"],
  });
});

test("GetRole shows the tags and boundary that ListRoles leaves out", async ({ aws }) => {
  await createRole(aws, RoleName);
  const PermissionsBoundary = "arn:aws:iam::aws:policy/PowerUserAccess";
  await aws.iam.putRolePermissionsBoundary({ RoleName, PermissionsBoundary });
  await aws.iam.tagRole({ RoleName, Tags: [{ Key: "team", Value: "" }] });
  await aws.iam.updateRole({ RoleName, Description: `<a> & "b" é` });
  expect((await aws.iam.getRole({ RoleName })).Role).toMatchObject({
    Description: `<a> & "b" é`,
    CreateDate: expect.any(Date),
    Tags: [{ Key: "team", Value: "" }],
    PermissionsBoundary: { PermissionsBoundaryArn: PermissionsBoundary },
  });
  const [listed] = (await aws.iam.listRoles({})).Roles;
  expect([listed.RoleName, listed.Tags, listed.PermissionsBoundary]).toEqual([RoleName, undefined, undefined]);
});

test("an update that omits the session duration resets it", async ({ aws }) => {
  await createRole(aws, RoleName);
  const duration = async () => (await aws.iam.getRole({ RoleName })).Role.MaxSessionDuration;
  await aws.iam.updateRole({ RoleName, MaxSessionDuration: 7200 });
  expect(await duration()).toBe(7200);
  await aws.iam.updateRole({ RoleName, Description: "x" });
  expect(await duration()).toBe(3600);
});

test("names are unique ignoring case", async ({ aws }) => {
  await createRole(aws, RoleName);
  expect(await refusal(createRole(aws, "WORKER"))).toMatch(/^EntityAlreadyExistsException/);
});

test("a role cannot be deleted while it has policies, nor a policy while it is attached", async ({ aws }) => {
  const { iam } = aws;
  await createRole(aws, RoleName);
  const PolicyArn = "arn:aws:iam::123456789012:policy/read";
  expect(await refusal(iam.attachRolePolicy({ RoleName, PolicyArn }))).toMatch(/^NoSuchEntityException/);
  await iam.createPolicy({ PolicyName: "read", PolicyDocument: allow("*") });
  await iam.attachRolePolicy({ RoleName, PolicyArn });
  await iam.putRolePolicy({ RoleName, PolicyName: "inline", PolicyDocument: allow("*") });

  expect(await refusal(iam.deletePolicy({ PolicyArn }))).toMatch(/^DeleteConflictException/);
  expect(await refusal(iam.deleteRole({ RoleName }))).toMatch(/^DeleteConflictException.*delete policies/);
  await iam.deleteRolePolicy({ RoleName, PolicyName: "inline" });
  expect(await refusal(iam.deleteRole({ RoleName }))).toMatch(/^DeleteConflictException.*detach/);
  await iam.detachRolePolicy({ RoleName, PolicyArn });
  await iam.deleteRole({ RoleName });
  expect(await refusal(iam.getRole({ RoleName }))).toMatch(/^NoSuchEntityException/);
});

test.for([
  ["{", /invalid Json/],
  [allow("*").replace("2012-10-17", "2012-10-17T00:00:00Z"), /valid version/],
  [allow(undefined), /must contain resources/],
  [allow("bucket"), /ARN format/],
  [trustPolicy({ AWS: "*" }), /should not specify a principal/],
  [allow(`arn:aws:s3:::${"x".repeat(10240)}`), /^LimitExceededException/],
])("a bad inline policy is refused (%#)", async ([PolicyDocument, expected], { aws }) => {
  await createRole(aws, RoleName);
  expect(await refusal(aws.iam.putRolePolicy({ RoleName, PolicyName: "p", PolicyDocument }))).toMatch(expected);
});
