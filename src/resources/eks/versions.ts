import type { Rules } from "../../schema/field.ts";

export const KUBERNETES_VERSION: Rules = {
  pattern: { test: /^1\.\d+$/, hint: "a Kubernetes minor version, such as 1.33" },
};

/** 33 for 1.33. NaN for a version that is not known, so that every comparison of order with it is false. */
export function minorOf(version: unknown): number {
  return Number(/^1\.(\d+)$/.exec(String(version))?.[1]);
}

export function versionOf(minor: number): string {
  return `1.${minor}`;
}
