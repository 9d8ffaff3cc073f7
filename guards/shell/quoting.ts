// Words to a command line, and back.

/** Text that every shell takes as it stands: harmless characters, or quotes with nothing to expand in them. */
const PIECE = /[\p{L}\p{N}_@+:,./=-]|'[^']*'|"(?:[^"$`\\]|\\["$`\\])*"|\\[^\n]/gu;
const WORD = new RegExp(`(?:${PIECE.source})+`, "gu");

/** Undefined for a line that is anything more than words. */
export function literalWords(line: string): string[] | undefined {
  if (/[^ \t]/.test(line.replace(/^\n+|\n+$/g, "").replace(WORD, ""))) return undefined;
  return (line.match(WORD) ?? []).map((word) => word.replace(PIECE, unquoted));
}

function unquoted(piece: string): string {
  if (piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.startsWith('"')) return piece.slice(1, -1).replace(/\\(.)/g, "$1");
  return piece.replace(/^\\/, "");
}

/** One word for a shell like bash. It stays bare if it matches `bare`: by default, when no shell gives it another meaning. */
export function shellWord(word: string, bare = /^[\w@+:,./-]+$/): string {
  return bare.test(word) ? word : quoted(word);
}

export function shellLine(words: readonly string[]): string {
  return words.map((word) => shellWord(word)).join(" ");
}

export function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
