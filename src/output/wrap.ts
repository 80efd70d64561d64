/** Breaks text at its spaces into indented lines. A word that is too long for a line gets one to itself. */
export function wrap(text: string, width: number, indent = ""): string {
  const lines = text.match(new RegExp(`\\S.{0,${width - indent.length - 1}}(?= |$)|\\S+`, "g")) ?? [];
  return lines.map((line) => indent + line).join("\n");
}

/** One line of at most `width` characters. */
export function clip(text: string, width: number): string {
  const chars = [...text];
  return chars.length <= width ? text : `${chars.slice(0, Math.max(0, width - 1)).join("")}…`;
}
