import { lifecycle } from "./suite.ts";

const allow = (Action) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });

lifecycle({
  type: "aws.iam.policy",
  args: {
    policy_document: allow(["s3:GetObject", "s3:ListBucket"]),
    path: "/jobs/",
    description: "Reads data",
    tags: { team: "data", stage: "test" },
  },
  updates: {
    "its document": { args: { policy_document: allow("s3:*") }, writes: ["CreatePolicyVersion"] },
    "its tags": { args: { tags: { team: "ml" } }, writes: ["UntagPolicy", "TagPolicy"] },
  },
  replacements: {
    "another path": { path: "/other/" },
    "another description": { description: "Reads more" },
    "no description": { description: "" },
  },
  drift: (world, { arn }) =>
    world.iam.createPolicyVersion({ PolicyArn: arn, PolicyDocument: JSON.stringify(allow("*")), SetAsDefault: true }),
});
