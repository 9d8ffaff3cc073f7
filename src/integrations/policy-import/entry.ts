import type { Rule } from "#guards/policy/policy.ts";
import { shellWord } from "#guards/shell/quoting.ts";

export type Decision = "allow" | "ask" | "deny";

/** How the policy differs from the original, and why. */
export interface Note {
  change: "Left out" | "Wider" | "Narrower" | "Changed";
  why: string;
}

/** What became of one of the other agent's rules. */
export interface Outcome {
  rule?: Omit<Rule, "id">;
  root?: string;
  lock?: "approval";
  notes: Note[];
}

export interface Entry extends Outcome {
  /** The file that it came from, as it is shown. */
  file: string;
  original: string;
}

export function leftOut(why: string): Outcome {
  return { notes: [{ change: "Left out", why }] };
}

export function wider(why: string): Note {
  return { change: "Wider", why };
}

export function narrower(why: string): Note {
  return { change: "Narrower", why };
}

export function changed(why: string): Note {
  return { change: "Changed", why };
}

export const ANY_ORDER = wider("a deny or ask holds with its words in any order, and with others among them");

/** The command pattern of these words. Quotes also keep a word from being read as an operator or a variable. */
export function commandPattern(words: readonly string[]): string {
  return words
    .map((word, i) => ((i === 0 && word.includes("=")) || word.endsWith(",") ? quoted(word) : spelled(word)))
    .join(" ");
}

/** The shell line that runs exactly these words. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => shellWord(word, /^[\w@%+:,./-][\w@%+:,./=-]*$/)).join(" ");
}

function spelled(word: string): string {
  return /^[^\s"'|;<>&]+$/.test(word) ? word : quoted(word);
}

/** A pattern has no backslash escapes, so this is not a shell's quoting. */
function quoted(word: string): string {
  return `'${word.replaceAll("'", `'"'"'`)}'`;
}
