import { roleFor } from "../support/stacks.ts";
import { lifecycle, site } from "./suite.ts";

const identity = {
  role_name: site.name("jobs"),
  policy_arn: "arn:aws:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy",
};

lifecycle({
  type: "aws.iam.role_policy_attachment",
  given: roleFor(identity.role_name, "ecs-tasks.amazonaws.com"),
  args: identity,
  identity,
  updates: {},
  drift: (world) => world.iam.detachRolePolicy({ RoleName: identity.role_name, PolicyArn: identity.policy_arn }),
});
