/** An error that a user can act on. Its message says what to do next, and it is shown without a stack. */
export class Failure extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
