// Splits Starlark, the language of Codex's rule files, into tokens.
import { ConfigError } from "#guards/config/config-error.ts";

export interface Token {
  kind: "string" | "name" | "newline" | "sign";
  /** A string's value, or the text of any other token. */
  text: string;
  line: number;
  /** Where it starts and ends in the source. */
  start: number;
  end: number;
}

const ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
};

/** `source` has \n for its line ends. `file` names it in errors. */
export function tokenize(source: string, file: string): Token[] {
  const lexeme = /(?<blank>[^\S\n]+|#[^\n]*|\\\n)|r?(?<quote>"""|'''|"|')|(?<name>\w+)|./sy;
  const tokens: Token[] = [];
  let line = 1;
  for (let match = lexeme.exec(source); match; match = lexeme.exec(source)) {
    const { blank, quote, name } = match.groups ?? {};
    const start = match.index;
    if (quote) {
      const close = closingQuote(source, lexeme.lastIndex, quote);
      if (close < 0) throw new ConfigError(`${file}:${line}: a string is not closed. Add its ${quote}.`);
      const body = source.slice(lexeme.lastIndex, close);
      lexeme.lastIndex = close + quote.length;
      const text = match[0].startsWith("r") ? body : unescaped(body);
      tokens.push({ kind: "string", text, line, start, end: lexeme.lastIndex });
    } else if (!blank) {
      const other = match[0] === "\n" ? "newline" : "sign";
      tokens.push({ kind: name ? "name" : other, text: match[0], line, start, end: lexeme.lastIndex });
    }
    line += source.slice(start, lexeme.lastIndex).split("\n").length - 1;
  }
  return tokens;
}

function closingQuote(source: string, from: number, quote: string): number {
  for (let at = from; at < source.length; at += source[at] === "\\" ? 2 : 1) {
    if (source.startsWith(quote, at)) return at;
    if (source[at] === "\n" && quote.length === 1) break;
  }
  return -1;
}

function unescaped(body: string): string {
  return body.replace(/\\([0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs, (whole, code: string) => {
    if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
    if (code.length === 1) return ESCAPES[code] ?? whole;
    const point = Number.parseInt(code.slice(1), 16);
    return point <= 0x10ffff ? String.fromCodePoint(point) : whole;
  });
}
