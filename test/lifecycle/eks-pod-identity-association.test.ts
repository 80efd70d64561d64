import { POD_IDENTITY, podRole, READ_ONLY, roleArn } from "../support/access.ts";
import { CLUSTER, cluster } from "./ground.ts";
import { lifecycle, sandboxOnly, site } from "./suite.ts";

const [READER, WRITER] = [site.name("reader"), site.name("writer")];
const identity = { cluster_name: CLUSTER, namespace: "web", service_account: "api" };
const writes = ["UpdatePodIdentityAssociation"];
const workload_identity_config = {
  enabled: true,
  template_arn: `arn:aws:iam::${site.account}:workload-identity-template/${site.name("pods")}`,
  provider_arn: `arn:aws:iam::${site.account}:workload-identity-provider/${site.name("main")}`,
};

lifecycle({
  type: POD_IDENTITY,
  given: { ...cluster, ...podRole(READER), ...podRole(WRITER) },
  args: {
    ...identity,
    role_arn: roleArn(READER),
    target_role_arn: site.isLive ? roleArn(WRITER) : `arn:aws:iam::210987654321:role/${site.name("lake")}`,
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
    ...sandboxOnly({
      "from a target role to workload identity": { args: { target_role_arn: "", workload_identity_config }, writes },
    }),
    "its tags": { args: { tags: { owner: "ops" } }, writes: ["UntagResource", "TagResource"] },
  },
  drift: (world, live) =>
    world.eks.updatePodIdentityAssociation({
      clusterName: CLUSTER,
      associationId: live.association_id,
      roleArn: roleArn(WRITER),
    }),
});
