import { createHash } from "node:crypto";

/** Random choices that depend on nothing but `seed`. */
export function diceFor(...seed) {
  let rolls = 0;
  const roll = () => createHash("sha256").update(`${seed}/${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (probability) => roll() < probability,
    pick: (...choices) => choices[Math.floor(roll() * choices.length)],
    below: (limit) => Math.floor(roll() * limit),
  };
}
