import * as z from "zod/mini";
import { Failure } from "../failure.ts";
import { suggest } from "../schema/suggest.ts";

// Plain JavaScript has no compiler to stop `apply(stack, { targets })`, which would otherwise apply everything.

export const FUNCTION: z.ZodMiniType = z.custom((value) => typeof value === "function", "must be a function");
export const SWITCH: z.ZodMiniType = z.optional(z.boolean("must be true or false"));
export const TEXT: z.ZodMiniType = z.string("must be text").check(z.minLength(1, "must not be empty"));
export const TEXTS: z.ZodMiniType = z.array(TEXT, "must be a list");
/** A list that was computed and came out empty must not stand for "all". */
export const SOME_TEXTS: z.ZodMiniType = z.array(TEXT, "must be a list").check(z.minLength(1, "must not be empty"));

export function only(shape: Record<string, z.ZodMiniType>): z.ZodMiniType {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => `has no "${key}". ${suggest(key, Object.keys(shape))}`).join(" It ")
        : "must be an object",
  });
}

export function check(what: string, schema: z.ZodMiniType, value: unknown): void {
  const issues = schema.safeParse(value).error?.issues ?? [];
  const lines = issues.map(({ path, message }) => `${[what, ...path].join(".")} ${message.replace(/(?<![.?])$/, ".")}`);
  if (lines.length > 0) throw new Failure(lines.join("\n"));
}
