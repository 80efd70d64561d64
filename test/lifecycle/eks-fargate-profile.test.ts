import { roleFor } from "../support/stacks.ts";
import { CLUSTER, cluster } from "./ground.ts";
import { lifecycle, site } from "./suite.ts";

const PODS = site.name("pods");
const OTHER_PODS = site.name("other-pods");

lifecycle({
  type: "aws.eks.fargate_profile",
  given: {
    ...cluster,
    ...roleFor(PODS, "eks-fargate-pods.amazonaws.com"),
    ...roleFor(OTHER_PODS, "eks-fargate-pods.amazonaws.com"),
  },
  args: {
    cluster_name: CLUSTER,
    pod_execution_role_arn: `\${aws.iam.role:${PODS}:arn}`,
    selectors: [{ namespace: "web", labels: { tier: "front" } }, { namespace: "jobs-*" }],
    tags: { team: "data", stage: "test" },
  },
  identity: { cluster_name: CLUSTER },
  updates: {
    "a changed tag": { args: { tags: { team: "ml", stage: "test" } }, writes: ["TagResource"] },
    "cleared tags": { args: { tags: {} }, writes: ["UntagResource"] },
  },
  replacements: {
    "other selectors": { selectors: [{ namespace: "web" }] },
    "other subnets": { subnets: site.subnets.slice(0, 1) },
    "another role": { pod_execution_role_arn: `\${aws.iam.role:${OTHER_PODS}:arn}` },
  },
  drift: (world, { arn }) => world.eks.untagResource({ resourceArn: arn, tagKeys: ["team"] }),
  failure: { kind: "fargateprofile", status: "CREATE_FAILED" },
});
