import { setTimeout as sleep } from "node:timers/promises";
import type { Aws } from "./aws.ts";

/** Long enough for states that run side by side to join one call, and short beside any round trip. */
const GATHER_MS = 5;

type FetchAll<Item> = (aws: Aws, keys: string[]) => Promise<ReadonlyMap<string, Item>>;

/** Turns a read of many keys into a read of one. Reads that come together share a call of at most `limit` keys. */
export function bulkReader<Item>(
  limit: number,
  fetchAll: FetchAll<Item>,
): (aws: Aws, key: string) => Promise<Item | undefined> {
  const gathering = new WeakMap<Aws, { keys: Set<string>; items: Promise<ReadonlyMap<string, Item>> }>();

  return async (aws, key) => {
    let group = gathering.get(aws);
    if (!group || group.keys.size >= limit) {
      const keys = new Set<string>();
      const items = sleep(GATHER_MS).then(() => {
        if (gathering.get(aws)?.keys === keys) gathering.delete(aws);
        return fetchAll(aws, [...keys]);
      });
      group = { keys, items };
      gathering.set(aws, group);
    }
    group.keys.add(key);
    return (await group.items).get(key);
  };
}
