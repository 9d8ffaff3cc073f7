// CTL, a line-based text protocol for calls. Its two forms differ in what the model is taught and shown;
// one reader takes both.
import type { ModelCall } from "#log/entry.ts";
import { type Argument, isOwn, isPlainInput, splitArguments } from "./arguments.ts";
import { CtlFrame } from "./ctl-frame.ts";
import { CUT_OFF, faultyCall } from "./fault.ts";
import { ABOUT_RESULTS, asWord, byteLength, type Form, type Listener, type Reader } from "./form.ts";
import { INVENTED, lineParts, Prose } from "./prose.ts";

export const CTL = ctlForm(
  "ctl",
  "arg code 13\nreturn 6 * 7;",
  "A number after a key is the exact length, in UTF-8 bytes, of the raw value that starts on the next line.",
  counted,
);

export const CTL_HEREDOC = ctlForm(
  "ctl-heredoc",
  "arg code <<CODE\nreturn 6 * 7;\nCODE",
  "After <<TAG, lines are raw up to one that is only TAG: choose a tag that the value does not hold.",
  heredoc,
);

function ctlForm(name: string, example: string, rule: string, block: (argument: Argument) => string): Form {
  const instruction = `To call run_code, write this frame in your reply, from the start of a line, with a new id each time:
call c1 run_code
arg description A few words for the user
${example}
end
${rule} Nothing is escaped. "arg max_output 30000" raises the bytes of output you see. Any other arg is raw text that the program reads as inputs.<key>.
${ABOUT_RESULTS}`;
  const frame = (call: ModelCall): string => {
    const lines = splitArguments(call).map((argument) => {
      return `arg ${keyOf(argument)} ${fitsInline(argument) ? argument.value : block(argument)}\n`;
    });
    return `call ${asWord(call.id)} ${asWord(call.name)}\n${lines.join("")}end\n`;
  };
  return {
    name,
    instruction,
    write: (calls) => calls.map(frame).join(""),
    reader: (listener) => new CtlReader(listener),
  };
}

function keyOf(argument: Argument): string {
  return isOwn(argument) || isPlainInput(argument.key) ? argument.key : JSON.stringify(argument.key);
}

function fitsInline(argument: Argument): boolean {
  const { key, value } = argument;
  if (isOwn(argument) && key === "max_output") return /^\d{2,}$/.test(value);
  return key !== "code" && value === value.trim() && /^[^\d<\r\n][^\r\n]{0,119}$/.test(value);
}

function counted({ value }: Argument): string {
  return `${byteLength(value)}\n${value}`;
}

/** A value that a heredoc would not give back exactly is written with a byte count instead. */
function heredoc(argument: Argument): string {
  const { value } = argument;
  const own = isOwn(argument);
  if (own ? value.endsWith("\r") : !value.endsWith("\n")) return counted(argument);
  const lines = new Set(value.split(/\r?\n/));
  const stem = own ? "CODE" : "TEXT";
  let tag = stem;
  for (let number = 2; lines.has(tag); number++) tag = `${stem}${number}`;
  return `<<${tag}\n${value}${own ? "\n" : ""}${tag}`;
}

/** A `call` line has three words at most, or more if the third is run_code. */
const CALL_START = /^[ \t]*(c|ca|cal|call([ \t]+\S+){0,2}\s*|call[ \t]+\S+[ \t]+run_code[ \t][^\n]*\n?)$/;
const SURE_CALL = /^\s*call\s+\S+\s+run_code\s*$/;
/** A digit in the second word marks it as a call's id, since prose seldom has one there. */
const LIKELY_CALL = /^\s*call\s+\S*\d/;
const FRAME_LINE = /^[ \t]{0,16}(arg[ \t]|end\r?\n)/;
const FRAME_LINE_START = /^[ \t]{0,16}(a|ar|arg|e|en|end\r?)?$/;

/** Finds the frames in a reply, as it streams. */
export class CtlReader implements Reader {
  readonly #listener: Listener;
  readonly #prose: Prose;
  /** A line such as "call me later" opens a frame only if the next line belongs in one. */
  #candidate: { line: string; next: string } | undefined;
  #frame: CtlFrame | undefined;

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#prose = new Prose(listener.prose, (start) => CALL_START.test(start));
  }

  feed(text: string): void {
    for (const part of lineParts(text)) this.#take(part);
  }

  end(cut: boolean): number {
    if (this.#candidate && !cut && this.#candidate.next.trim() === "end") this.#take("\n");
    const waiting = this.#candidate ? this.#candidate.line + this.#candidate.next : this.#prose.release();
    if (this.#frame) this.#listener.call(this.#frame.end(cut));
    else if (cut && (LIKELY_CALL.test(waiting) || SURE_CALL.test(waiting))) this.#listener.call(faultyCall(CUT_OFF));
    else if (SURE_CALL.test(waiting)) this.#listener.call(this.#open(waiting).end(false));
    else if (this.#candidate) this.#prose.say(waiting);
    else if (waiting) this.#prose.take(waiting);
    this.#prose.end();
    if (this.#prose.invented > 0) this.#listener.call(faultyCall(INVENTED));
    return this.#prose.invented;
  }

  #take(part: string): void {
    if (this.#frame) this.#takeFramed(this.#frame, part);
    else if (this.#candidate) this.#settle(this.#candidate.line, this.#candidate.next + part);
    else this.#takeProse(part);
  }

  #takeProse(part: string): void {
    const line = this.#prose.take(part);
    if (line === undefined) return;
    if (SURE_CALL.test(line)) this.#open(line);
    else this.#candidate = { line, next: "" };
  }

  #settle(line: string, next: string): void {
    this.#candidate = FRAME_LINE_START.test(next) ? { line, next } : undefined;
    if (this.#candidate) return;
    if (FRAME_LINE.test(next)) this.#open(line);
    else this.#prose.say(line);
    this.#take(next);
  }

  #open(line: string): CtlFrame {
    const [, id = "", ...name] = line.trim().split(/\s+/);
    this.#prose.frameOpens();
    this.#listener.framed(line);
    this.#frame = new CtlFrame(id, name.join(" "));
    return this.#frame;
  }

  #takeFramed(frame: CtlFrame, part: string): void {
    this.#listener.framed(part);
    const call = frame.take(part);
    if (!call) return;
    this.#frame = undefined;
    this.#listener.call(call);
  }
}
