import type { Service } from "../core/kind.ts";
import { invalid } from "./common.ts";
import { instanceProfileKind } from "./instance-profile.ts";
import { openIdConnectProviderKind } from "./open-id-connect-provider.ts";
import { policyKind } from "./policy.ts";
import { policyVersionKind } from "./policy-version.ts";
import { roleKind } from "./role.ts";
import { rolePolicyKind } from "./role-policy.ts";
import { rolePolicyAttachmentKind } from "./role-policy-attachment.ts";

export const iam: Service = {
  name: "iam",
  xmlNamespace: "https://iam.amazonaws.com/doc/2010-05-08/",
  invalid,
  kinds: [
    roleKind,
    rolePolicyKind,
    rolePolicyAttachmentKind,
    policyKind,
    policyVersionKind,
    instanceProfileKind,
    openIdConnectProviderKind,
  ],
};
