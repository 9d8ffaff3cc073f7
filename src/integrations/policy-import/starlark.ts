// Reads Starlark, the language of Codex's rule files. Nothing is evaluated: only calls with literal arguments are
// understood, and any other statement is kept as text.
import { ConfigError } from "#guards/config/config-error.ts";

type Value = string | Value[];

export interface Call {
  name: string;
  positional: Value[];
  named: Map<string, Value>;
}

interface Statement {
  line: number;
  text: string;
  /** Absent when it would take running the file to know what the statement does. */
  call?: Call;
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const DEEPEST = 50;

export function readStatements(source: string, file: string): Statement[] {
  return logicalLines(tokenize(source, file), file).flatMap((tokens) => {
    const [first] = tokens;
    if (!first) return [];
    // An indented call is in the body of an if, a for or a def.
    const isIndented = first.start > 0 && source[first.start - 1] !== "\n";
    const text = source.slice(first.start, tokens.at(-1)?.end);
    return { line: first.line, text, call: isIndented ? undefined : new CallReader(tokens).call() };
  });
}

function logicalLines(tokens: readonly Token[], file: string): Token[][] {
  const lines: Token[][] = [[]];
  const open: Token[] = [];
  for (const token of tokens) {
    if (token.kind !== "newline") lines.at(-1)?.push(token);
    else if (open.length === 0) lines.push([]);
    if (token.kind !== "sign") continue;
    if (CLOSERS[token.text]) open.push(token);
    else if (")]}".includes(token.text) && CLOSERS[open.pop()?.text ?? ""] !== token.text) {
      throw new ConfigError(`${file}:${token.line}: this ${token.text} closes nothing. Mend the brackets there.`);
    }
    if (open.length > DEEPEST)
      throw new ConfigError(`${file}:${token.line}: over ${DEEPEST} brackets are open. Close some.`);
  }
  const unclosed = open.at(-1);
  if (unclosed) throw new ConfigError(`${file}:${unclosed.line}: this ${unclosed.text} is not closed. Close it.`);
  return lines;
}

class CallReader {
  #at = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  call(): Call | undefined {
    const name = this.#take("name");
    if (name === undefined || !this.#take("sign", "(")) return undefined;
    const call: Call = { name, positional: [], named: new Map() };
    if (!this.#items(")", () => this.#argument(call))) return undefined;
    this.#take("sign", ";");
    return this.#at === this.tokens.length ? call : undefined;
  }

  #argument({ positional, named }: Call): boolean {
    const key = this.#take("name");
    if (key !== undefined && (named.has(key) || !this.#take("sign", "="))) return false;
    const value = this.#value();
    if (value === undefined) return false;
    if (key === undefined) positional.push(value);
    else named.set(key, value);
    return true;
  }

  #value(): Value | undefined {
    if (!this.#take("sign", "[")) return this.#take("string");
    const list: Value[] = [];
    const isRead = this.#items("]", () => {
      const item = this.#value();
      if (item !== undefined) list.push(item);
      return item !== undefined;
    });
    return isRead ? list : undefined;
  }

  /** Reads items with commas between them, up to `closer`. */
  #items(closer: string, readItem: () => boolean): boolean {
    while (!this.#take("sign", closer)) {
      if (!readItem()) return false;
      if (!this.#take("sign", ",")) return this.#take("sign", closer) !== undefined;
    }
    return true;
  }

  #take(kind: Token["kind"], text?: string): string | undefined {
    const token = this.tokens[this.#at];
    if (token?.kind !== kind || (text !== undefined && token.text !== text)) return undefined;
    this.#at++;
    return token.text;
  }
}

interface Token {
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
function tokenize(source: string, file: string): Token[] {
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
