import { describe, expect } from "vitest";
import { clusterStack } from "../support/stacks.ts";
import { ACCOUNT, absent, present, test } from "../support/world.ts";

const TYPE = "aws.iam.open_id_connect_provider";
const HOST = "issuer.example.com/tenant";
const ARN = `arn:aws:iam::${ACCOUNT}:oidc-provider/${HOST}`;

const provider = (args = {}) => present(TYPE, "idp", { url: `https://${HOST}`, ...args });
const trusting = (Federated, Condition = {}) =>
  present("aws.iam.role", "app", {
    assume_role_policy_document: {
      Statement: { Effect: "Allow", Action: "sts:AssumeRoleWithWebIdentity", Principal: { Federated }, Condition },
    },
  });

describe("an OpenID Connect provider", () => {
  test("is found with or without its scheme, or by Idem's resource id", async ({ world }) => {
    const run = await world.given(provider({ url: HOST }));
    expect(run.states.idp.new_state.resource_id).toBe(ARN);
    await world.expectSettled(provider());
    expect((await world.expectSettled(provider({ url: HOST, resource_id: ARN }))).stderr).not.toMatch(/warning/i);
    expect((await world.given(absent(TYPE, "x", { resource_id: ARN }))).wrote).toEqual(["DeleteOpenIDConnectProvider"]);
  });

  test("with a trailing slash is another, and the plan says so", async ({ world }) => {
    await world.given(provider());
    const run = await world.given(provider({ url: `${HOST}/` }));
    expect(run.states.idp.new_state.arn).toBe(`${ARN}/`);
    expect(run.said()).toContain("a trailing slash makes another provider");
  });

  test.for([[undefined], [[]]])("leaves thumbprints of %j to IAM", async ([thumbprint_list], { world }) => {
    const run = await world.given(provider({ thumbprint_list }));
    expect(run.sent("CreateOpenIDConnectProvider")[0].ThumbprintList).toBeUndefined();
    expect(run.states.idp.new_state.thumbprint_list).toHaveLength(1);
    await world.expectSettled(provider({ thumbprint_list }));
  });

  test("swaps an audience when it has as many as IAM allows", async ({ world }) => {
    const hundredFrom = (first) => Array.from({ length: 100 }, (_, index) => `client-${first + index}`);
    await world.given(provider({ client_id_list: hundredFrom(0) }));
    expect((await world.given(provider({ client_id_list: hundredFrom(1) }))).wrote).toEqual([
      "RemoveClientIDFromOpenIDConnectProvider",
      "AddClientIDToOpenIDConnectProvider",
    ]);
  });

  test.for([
    [{ url: `http://${HOST}` }, "an https URL"],
    [{ url: `${HOST}?a=b` }, "no query"],
    [{ thumbprint_list: ["ab:cd"] }, "40 hexadecimal digits"],
    [{ identity_center_instance_arn: "arn:aws:sso:::instance/ssoins-1" }, "needs a context_provider"],
    [
      { context_provider: { subject_source_key: "a", subject_type_value: "b", subject_type_source_key: "c" } },
      "Keep one",
    ],
  ])("is not created with %j", async ([args, message], { world }) => {
    const run = await world.apply(provider(args));
    expect(run).toMatchObject({ code: 1, writes: [] });
    expect(run.said() + run.stderr).toContain(message);
  });

  test("is created for a new cluster's issuer, with a role that trusts it, in one run", async ({ world }) => {
    const states = {
      ...trusting(`\${${TYPE}:idp:arn}`, { StringEquals: { [`\${${TYPE}:idp:url_without_scheme}:sub`]: "web" } }),
      ...provider({ url: "${aws.eks.cluster:main:oidc:issuer}" }),
      ...clusterStack("main"),
    };
    expect((await world.plan(states)).states.idp.changes.new.url).toContain("known after apply");
    const run = await world.given(states);
    const issuer = run.states.main.new_state.oidc.issuer.replace("https://", "");
    expect(JSON.parse(run.sent("CreateRole").at(-1).AssumeRolePolicyDocument).Statement).toMatchObject({
      Principal: { Federated: `arn:aws:iam::${ACCOUNT}:oidc-provider/${issuer}` },
      Condition: { StringEquals: { [`${issuer}:sub`]: "web" } },
    });
    await world.expectSettled(states);
  });

  test("comes before a role that names its ARN, and goes after it", async ({ world }) => {
    expect((await world.given({ ...trusting(ARN), ...provider() })).wrote).toEqual([
      "CreateOpenIDConnectProvider",
      "CreateRole",
    ]);
    const run = await world.given({ ...absent(TYPE, "idp", { url: HOST }), ...absent("aws.iam.role", "app") });
    expect(run.wrote).toEqual(["DeleteRole", "DeleteOpenIDConnectProvider"]);
    expect(run.said()).not.toContain("trust it");
  });

  test("is deleted with a warning that names the roles which still trust it", async ({ world }) => {
    await world.given({ ...trusting(ARN), ...provider() });
    expect((await world.plan(absent(TYPE, "idp", { url: HOST }))).said()).toMatch(/roles trust it.*: app\./);
  });
});
