import { isDeepStrictEqual } from "node:util";
import type { World } from "./core/cloud.ts";
import type { Row, Table } from "./core/table.ts";

/** One record as it was, or undefined if it was not there. */
interface Version {
  table: Table<Row>;
  key: string;
  row: Row | undefined;
}

interface Lag {
  /** What one write changed, as it was before. */
  before: Version[];
  readsLeft: number;
}

/** Eventual consistency: hides each write from the first `staleReads` reads that would show it. Writes see the truth. */
export class StaleReads {
  private lags: Lag[] = [];

  constructor(private readonly world: World) {}

  write<Reply>(perform: () => Reply): Reply {
    const readsLeft = this.world.settings.staleReads;
    if (readsLeft === 0) return perform();
    const earlier = this.versions();
    const reply = perform();
    const later = this.versions();

    const created = later.filter((version) => !earlier.some((other) => isSameRecord(version, other)));
    const changed = earlier.filter(
      (version) => !later.some((other) => isSameRecord(version, other) && isDeepStrictEqual(version.row, other.row)),
    );
    const before = [...changed, ...created.map((version) => ({ ...version, row: undefined }))];
    // Reads lag by one write to a record at most.
    const unrelated = this.lags.filter((lag) => !lag.before.some((a) => before.some((b) => isSameRecord(a, b))));
    this.lags = [...unrelated, { before, readsLeft }];
    return reply;
  }

  /** `answer` must give a refusal as a value, since "not found" is an answer that can be stale too. */
  read<Reply>(answer: () => Reply): Reply {
    this.lags = this.lags.filter(({ readsLeft }) => readsLeft > 0 && this.world.settings.staleReads > 0);
    const truth: Version[] = [];
    let reply = answer();
    for (const lag of this.lags) {
      truth.push(...lag.before.map(swapIn));
      const older = answer();
      if (!isDeepStrictEqual(older, reply)) lag.readsLeft--;
      reply = older;
    }
    truth.forEach(swapIn);
    return reply;
  }

  private versions(): Version[] {
    return this.world.store
      .allTables()
      .flatMap((table) => Array.from(table.scan(), ([key, row]) => ({ table, key, row: structuredClone(row) })));
  }
}

function isSameRecord(left: Version, right: Version): boolean {
  return left.table === right.table && left.key === right.key;
}

/** Returns the version that it displaced. */
function swapIn({ table, key, row }: Version): Version {
  const displaced = { table, key, row: table.get(key) };
  if (row) table.set(key, row);
  else table.delete(key);
  return displaced;
}
