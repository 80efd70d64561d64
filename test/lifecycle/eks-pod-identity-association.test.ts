import { POD_IDENTITY, podRole, READ_ONLY, roleArn, WORKLOAD_IDENTITY } from "../support/access.ts";
import { clusterStack } from "../support/stacks.ts";
import { lifecycle, site } from "./suite.ts";

const CLUSTER = site.name("main");
const [READER, WRITER] = [site.name("reader"), site.name("writer")];
const identity = { cluster_name: CLUSTER, namespace: "web", service_account: "api" };
const writes = ["UpdatePodIdentityAssociation"];

lifecycle({
  type: POD_IDENTITY,
  given: { ...clusterStack(CLUSTER), ...podRole(READER), ...podRole(WRITER) },
  args: {
    ...identity,
    role_arn: roleArn(READER),
    target_role_arn: "arn:aws:iam::210987654321:role/lake",
    disable_session_tags: true,
    policy: READ_ONLY,
    tags: { team: "web" },
  },
  identity,
  updates: {
    "its role": { args: { role_arn: roleArn(WRITER) }, writes },
    "its target role to none": { args: { target_role_arn: "" }, writes },
    "its policy": {
      args: { policy: { ...READ_ONLY, Statement: { ...READ_ONLY.Statement[0], Action: "s3:*" } } },
      writes,
    },
    "from a policy to session tags": { args: { policy: {}, disable_session_tags: false }, writes },
    "from a target role to workload identity": {
      args: { target_role_arn: "", workload_identity_config: WORKLOAD_IDENTITY },
      writes,
    },
    "its tags": { args: { tags: { owner: "ops" } }, writes: ["UntagResource", "TagResource"] },
  },
  drift: (world, live) =>
    world.eks.updatePodIdentityAssociation({
      clusterName: CLUSTER,
      associationId: live.association_id,
      roleArn: roleArn(WRITER),
    }),
});
