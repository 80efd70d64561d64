import { derivedName, digest } from "../../../../aws/names.ts";

export type RoleKind = "execution" | "job";

/** One job definition. IAM is global, so its region is part of what tells it from others. */
export interface Owner {
  name: string;
  region: string;
}

export const OWNER_TAG = "reconcile:job-definition";

export function ownerTagValue({ name, region }: Owner): string {
  return `${region}/${name}`;
}

function fitted(owner: Owner, purpose: string, limit: number): string {
  return derivedName(owner.name, `-${purpose}-${owner.region}-${digest(ownerTagValue(owner))}`, limit);
}

export function generatedRoleName(owner: Owner, kind: RoleKind): string {
  return fitted(owner, kind, 64);
}

export function grantsPolicyName(owner: Owner): string {
  return fitted(owner, "grants", 128);
}
