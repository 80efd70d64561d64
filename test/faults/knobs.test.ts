import { expect } from "vitest";
import { createRole, refusal, test } from "../sandbox/clients.ts";
import { SERVER_FAULT } from "./weather.ts";

test("stale reads show a resource as missing, as it was, or as still there, so many times", async ({ aws }) => {
  aws.sandbox.settings.staleReads = 2;
  const RoleName = "app";
  const look = () =>
    aws.iam.getRole({ RoleName }).then(
      ({ Role }) => Role.Description ?? "plain",
      (error) => error.name,
    );
  const thrice = async () => [await look(), await look(), await look()];
  const missing = "NoSuchEntityException";

  await createRole(aws, RoleName);
  await aws.iam.listPolicies({ Scope: "Local" });
  expect(await thrice()).toEqual([missing, missing, "plain"]);
  await aws.iam.updateRole({ RoleName, Description: "new" });
  expect(await thrice()).toEqual(["plain", "plain", "new"]);
  await aws.iam.deleteRole({ RoleName });
  expect(await thrice()).toEqual(["new", "new", missing]);
});

test("an empty page with a token comes before each page", async ({ aws }) => {
  for (const name of ["a", "b"]) await createRole(aws, name);
  Object.assign(aws.sandbox.settings, { emptyPages: true, pageSize: 1 });
  const pages = [];
  let Marker: string;
  do {
    const page = await aws.iam.listRoles({ Marker });
    pages.push(page.Roles.map(({ RoleName }) => RoleName));
    Marker = page.Marker;
  } while (Marker);
  expect(pages).toEqual([[], ["a"], [], ["b"]]);
});

test("a server fault can come after the write took effect", async ({ aws }) => {
  aws.sandbox.intercept(({ write }) => (write ? { ...SERVER_FAULT, afterEffect: true } : undefined));
  expect(await refusal(createRole(aws, "app"))).toContain(SERVER_FAULT.message);
  expect((await aws.iam.getRole({ RoleName: "app" })).Role.RoleName).toBe("app");
});
