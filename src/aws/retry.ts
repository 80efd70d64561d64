import { setTimeout as sleep } from "node:timers/promises";
import { type Call, isRead, type Send } from "./aws.ts";
import { AwsError } from "./errors.ts";

const FIRST_BACKOFF_MS = 40;
const LONGEST_BACKOFF_MS = 10_000;

/**
 * Repeats a call that is safe to repeat. A write that may have gone through is not: registering a job definition twice
 * makes two revisions. The engine reads the resource again and decides.
 */
export function withRetries(send: Send, signal?: AbortSignal): Send {
  return async (call) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await send(call);
      } catch (error) {
        if (!(error instanceof AwsError) || attempt >= attemptsFor(call, error)) throw error;
        const ceiling = Math.min(FIRST_BACKOFF_MS * 2 ** attempt, LONGEST_BACKOFF_MS);
        await sleep(Math.random() * ceiling, undefined, { signal });
      }
    }
  };
}

function attemptsFor(call: Call, { kind }: AwsError): number {
  if (kind === "throttled") return 25;
  if (kind === "unsent") return 3;
  return kind === "uncertain" && isRead(call) ? 6 : 1;
}
