import { shellWord } from "#guards/shell/quoting.ts";

/** The command pattern of these words. Quotes also keep a word from being read as an operator or a variable. */
export function commandPattern(words: readonly string[]): string {
  return words.map((word, i) => (i === 0 && word.includes("=") ? quoted(word) : spelled(word))).join(" ");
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
