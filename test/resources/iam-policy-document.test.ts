import { describe, expect } from "vitest";
import { parse } from "yaml";
import { roleFor } from "../support/stacks.ts";
import { present, test } from "../support/world.ts";

const role = (document) => present("aws.iam.role", "app", { assume_role_policy_document: document });
const inline = (document) => ({
  ...roleFor("app", "ec2.amazonaws.com"),
  ...present("aws.iam.role_policy", "access", { role_name: "app", policy_document: document }),
});
const policy = (...Statement) => ({ Version: "2012-10-17", Statement });

const SERVICES = {
  Effect: "Allow",
  Principal: { Service: ["ec2.amazonaws.com", "eks.amazonaws.com"] },
  Action: ["sts:AssumeRole"],
  Condition: { StringEquals: { "oidc:aud": "sts", "oidc:sub": ["b", "a"] }, Bool: { "aws:SecureTransport": true } },
};
const PARTNER = { Sid: "Partner", Effect: "Allow", Principal: { AWS: "012345678901" }, Action: "sts:AssumeRole" };
const READ = { Effect: "Allow", Action: "s3:GetObject", Resource: "*" };

describe("a policy document", () => {
  const spellings = {
    "the same file, although IAM respells it": policy(SERVICES, PARTNER),
    "JSON text": JSON.stringify(policy(SERVICES, PARTNER), null, 2),
    "statements in another order": policy(PARTNER, SERVICES),
    "an account's root ARN": policy(SERVICES, { ...PARTNER, Principal: { AWS: ["arn:aws:iam::012345678901:root"] } }),
    "an empty Sid and Condition": policy({ ...SERVICES, Sid: "" }, { ...PARTNER, Condition: {} }),
    "a repeated action": policy(SERVICES, { ...PARTNER, Action: ["sts:AssumeRole", "sts:AssumeRole"] }),
  };
  for (const [spelling, document] of Object.entries(spellings)) {
    test(`is not rewritten for ${spelling}`, async ({ world }) => {
      await world.given(role(policy(SERVICES, PARTNER)));
      await world.expectSettled(role(document));
    });
  }

  const edits = {
    "another effect": { Effect: "Deny" },
    "the opposite of its actions": { Action: undefined, NotAction: "s3:GetObject" },
    "a condition on empty text": { Condition: { StringEquals: { "s3:prefix": "" } } },
    "a resource in another case": { Resource: "arn:aws:s3:::DATA/*" },
  };
  for (const [edit, elements] of Object.entries(edits)) {
    test(`is rewritten once for ${edit}`, async ({ world }) => {
      const before = { ...READ, Resource: "arn:aws:s3:::data/*" };
      await world.given(inline(policy(before)));
      const after = inline(policy({ ...before, ...elements }));
      expect((await world.given(after)).wrote).toEqual(["PutRolePolicy"]);
      await world.expectSettled(after);
    });
  }

  test("equals one stored with numbers, booleans, a lone statement and the implied version", async ({ world }) => {
    const Condition = { Bool: { "aws:SecureTransport": true }, NumericLessThan: { "s3:max-keys": [10] } };
    await world.given(roleFor("app", "ec2.amazonaws.com"));
    await world.iam.putRolePolicy({
      RoleName: "app",
      PolicyName: "access",
      PolicyDocument: JSON.stringify({ Version: "2008-10-17", Statement: [{ ...READ, Condition }] }),
    });
    await world.expectSettled(inline({ Statement: { ...READ, Condition } }));
  });

  test("keeps unquoted dates, account ids, policy variables and percent signs as typed", async ({ world }) => {
    const states = `
app:
  aws.iam.role.present:
    assume_role_policy_document:
      Version: 2012-10-17
      Statement:
        Effect: Allow
        Action: sts:AssumeRole
        Principal: {AWS: 012345670123}
        Condition: {StringEquals: {sts:ExternalId: "100%25 a+b \${aws:username}", app: 1.30}}
`;
    const [sent] = (await world.given(states)).sent("CreateRole");
    expect(JSON.parse(sent.AssumeRolePolicyDocument)).toMatchObject({
      Version: "2012-10-17",
      Statement: {
        Principal: { AWS: "012345670123" },
        Condition: { StringEquals: { "sts:ExternalId": "100%25 a+b ${aws:username}", app: "1.30" } },
      },
    });
    await world.expectSettled(states);
    const exported = await world.describe();
    expect(exported).toMatch(/Version: ["']2012-10-17["']/);
    expect(exported).toMatch(/AWS: ["']012345670123["']/);
  });

  test("is exported as a person would write it", async ({ world }) => {
    const write = { Resource: ["arn:aws:s3:::a/*"], Action: ["s3:PutObject", "s3:DeleteObject"], Effect: "Allow" };
    await world.given(
      inline({
        Statement: [
          { ...write, Sid: "Write" },
          { ...READ, Sid: "Read" },
        ],
        Version: "2012-10-17",
      }),
    );
    const [state] = Object.values(parse(await world.describe("aws.iam.role_policy"))["app-access"]);
    expect(JSON.stringify(Object.assign({}, ...[state].flat()).policy_document)).toBe(
      JSON.stringify(
        policy(
          { Sid: "Read", ...READ },
          { Sid: "Write", Effect: "Allow", Action: ["s3:DeleteObject", "s3:PutObject"], Resource: "arn:aws:s3:::a/*" },
        ),
      ),
    );
  });

  const mistakes = {
    "must have a Statement": inline({ Version: "2012-10-17" }),
    "must be 2012-10-17": inline({ ...policy(READ), Version: "2024-01-01" }),
    "must be Allow or Deny": inline(policy({ ...READ, Effect: "allow" })),
    "Actions is not a policy element": inline(policy({ ...READ, Actions: "s3:*" })),
    "must have either Resource or NotResource": inline(policy({ ...READ, Resource: undefined })),
    "Principal must be left out of a permissions policy": inline(policy({ ...READ, Principal: { AWS: "*" } })),
    "Resource must be left out of a trust policy": role(policy({ ...PARTNER, Resource: "*" })),
    "IAM allows a role 10240 inline": inline(policy({ ...READ, Resource: `arn:aws:s3:::${"a".repeat(10_240)}` })),
  };
  for (const [message, states] of Object.entries(mistakes)) {
    test(`is refused before any write: ${message}`, async ({ world }) => {
      const run = await world.apply(states);
      expect(run).toMatchObject({ code: 1, writes: [] });
      expect(run.stderr).toContain(message);
      expect(run.stderr).toMatch(/\.yaml:\d+:\d+/);
    });
  }
});
