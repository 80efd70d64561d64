import type { ResourceType } from "../../define.ts";
import { accessEntry } from "./entry.ts";
import { podIdentityAssociation } from "./pod-identity-association.ts";
import { accessPolicyAssociation } from "./policy-association.ts";

/** Who may reach a cluster, and whom its pods may act as. */
export const ACCESS_TYPES: readonly ResourceType[] = [accessEntry, accessPolicyAssociation, podIdentityAssociation];
