import { expect, test } from "vitest";
import { pausesFor } from "../../src/engine/apply/waiter.ts";

test("by default, polling starts at 250 ms, backs off to the type's delay and spends its whole budget", () => {
  const pauses = [...pausesFor({ delay: 10, maxAttempts: 60 })];
  expect(pauses[0]).toBe(0.25);
  expect(Math.max(...pauses)).toBe(10);
  expect(pauses.reduce((sum, pause) => sum + pause)).toBeCloseTo(600);
});

test("a state that gives only one of delay and max_attempts takes the other from the type", () => {
  expect([...pausesFor({ delay: 10, maxAttempts: 3 }, { delay: 0.5 })]).toEqual([0.5, 0.5]);
  expect([...pausesFor({ delay: 10, maxAttempts: 60 }, { maxAttempts: 2 })]).toEqual([10]);
});
