import { type Aws, snapshotOf } from "../aws/aws.ts";
import { RESERVED_IDS } from "../language/declarations.ts";
import { escapeReferences } from "../language/references.ts";
import type { ResourceType } from "../resources/define.ts";
import { spell } from "../schema/spelling.ts";
import { asDoc, type Doc, mapText, sortedBy } from "../schema/value.ts";
import { addressKey } from "./state.ts";

interface Found {
  type: ResourceType;
  live: Doc;
  declared: Doc;
}

/** A state file's data, in order: each id holds one `TYPE.present`. */
export type Export = Map<string, Doc>;

export async function describeAccount(connection: Aws, types: readonly ResourceType[]): Promise<Export> {
  const aws = snapshotOf(connection);
  const listings = types.map(async (type) => {
    const found = (await type.describe(aws)).map((resource) => ({ type, ...resource }));
    return sortedBy(found, (resource) => `${preferredId(resource)}\0${type.address(resource.live).key}`);
  });
  const all = (await Promise.all(listings)).flat();
  const claimed = new Set(
    all.flatMap(({ type, declared }) => type.claims?.(declared) ?? []).map((address) => addressKey(aws, address)),
  );

  const states: Export = new Map();
  for (const resource of all.filter(({ type, live }) => !claimed.has(addressKey(aws, type.address(live))))) {
    const args = mapText(spell(resource.type.fields(), resource.declared), escapeReferences);
    states.set(freeId(resource, states), { [`${resource.type.type}.present`]: asDoc(args) });
  }
  return states;
}

function preferredId({ type, live }: Found): string {
  return type.exportId?.(live) ?? String(live.name);
}

function freeId(resource: Found, taken: Export): string {
  const preferred = preferredId(resource);
  const qualified = `${preferred}-${resource.type.type.split(".").at(-1)}`;
  let id = preferred;
  for (let attempt = 1; taken.has(id) || RESERVED_IDS.includes(id); attempt++) {
    id = attempt === 1 ? qualified : `${qualified}-${attempt}`;
  }
  return id;
}
