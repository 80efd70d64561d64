import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/** The notices of every library that has code in the bundle, each text once. */
export async function licencesOf({ outputs }) {
  const files = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const holders = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
    const notices = (await readdir(folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    if (notices.length === 0 && !license) throw new Error(`${name} is bundled, but names no licence.`);
    const texts = await Promise.all(notices.map((file) => readFile(join(folder, file), "utf8")));
    const text = texts.join("\n").trim() || `The package declares the licence ${license}, and ships no copy of it.`;
    holders.set(text, [...(holders.get(text) ?? []), `${name} ${version}`]);
  }
  return [...holders].map(([text, names]) => `${names.join("\n")}\n\n${text}\n`).join(`\n${"=".repeat(80)}\n\n`);
}
