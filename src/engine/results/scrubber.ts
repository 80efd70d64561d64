import { DISTINCTIVE_LENGTH } from "../../schema/secrets.ts";

export const MASK = "(sensitive)";

/** The secrets of a whole run, which AWS may echo and users may repeat anywhere. */
export class Scrubber {
  private readonly secrets = new Set<string>();
  private pattern: RegExp | undefined;

  get isEmpty(): boolean {
    return this.secrets.size === 0;
  }

  add(secret: string): void {
    if (secret.length < DISTINCTIVE_LENGTH || this.secrets.has(secret)) return;
    this.secrets.add(secret);
    this.pattern = undefined;
  }

  scrub(text: string): string {
    if (this.isEmpty) return text;
    // The longest come first, since one secret may hold another.
    const spellings = (): string[] =>
      [...this.secrets].flatMap(spellingsOf).sort((left, right) => right.length - left.length);
    this.pattern ??= new RegExp(spellings().map(literal).join("|"), "g");
    return text.replace(this.pattern, MASK);
  }
}

/** For secrets of any length, in a message about their own state. */
export function scrubWords(message: string, secrets: Iterable<string>): string {
  return [...secrets]
    .filter((secret) => message.includes(secret))
    .reduce((text, secret) => text.replace(new RegExp(`(?<!\\w)${literal(secret)}(?!\\w)`, "g"), MASK), message);
}

/** As it is, and as JSON or a URL would quote it. */
function spellingsOf(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), new URLSearchParams({ "": secret }).toString().slice(1)];
}

function literal(text: string): string {
  return text.replace(/\W/g, "\\$&");
}
