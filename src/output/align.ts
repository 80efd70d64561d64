import { asDoc, isDoc, stableJson } from "../schema/value.ts";

/** An item that went, came, or changed. `name` is the key that tells a changed item from its neighbours. */
export interface ItemChange {
  before?: unknown;
  after?: unknown;
  name?: string;
}

const NAMING_KEYS = ["name", "Sid", "namespace", "type"];

/** How one list became another, leaving out the items that they have in common, in order. */
export function alignItems(old: readonly unknown[], next: readonly unknown[]): ItemChange[] {
  const { gone, come } = outsideCommonOrder(old, next);
  const changes = gone.map((before): ItemChange => {
    const name = NAMING_KEYS.find((key) => asDoc(before)[key] !== undefined);
    const twin = come.findIndex((after) => {
      if (!isDoc(before) || !isDoc(after) || stableJson(before) === stableJson(after)) return false;
      return name ? after[name] === before[name] : gone.length === 1 && come.length === 1;
    });
    return twin === -1 ? { before } : { before, after: come.splice(twin, 1)[0], name };
  });
  return [...changes, ...come.map((after) => ({ after }))];
}

/** The items of each list that are not in their longest common subsequence. */
function outsideCommonOrder(old: readonly unknown[], next: readonly unknown[]): { gone: unknown[]; come: unknown[] } {
  const [left, right] = [old.map(stableJson), next.map(stableJson)];
  const width = right.length + 1;
  const lengths = new Uint32Array((left.length + 1) * width);
  const longestFrom = (i: number, j: number): number => lengths[i * width + j] ?? 0;
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      lengths[i * width + j] =
        left[i] === right[j] ? longestFrom(i + 1, j + 1) + 1 : Math.max(longestFrom(i + 1, j), longestFrom(i, j + 1));
    }
  }
  const gone: unknown[] = [];
  const come: unknown[] = [];
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    if (left[i] === right[j]) [i, j] = [i + 1, j + 1];
    else if (j === right.length || (i < left.length && longestFrom(i + 1, j) >= longestFrom(i, j + 1)))
      gone.push(old[i++]);
    else come.push(next[j++]);
  }
  return { gone, come };
}
