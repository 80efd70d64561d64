import { invalid } from "./common.ts";

export const KUBERNETES_VERSIONS = ["1.28", "1.29", "1.30", "1.31", "1.32", "1.33", "1.34", "1.35"];
export const DEFAULT_VERSION = "1.34";

export function checkVersion(version: string): void {
  if (!KUBERNETES_VERSIONS.includes(version)) throw invalid(`unsupported Kubernetes version ${version}`);
}

export function minorOf(version: string): number {
  return Number(version.split(".")[1]);
}
