import * as sdk from "@aws-sdk/client-batch";
import type { Cloud } from "../core/cloud.ts";
import { modelled, type Refuse } from "../core/errors.ts";
import type { Living } from "../core/kind.ts";
import type { Table } from "../core/table.ts";
import { isOutside, membersSet } from "../core/values.ts";

const clientException = modelled(sdk.ClientException$);

/** Batch has one error type for every mistake, so only the message tells them apart. */
export const invalid: Refuse = (message) => clientException(`Error executing request, Exception : ${message}`);

export function checkName(name: string): void {
  if (!/^[\w-]{1,128}$/.test(name)) throw invalid(`Name ${name} should match a valid pattern.`);
}

export function checkRange(member: string, value: number | undefined, least: number, most = Infinity): void {
  if (!isOutside(value, least, most)) return;
  throw invalid(`${member} must be ${most === Infinity ? `at least ${least}` : `between ${least} and ${most}`}.`);
}

export function refuseMembers<T extends object>(value: T, names: (keyof T & string)[], context: string): void {
  const [name] = membersSet(value, names);
  if (name) throw invalid(`${name} is not applicable for ${context}.`);
}

/** The key for a name or an ARN. The ARN of another kind, account or region is left whole, and so finds nothing. */
export function keyOf(cloud: Cloud, kind: string, nameOrArn: string): string {
  const prefix = cloud.arn("batch", `${kind}/`);
  return nameOrArn.startsWith(prefix) ? nameOrArn.slice(prefix.length) : nameOrArn;
}

/** The keys that a Describe call asks for. Asking for none is asking for all. */
export function requestedKeys(cloud: Cloud, kind: string, names: string[] = []): string[] | undefined {
  if (names.length > 100) throw invalid("At most 100 names can be described at once.");
  return names.length > 0 ? names.map((name) => keyOf(cloud, kind, name)) : undefined;
}

/** A deleted resource is still described for a while, but no longer counts. */
export function isLive(resource: Living): boolean {
  return resource.status !== "DELETED";
}

export function findLive<T extends Living>(table: Table<T>, key: string): T | undefined {
  const resource = table.get(key);
  return resource && isLive(resource) ? resource : undefined;
}

export function checkRoomFor(table: Table<Living>, name: string, quota: number, plural: string): void {
  checkName(name);
  if (findLive(table, name)) throw invalid("Object already exists");
  if (table.all({ where: isLive }).length >= quota) throw invalid(`Maximum number of ${plural} (${quota}) is reached.`);
}

export function checkSettled(resource: Living, action: "update" | "delete"): void {
  if (resource.status.endsWith("ING")) throw invalid(`Cannot ${action}, ${resource.arn} is being modified.`);
}
