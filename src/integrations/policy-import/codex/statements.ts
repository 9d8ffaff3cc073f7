// Reads calls whose arguments are written out. Nothing is evaluated, so any other statement is only quoted.
import { ConfigError } from "#guards/config/config-error.ts";
import { type Token, tokenize } from "./tokens.ts";

export type Value = string | Value[];

export interface Call {
  name: string;
  positional: Value[];
  named: Map<string, Value>;
}

export interface Statement {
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
  readonly #tokens: readonly Token[];
  #at = 0;

  constructor(tokens: readonly Token[]) {
    this.#tokens = tokens;
  }

  call(): Call | undefined {
    const name = this.#take("name");
    if (name === undefined || !this.#take("sign", "(")) return undefined;
    const call: Call = { name, positional: [], named: new Map() };
    if (!this.#items(")", () => this.#argument(call))) return undefined;
    this.#take("sign", ";");
    return this.#at === this.#tokens.length ? call : undefined;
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
    const token = this.#tokens[this.#at];
    if (token?.kind !== kind || (text !== undefined && token.text !== text)) return undefined;
    this.#at++;
    return token.text;
  }
}
