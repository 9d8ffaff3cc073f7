import type { UnknownWord, Word } from "../effect.ts";

export interface Option {
  /** With its dashes, as it was spelled: a long one may be abbreviated. */
  name: string;
  value?: Word | undefined;
}

export interface Grammar {
  /** Options that take a value, joined or as the next word. */
  valued?: readonly string[] | undefined;
  /** Those of them that also take the next word when abbreviated. */
  abbreviable?: readonly string[] | undefined;
  /** Short options whose value can only be joined, as in `sed -i.bak`. */
  joined?: readonly string[] | undefined;
  /** Options end at the first operand. */
  ordered?: boolean | undefined;
  /** The program knows no abbreviations. */
  exact?: boolean | undefined;
  /** Long options may have one dash, and short ones are never joined. */
  singleDash?: boolean | undefined;
}

export function list(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function unknownWord(source: string, prefix = "", many = false): UnknownWord {
  return { source, prefix, many };
}

export function textOf(word: Word): string {
  return typeof word === "string" ? word : word.source;
}

/** What a word surely starts with. */
export function startOf(word: Word): string {
  return typeof word === "string" ? word : word.prefix;
}

export function known(word: Word | undefined): string | undefined {
  return typeof word === "string" ? word : undefined;
}

export function dropStart(word: Word, length: number): Word {
  return typeof word === "string" ? word.slice(length) : { ...word, prefix: word.prefix.slice(length) };
}

/** Words joined by spaces, as `eval` joins them. */
export function joinWords(words: readonly Word[]): Word {
  const text = words.map(textOf).join(" ");
  return words.every((word) => typeof word === "string") ? text : unknownWord(text);
}

/** A program's arguments, read as getopt reads them. */
export class Arguments {
  readonly options: Option[] = [];
  readonly operands: Word[] = [];
  /** How many operands stood before `--`. */
  separator: number | undefined;
  private readonly grammar: Grammar;

  constructor(words: readonly Word[], grammar: Grammar) {
    this.grammar = grammar;
    let ended = false;
    for (let at = 0; at < words.length; at++) {
      const word = words[at] ?? "";
      const start = startOf(word);
      if (ended || start.length < 2 || !start.startsWith("-") || (start === "--" && word !== start)) {
        this.operands.push(word);
        ended ||= grammar.ordered === true;
      } else if (word === "--") {
        this.separator = this.operands.length;
        ended = true;
      } else {
        const waiting = start.startsWith("--") || grammar.singleDash ? this.readLong(word) : this.readCluster(word);
        if (waiting) waiting.value = words[++at];
      }
    }
  }

  /** The first option given that is one of `names`. */
  find(names: readonly string[] | undefined): Option | undefined {
    return names && this.options.find(({ name }) => this.isOneOf(name, names));
  }

  has(...names: string[]): boolean {
    return this.find(names) !== undefined;
  }

  values(names: readonly string[] | undefined): Word[] {
    if (!names) return [];
    return this.options.flatMap(({ name, value }) => (value !== undefined && this.isOneOf(name, names) ? [value] : []));
  }

  isOneOf(name: string, names: readonly string[]): boolean {
    if (names.includes(name)) return true;
    if (this.grammar.exact || !name.startsWith("--") || this.grammar.valued?.includes(name)) return false;
    return names.some((full) => full.startsWith(name));
  }

  /** Like `readCluster`, returns the option if its value is the next word. */
  private readLong(word: Word): Option | undefined {
    const start = startOf(word);
    const equals = start.indexOf("=");
    const option = equals < 0 ? { name: start } : { name: start.slice(0, equals), value: dropStart(word, equals + 1) };
    this.options.push(option);
    if (equals >= 0) return undefined;
    const { valued = [], abbreviable = [] } = this.grammar;
    return valued.includes(start) || this.isOneOf(start, abbreviable) ? option : undefined;
  }

  private readCluster(word: Word): Option | undefined {
    const start = startOf(word);
    for (let at = 1; at < start.length; at++) {
      const option: Option = { name: `-${start[at]}` };
      this.options.push(option);
      const valued = this.grammar.valued?.includes(option.name);
      if (!valued && !this.grammar.joined?.includes(option.name)) continue;
      const rest = dropStart(word, at + 1);
      if (rest === "") return valued ? option : undefined;
      option.value = rest;
      break;
    }
    return undefined;
  }
}
