import { roleFor } from "../support/stacks.ts";
import { lifecycle, site } from "./suite.ts";

const ROLE = site.name("jobs");
const allowing = (...Action) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });

lifecycle({
  type: "aws.iam.role_policy",
  given: roleFor(ROLE, "ecs-tasks.amazonaws.com"),
  args: { role_name: ROLE, policy_document: allowing("s3:ListBucket", "s3:GetObject") },
  identity: { role_name: ROLE },
  updates: { "its document": { args: { policy_document: allowing("s3:GetObject") }, writes: ["PutRolePolicy"] } },
  drift: (world, { name }) =>
    world.iam.putRolePolicy({ RoleName: ROLE, PolicyName: name, PolicyDocument: JSON.stringify(allowing("s3:*")) }),
});
