import { diceFor } from "./dice.ts";

const THROTTLED = { status: 429, code: "TooManyRequestsException", message: "Too Many Requests" };
const IAM_THROTTLED = { status: 400, code: "Throttling", message: "Rate exceeded" };
export const SERVER_FAULT = { status: 500, code: "ServerException", message: "Internal error" };

const throttle = (call, { chance }) =>
  chance(0.3) && (["iam", "sts"].includes(call.service) ? IAM_THROTTLED : THROTTLED);
const fail = (_, { chance }) => chance(0.05) && { ...SERVER_FAULT, afterEffect: chance(0.5) };
const loseReply = (call, { chance }) => chance(call.write ? 0.2 : 0.02) && "lose-reply";

const SINGLE = {
  throttling: { faults: [throttle] },
  "server-faults": { faults: [fail] },
  "lost-replies": { faults: [loseReply] },
  "stale-reads": { settings: { staleReads: 2 } },
  "iam-lag": { settings: { iamLagMs: 400 } },
  "tiny-pages": { settings: { pageSize: 1 } },
  "empty-pages": { settings: { emptyPages: true } },
};

/** Each transient fault, and all of them together. */
export const WEATHER = {
  ...SINGLE,
  storm: {
    faults: Object.values(SINGLE).flatMap(({ faults = [] }) => faults),
    settings: Object.assign({}, ...Object.values(SINGLE).map(({ settings }) => settings)),
  },
};

/** Does `work` in bad weather. `inDoubt` lists the writes that took effect without the caller learning of it. */
export async function during({ faults = [], settings = {} }, sandbox, seed, work) {
  const calm = { ...sandbox.settings };
  const counts = new Map();
  const inDoubt = [];
  Object.assign(sandbox.settings, settings);
  const stop = sandbox.intercept((call) => {
    // Dice for the nth call of an operation, so that a replay meets nearly the same faults however calls interleave.
    counts.set(call.operation, (counts.get(call.operation) ?? 0) + 1);
    const dice = diceFor(seed, call.operation, counts.get(call.operation));
    const fault = faults.map((draw) => draw(call, dice)).find(Boolean);
    if (call.write && (fault === "lose-reply" || fault?.afterEffect)) inDoubt.push(call);
    return fault;
  });
  try {
    return { outcome: await work(), inDoubt };
  } finally {
    stop();
    Object.assign(sandbox.settings, calm);
  }
}
