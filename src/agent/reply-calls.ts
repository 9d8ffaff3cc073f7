import { messageOf } from "#guards/errors.ts";
import type { AssistantMessage, ModelCall, Report } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import type { Model } from "#model/providers/provider.ts";
import type { SessionContext } from "./context/session-context.ts";
import type { Emit } from "./events.ts";
import type { Programs } from "./programs.ts";
import { type InvalidCall, type ProgramRequest, readCall, repairCall } from "./run-code.ts";

/** Characters kept from the previous piece, so that a tool's name is found when it is split over two. */
const OVERLAP = 24;

/** Points in a reply that are worth timing, and that no front end shows. */
export type Moment = "first_token" | "call_confirmed" | "reply_end";
export type TimedEmit = Emit & { mark?(moment: Moment): void };

/** What one step of the loop works with. */
export interface StepContext {
  model: Model;
  log: SessionLog;
  context: SessionContext;
  emit: Emit;
  /** The names in the SDK. */
  tools: readonly string[];
  /** The user's choice of a report's bytes, unless its call asks for another amount or the window is filling. */
  outputCap?: number;
  /** Loaded on first use: a turn that only talks needs no sandbox, tools or guards. */
  programs(): Promise<Programs>;
}

/** The calls of one reply. They run one after another, some while the reply still streams. */
export class ReplyCalls {
  readonly #loop: StepContext;
  readonly #signal: AbortSignal;
  readonly #emit: TimedEmit;
  /** As the log keeps them. */
  readonly #calls: ModelCall[] = [];
  readonly #reports: Promise<Report>[] = [];
  #recent = "";

  constructor(loop: StepContext, signal: AbortSignal) {
    this.#loop = loop;
    this.#signal = signal;
    this.#emit = loop.emit;
  }

  /** What a program needs starts while the rest of it streams. A failure is ignored here: the run reports it. */
  warm(piece: string): void {
    this.#emit.mark?.("first_token");
    const text = this.#recent + piece;
    this.#recent = text.slice(-OVERLAP);
    this.#loop.programs().then(
      (programs) => programs.warm(text),
      () => {},
    );
  }

  start(call: ModelCall): void {
    this.#run(this.#admit(call), call, false);
  }

  /** Logs the reply, then runs the calls that have not started, and logs every report. */
  async finish(message: AssistantMessage, cut: boolean, onLogged?: () => void): Promise<void> {
    const { log } = this.#loop;
    this.#emit.mark?.("reply_end");
    const rest = message.calls.slice(this.#calls.length).map((call) => ({ call, id: this.#admit(call) }));
    if (message.text.trim() || this.#calls.length > 0) log.append({ ...message, calls: this.#calls });
    onLogged?.();
    for (const { call, id } of rest) this.#run(id, call, cut);
    for (const report of this.#reports) log.append(await report);
  }

  #admit(call: ModelCall): string {
    const taken = this.#calls.map(({ id }) => id);
    const mended = repairCall(call, taken, `call_${this.#loop.log.length}_${taken.length}`);
    this.#calls.push(mended);
    return mended.id;
  }

  #run(id: string, call: ModelCall, cut: boolean): void {
    const place = this.#reports.length;
    const request = readCall({ ...call, id }, cut, this.#loop.tools);
    if ("code" in request) this.#emit.mark?.("call_confirmed");
    const after = this.#reports.at(-1) ?? Promise.resolve();
    const report = after.then(() => this.#report(request, this.#calls.length - place));
    this.#reports.push(
      report.catch((error) => ({ type: "report", id, ok: false, text: `Not run: ${messageOf(error)}` })),
    );
  }

  async #report(request: ProgramRequest | InvalidCall, waiting: number): Promise<Report> {
    const { model, context, outputCap, programs } = this.#loop;
    const unrun = (text: string): Report => ({ type: "report", id: request.id, ok: false, text });
    if (this.#signal.aborted) return unrun("Not run: the turn was interrupted.");
    if ("advice" in request) return unrun(request.advice);
    const maxOutput = context.reportBytes(model, request.maxOutput ?? outputCap, waiting);
    return (await (await programs()).run({ ...request, maxOutput }, this.#signal)).report;
  }
}
