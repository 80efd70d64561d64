import { lifecycle, sandboxOnly, site } from "./suite.ts";

const url = `https://issuer.example.com/${site.name("tenant")}`;

lifecycle({
  type: "aws.iam.open_id_connect_provider",
  args: {
    url,
    client_id_list: ["sts.amazonaws.com", "web"],
    thumbprint_list: ["AB".repeat(20)],
    context_provider: {
      subject_source_key: "sub",
      subject_type_value: "user",
      key_definition_list: [{ source_key: "email", target_key: "mail" }],
    },
    ...sandboxOnly({ identity_center_instance_arn: "arn:aws:sso:::instance/ssoins-0123456789abcdef" }),
    tags: { team: "data", stage: "test" },
  },
  identity: { url },
  updates: {
    "its audiences": {
      args: { client_id_list: ["sts.amazonaws.com", "mobile"] },
      writes: ["AddClientIDToOpenIDConnectProvider", "RemoveClientIDFromOpenIDConnectProvider"],
    },
    "its thumbprints": {
      args: { thumbprint_list: ["cd".repeat(20)] },
      writes: ["UpdateOpenIDConnectProviderThumbprint"],
    },
    "its context provider": {
      args: { context_provider: { subject_source_key: "oid", subject_type_source_key: "kind" } },
      writes: ["UpdateOpenIDConnectProvider"],
    },
    "removed identity propagation": {
      args: { context_provider: {}, identity_center_instance_arn: "" },
      writes: ["UpdateOpenIDConnectProvider"],
    },
    "its tags": { args: { tags: { team: "ml" } }, writes: ["UntagOpenIDConnectProvider", "TagOpenIDConnectProvider"] },
  },
  drift: (world, { arn }) =>
    world.iam.addClientIDToOpenIDConnectProvider({ OpenIDConnectProviderArn: arn, ClientID: "stray" }),
});
