// The parent's side of one program: serves its calls, keeps its clock, and enforces its limits.
import { createClock, limitError } from "./limits.ts";
import type { Line } from "./lines.ts";
import type { CallOutcome, ProgramError, ProgramHost, ProgramOutcome } from "./program.ts";
import { type Answer, type LimitName, MB, PROGRAM_FILE, type Report, type Start } from "./protocol.ts";

/** A connection to a runner in a process or a worker. */
export interface Link {
  send(line: string): void;
  /** The next lines from the runner, or nothing once it is gone and all it said has been read. One that `isIdle` says nothing until it is sent a line. */
  receive(isIdle?: boolean): Promise<Line[] | undefined>;
  kill(): void;
}

export const ABORTED: ProgramError = { kind: "aborted", message: "The program was cancelled." };

/** Room for what the protocol puts around a value. */
const ENVELOPE_BYTES = 128;
/** Answers go in batches of about this size, since the guest holds a batch's text and its values at once. */
const BATCH_LENGTH = 4 * MB;
const FRAME = new RegExp(`${PROGRAM_FILE.replace(".", "\\.")}:(\\d+)`);

type Call = Extract<Report, { type: "call" }>;

export class Supervisor {
  /** Whether the runner took the program. If it did not, nothing ran. */
  started = false;
  private outcome: ProgramOutcome | undefined;
  private killed = false;
  private idle = false;
  private calls: Call[] = [];
  private running = 0;
  private answers: string[] = [];
  private flushTimer: ReturnType<typeof setTimeout> | undefined;
  private alarmMs: number | undefined;
  private alarmTimer: ReturnType<typeof setTimeout> | undefined;
  private state: string | undefined;
  private printedBytes = 0;
  private readonly maxBytes: number;
  private readonly clock: ReturnType<typeof createClock>;

  constructor(
    private readonly link: Link,
    private readonly start: Start,
    private readonly host: ProgramHost,
  ) {
    this.maxBytes = start.limits.valueMb * MB;
    this.clock = createClock(start.limits.seconds, () => this.stopAt("time"));
  }

  async run(signal: AbortSignal): Promise<ProgramOutcome> {
    const abort = () => this.stop(ABORTED);
    signal.addEventListener("abort", abort);
    try {
      this.link.send(JSON.stringify(this.start));
      // A killed runner is read to its end, for what the program had printed.
      while (!this.outcome || this.killed) {
        const lines = await this.link.receive(this.idle);
        if (!lines) break;
        for (const line of lines) this.onLine(line);
      }
    } catch (error) {
      this.stop(broken(String(error)));
    }
    signal.removeEventListener("abort", abort);
    this.clock.pause();
    clearTimeout(this.alarmTimer);
    const outcome = this.outcome ?? this.stop(broken("its process ended"));
    return this.state === undefined ? outcome : { ...outcome, state: this.state };
  }

  private onLine({ text, bytes }: Line): void {
    const report: Report = JSON.parse(text);
    if (report.type === "print") this.print(report, bytes - '{"type":"print","values":}'.length);
    else if (!this.outcome) this.follow(report, bytes > this.maxBytes + ENVELOPE_BYTES);
  }

  private follow(report: Exclude<Report, { type: "print" }>, tooLarge: boolean): void {
    switch (report.type) {
      case "started":
        this.started = true;
        this.clock.resume();
        break;
      case "call":
        if (tooLarge) this.stopAt("arguments");
        else this.calls.push(report);
        break;
      case "idle":
        this.clock.pause(report.ms);
        this.serveCalls();
        this.setAlarm();
        break;
      case "alarm":
        this.alarmMs = report.ms;
        break;
      case "state":
        this.state = report.json;
        break;
      case "returned":
        if (tooLarge) this.stopAt("return");
        else this.outcome = { ok: true, value: report.value };
        break;
      case "failed": {
        const { kind, message, line, stack } = report;
        this.outcome = { ok: false, error: located({ kind, message }, line ?? lineOf(stack)) };
        break;
      }
      case "limit":
        this.stopAt(report.limit, report.stack);
        break;
      case "broken":
        this.stop(broken(report.message));
        break;
    }
  }

  private print({ values, data }: Extract<Report, { type: "print" }>, bytes: number): void {
    this.printedBytes += bytes - (data?.length ?? 0);
    if (this.printedBytes > this.maxBytes) this.stopAt("output");
    else this.host.print(values, data ? JSON.parse(data) : undefined);
  }

  private serveCalls(): void {
    for (const call of this.calls.splice(0)) {
      if (this.outcome) return;
      const outcome = this.host.call(call.tool, call.args);
      if (outcome instanceof Promise) void this.answerLater(call, outcome);
      else this.answer(call, outcome);
    }
    this.idle = true;
    this.flush();
  }

  /** Waiting for a timer is the program's own time, unless it waits for a call as well. */
  private setAlarm(): void {
    const ms = this.alarmMs;
    this.alarmMs = undefined;
    if (ms === undefined || !this.idle || this.outcome) return;
    const ownTime = this.running === 0;
    const since = performance.now();
    if (ownTime) this.clock.resume();
    this.alarmTimer = setTimeout(() => {
      if (ownTime) this.clock.pause(performance.now() - since);
      if (!this.outcome) this.wake();
    }, ms);
  }

  private async answerLater(call: Call, outcome: Promise<CallOutcome>): Promise<void> {
    this.running++;
    this.answer(call, await outcome);
    // While other calls run, a short wait puts the answers that are ready together into one batch.
    if (--this.running === 0) this.flush();
    else this.flushTimer ??= setTimeout(() => this.flush(), 0);
  }

  private answer(call: Call, outcome: CallOutcome): void {
    if (this.outcome) return;
    const json = answerJson(call, outcome);
    if (isLarger(json, this.maxBytes + ENVELOPE_BYTES)) this.stopAt("result");
    else this.answers.push(json);
  }

  private flush(): void {
    clearTimeout(this.flushTimer);
    this.flushTimer = undefined;
    if (this.idle && !this.outcome && this.answers.length > 0) this.wake();
  }

  private wake(): void {
    clearTimeout(this.alarmTimer);
    let length = 0;
    const overflow = this.answers.findIndex((json, index) => {
      length += json.length;
      return index > 0 && length > BATCH_LENGTH;
    });
    const batch = this.answers.splice(0, overflow < 0 ? this.answers.length : overflow);
    this.idle = false;
    this.link.send(`[${batch.join(",")}]`);
    this.clock.resume();
  }

  private stopAt(limit: LimitName, stack?: string): void {
    this.stop(located(limitError(limit, this.start.limits), lineOf(stack)));
  }

  private stop(error: ProgramError): ProgramOutcome {
    this.outcome ??= { ok: false, error };
    this.killed = true;
    this.link.kill();
    return this.outcome;
  }
}

function answerJson({ id, tool }: Call, outcome: CallOutcome): string {
  try {
    return JSON.stringify({ id, ...outcome } satisfies Answer);
  } catch (error) {
    const message = `${tool} ran, but its result is not JSON data (${error}).`;
    return JSON.stringify({ id, ok: false, failure: { code: "failed", message } } satisfies Answer);
  }
}

function isLarger(text: string, bytes: number): boolean {
  // A UTF-16 unit takes one to three bytes, which settles most texts without encoding them.
  if (text.length * 3 <= bytes) return false;
  return text.length > bytes || new TextEncoder().encode(text).length > bytes;
}

function lineOf(stack = ""): number | undefined {
  return Number(FRAME.exec(stack)?.[1]) || undefined;
}

function located(error: ProgramError, line: number | undefined): ProgramError {
  return line === undefined ? error : { ...error, line };
}

export function broken(cause: string): ProgramError {
  return { kind: "runtime", message: `The sandbox failed (${cause}). The next program gets a new one.` };
}
