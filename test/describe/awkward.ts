import fc from "fast-check";

/** Text that YAML, in either version, or a reference might take for something else. */
export const TRAPS = [
  ..."yes No ON y n null ~ true 1.30 012 0o17 0x1F 0b1 1_000 1e3 .5 . +1 1:30 190:20:30.15 .inf .NaN".split(" "),
  ..."2012-10-17 2001-1-1T1:02:03Z << = * *a &a !a | > % @ ` - ? : # --- ... ' \" \\ [ ] { } , $ é 日本 😀".split(" "),
  ..."${aws.iam.role:x:arn} $${aws.iam.role:x:arn} ${context:region} ${params: ${aws:username} ${HOME}".split(" "),
  ...["{{SessionName}}", "{% if %}", "a: b", "a #b", "- a", "2001-12-14 21:59:43.10 -5", "constructor", "word"],
  ...[" ", "\n", "\n\n", "\r\n", "\t", "\u0085", "\u00a0", "\u2028", "\ufeff", "\u007f", "\u001b", "\u202e"],
];

const joined = (pieces) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((all) => all.join(""));

/** Non-empty awkward text, of only such pieces as AWS allows in the place. */
export function awkward(allowed = /^/) {
  const pieces = TRAPS.filter((piece) => allowed.test(piece));
  return fc.oneof(fc.constantFrom(...pieces), joined(pieces));
}
