// Finds the CTL frames in a reply, as it streams.
import { CtlFrame } from "./ctl-frame.ts";
import { CUT_OFF, faultyCall } from "./fault.ts";
import type { Listener, Reader } from "./form.ts";
import { INVENTED, lineParts, Prose } from "./prose.ts";

/** A `call` line has three words at most, or more if the third is run_code. */
const CALL_START = /^[ \t]*(c|ca|cal|call([ \t]+\S+){0,2}\s*|call[ \t]+\S+[ \t]+run_code[ \t][^\n]*\n?)$/;
const SURE_CALL = /^\s*call\s+\S+\s+run_code\s*$/;
/** A digit in the second word marks it as a call's id, since prose seldom has one there. */
const LIKELY_CALL = /^\s*call\s+\S*\d/;
const FRAME_LINE = /^[ \t]{0,16}(arg[ \t]|end\r?\n)/;
const FRAME_LINE_START = /^[ \t]{0,16}(a|ar|arg|e|en|end\r?)?$/;

export class CtlReader implements Reader {
  readonly #listener: Listener;
  readonly #prose: Prose;
  /** A line such as "call me later" opens a frame only if the next line belongs in one. */
  #doubt: { line: string; next: string } | undefined;
  #frame: CtlFrame | undefined;

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#prose = new Prose(listener.prose, (start) => CALL_START.test(start));
  }

  feed(text: string): void {
    for (const part of lineParts(text)) this.#take(part);
  }

  end(cut: boolean): number {
    if (this.#doubt && !cut && this.#doubt.next.trim() === "end") this.#take("\n");
    const waiting = this.#doubt ? this.#doubt.line + this.#doubt.next : this.#prose.release();
    if (this.#frame) this.#listener.call(this.#frame.end(cut));
    else if (cut && (LIKELY_CALL.test(waiting) || SURE_CALL.test(waiting))) this.#listener.call(faultyCall(CUT_OFF));
    else if (SURE_CALL.test(waiting)) this.#listener.call(this.#open(waiting).end(false));
    else if (this.#doubt) this.#prose.say(waiting);
    else if (waiting) this.#prose.take(waiting);
    this.#prose.end();
    if (this.#prose.invented > 0) this.#listener.call(faultyCall(INVENTED));
    return this.#prose.invented;
  }

  #take(part: string): void {
    if (this.#frame) this.#takeFramed(this.#frame, part);
    else if (this.#doubt) this.#settle(this.#doubt.line, this.#doubt.next + part);
    else this.#takeProse(part);
  }

  #takeProse(part: string): void {
    const line = this.#prose.take(part);
    if (line === undefined) return;
    if (SURE_CALL.test(line)) this.#open(line);
    else this.#doubt = { line, next: "" };
  }

  #settle(line: string, next: string): void {
    this.#doubt = FRAME_LINE_START.test(next) ? { line, next } : undefined;
    if (this.#doubt) return;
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
