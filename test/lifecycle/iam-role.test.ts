import { trustPolicy } from "../support/stacks.ts";
import { lifecycle } from "./suite.ts";

lifecycle({
  type: "aws.iam.role",
  args: {
    assume_role_policy_document: trustPolicy("ecs-tasks.amazonaws.com"),
    path: "/jobs/",
    description: "Runs jobs",
    max_session_duration: 7200,
    permissions_boundary: "arn:aws:iam::aws:policy/ReadOnlyAccess",
    tags: { team: "data", stage: "test" },
  },
  updates: {
    "its trust policy": {
      args: { assume_role_policy_document: trustPolicy("batch.amazonaws.com") },
      writes: ["UpdateAssumeRolePolicy"],
    },
    "its description": { args: { description: "Runs nightly jobs" }, writes: ["UpdateRole"] },
    "a cleared description": { args: { description: "" }, writes: ["UpdateRole"] },
    "its session duration": { args: { max_session_duration: 3600 }, writes: ["UpdateRole"] },
    "its sign-in duration": { args: { max_signin_session_duration: 86_400 }, writes: ["UpdateRole"] },
    "its boundary": {
      args: { permissions_boundary: "arn:aws:iam::aws:policy/PowerUserAccess" },
      writes: ["PutRolePermissionsBoundary"],
    },
    "a removed boundary": { args: { permissions_boundary: "" }, writes: ["DeleteRolePermissionsBoundary"] },
    "a changed tag": { args: { tags: { team: "ml", stage: "test" } }, writes: ["TagRole"] },
    "a removed tag": { args: { tags: { team: "data" } }, writes: ["UntagRole"] },
  },
  replacements: { "another path": { path: "/other/" } },
  drift: (world, { name }) =>
    world.iam.updateAssumeRolePolicy({
      RoleName: name,
      PolicyDocument: JSON.stringify(trustPolicy("lambda.amazonaws.com")),
    }),
});
