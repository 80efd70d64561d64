import { createHash } from "node:crypto";

// These names are how later runs find what earlier ones made, so they must never change.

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

/** Keeps names apart where IAM would not: when they are cut short, or differ only in case. */
export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

function fitted(owner: Owner, purpose: string, limit: number): string {
  const suffix = `-${purpose}-${owner.region}-${digest(ownerTagValue(owner))}`;
  return owner.name.slice(0, limit - suffix.length) + suffix;
}

export function generatedRoleName(owner: Owner, kind: RoleKind): string {
  return fitted(owner, kind, 64);
}

export function grantsPolicyName(owner: Owner): string {
  return fitted(owner, "grants", 128);
}
