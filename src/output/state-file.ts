import { stringify } from "yaml";
import type { Export } from "../engine/describe.ts";

/** YAML that reads the same in YAML 1.1, where `yes` is true and `2012-10-17` a date, with a blank line between states. */
export function renderStateFile(states: Export): string {
  const options = { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false };
  return [...states].map((state) => stringify(new Map([state]), options)).join("\n") || "{}\n";
}
