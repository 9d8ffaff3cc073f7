// The inside of one CTL frame: what follows its `call` line, up to `end`.
import { type Argument, argumentsFault, isOwn, joinArguments } from "./arguments.ts";
import { type CarriedCall, CUT_OFF, faultyCall, malformedCall } from "./fault.ts";
import { byteLength, bytesOfUnit } from "./form.ts";

const ARG = /^arg[ \t]+("(?:[^"\\]|\\.)*"|\S+)(?:[ \t]+(.*))?$/s;
const HEREDOC = /^<<[ \t]*(["']?)([^\s"']+)\1$/;
const LONGEST_QUOTE = 60;

interface Counted {
  argument: Argument;
  declared: number;
  left: number;
  /** Everything since its `arg` line, for working out what the count should have been. */
  following: string;
}

export class CtlFrame {
  readonly #id: string;
  readonly #name: string;
  readonly #arguments: Argument[] = [];
  #line = "";
  /** The last argument, if it has a byte count. */
  #counted: Counted | undefined;
  /** A counted value has ended in mid-line, so nothing more may be on that line. */
  #midLine = false;
  #heredoc: { argument: Argument; endings: string[] } | undefined;
  /** Once set, nothing more is read: what follows may be the inside of a value. */
  #fault: string | undefined;

  constructor(id: string, name: string) {
    this.#id = id;
    this.#name = name;
    if (!id || !/^\S+$/.test(name)) this.#fault = 'its first line must be "call <id> run_code", and no more';
  }

  /** `part` is from `lineParts`. Gives the call once its `end` line is whole. */
  take(part: string): CarriedCall | undefined {
    if (this.#counted) this.#counted.following += part;
    if (this.#fault) return undefined;
    const rest = this.#counted ? this.#takeCounted(this.#counted, part) : part;
    this.#line += rest;
    return rest.endsWith("\n") ? this.#takeLine() : undefined;
  }

  /** The reply has ended inside the frame. In a cut one, a last `end` may be the start of another word. */
  end(cut: boolean): CarriedCall {
    const call = !cut && !this.#fault && this.#line ? this.#takeLine() : undefined;
    if (call) return call;
    if (cut && !this.#fault) return faultyCall(CUT_OFF, this.#id);
    return malformedCall(this.#miscount() ?? this.#fault ?? this.#missing(), this.#id);
  }

  /** Gives what is left of `part` after the value. */
  #takeCounted(counted: Counted, part: string): string {
    if (counted.left <= 0) return part;
    let length = 0;
    while (length < part.length && counted.left > 0) counted.left -= bytesOfUnit(part.charCodeAt(length++));
    counted.argument.value += part.slice(0, length);
    this.#midLine = part[length - 1] !== "\n";
    if (counted.left < 0) this.#fault = `the byte count of arg ${counted.argument.key} ends inside a character`;
    return this.#fault ? "" : part.slice(length);
  }

  #takeLine(): CarriedCall | undefined {
    const line = this.#line;
    const words = line.trim();
    const midLine = this.#midLine;
    this.#line = "";
    this.#midLine = false;
    if (this.#heredoc) this.#takeHeredoc(this.#heredoc.argument, this.#heredoc.endings, line);
    else if (midLine && !/^\r?\n?$/.test(line)) this.#fault = `a counted value is followed by ${quote(words)}`;
    else if (words === "end") return this.#confirm();
    else if (words !== "") this.#takeArg(words, line.slice(0, line.length - line.trimStart().length));
    return undefined;
  }

  #takeHeredoc(argument: Argument, endings: string[], line: string): void {
    if (!endings.includes(line.replace(/\r?\n$/, ""))) {
      argument.value += line;
      return;
    }
    // An input is whole lines, as a file's text is.
    if (isOwn(argument)) argument.value = argument.value.replace(/\r?\n$/, "");
    this.#heredoc = undefined;
  }

  #takeArg(words: string, indent: string): void {
    const [, key, given = ""] = ARG.exec(words) ?? [];
    const argument = key === undefined ? undefined : argumentNamed(key);
    if (!argument) {
      this.#fault = `the line ${quote(words)} is neither "arg <key> …" nor "end"`;
      return;
    }
    this.#arguments.push(argument);
    this.#counted = undefined;
    const tag = HEREDOC.exec(given)?.[2];
    if (tag) this.#heredoc = { argument, endings: [tag, indent + tag] };
    else if (isCount(argument, given)) this.#counted = { argument, declared: +given, left: +given, following: "" };
    else argument.value = given;
  }

  #confirm(): CarriedCall | undefined {
    this.#fault = argumentsFault(this.#name, this.#arguments);
    if (!this.#fault) return { id: this.#id, name: this.#name, arguments: joinArguments(this.#name, this.#arguments) };
    this.#counted = undefined;
    return undefined;
  }

  #miscount(): string | undefined {
    if (!this.#counted) return undefined;
    const { argument, declared, following } = this.#counted;
    const length = following.search(/(^|\r?\n)(end\r?(\n|$)|arg \S)/);
    const actual = byteLength(following.slice(0, length));
    if (length < 0 || actual === declared) return undefined;
    const { key } = argument;
    return `arg ${key} declares ${declared} bytes, but ${actual} bytes of UTF-8 come before the next "arg" or "end" line (to spare counting, write "arg ${key} <<TAG", the lines, then "TAG")`;
  }

  #missing(): string {
    if (!this.#heredoc) return 'it has no "end" line';
    return `arg ${this.#heredoc.argument.key} is never closed by a line that is only "${this.#heredoc.endings[0]}"`;
  }
}

/** A key in JSON's quotes names an input, whatever is in it. */
function argumentNamed(key: string): Argument | undefined {
  if (!key.startsWith('"')) return { key, value: "" };
  try {
    return { key: JSON.parse(key), value: "", input: true };
  } catch {
    return undefined;
  }
}

/** `arg max_output 2000` is the value itself, since that number is never ten digits long. */
function isCount(argument: Argument, given: string): boolean {
  return isOwn(argument) && argument.key === "max_output" ? /^\d$/.test(given) : /^\d+$/.test(given);
}

function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}
