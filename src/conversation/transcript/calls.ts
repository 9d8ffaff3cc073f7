import type { CallEvent, RunningEvent } from "#agent/events.ts";
import { runsCommand, subjectOf } from "#text/call-summary.ts";
import { OutputTail } from "./output.ts";

export const MOST_LISTED = 300;
/** Extra rows for refusals and failures, which a flood of reads must not hide. */
const MOST_FAILURES = 50;
/** A larger group is shown as one row. Commands differ more than reads do, so more of them are listed. */
const MOST_ALIKE = 3;
const MOST_ALIKE_COMMANDS = 8;

/** What is shown of a call. Its arguments, which can be whole files, are not kept. */
export interface CallRow
  extends Pick<CallEvent, "tool" | "ms" | "exitCode" | "rule" | "origin" | "reason" | "error" | "staged"> {
  number: number;
  subject: string;
  outcome: "ok" | "failed" | "refused";
  output?: OutputTail;
}

/** Calls of one tool that ended the same way, whatever came between them. */
export interface CallGroup {
  count: number;
  ms: number;
  first: CallRow;
  last: CallRow;
}

/** A program's calls, in bounded memory however many they are. */
export class Calls {
  count = 0;
  refused = 0;
  readonly rows: CallRow[] = [];
  /** The commands that have started and not ended. */
  running: RunningEvent[] = [];
  /** Of the command that is running. Its call is reported only once it is over. */
  output: OutputTail | undefined;
  readonly #groups = new Map<string, CallGroup>();

  progress(text: string, skippedLines?: number): void {
    this.output ??= new OutputTail();
    this.output.append(text, skippedLines);
  }

  add({ tool, args, decision, ok, ms, exitCode, rule, origin, reason, error, staged }: CallEvent): void {
    const outcome = decision === "deny" ? "refused" : ok && !exitCode ? "ok" : "failed";
    const output = runsCommand(tool) ? this.output : undefined;
    if (output) this.output = undefined;
    if (this.running.length > 0) this.running = withoutCall(this.running, { tool, args });
    if (outcome === "refused") this.refused++;
    const facts = { tool, ms, exitCode, rule, origin, reason, error, staged };
    const row: CallRow = { ...facts, number: ++this.count, subject: subjectOf(args), outcome, output };
    const group = this.groupOf(row);
    group.count++;
    group.ms += ms;
    group.last = row;
    const room = MOST_LISTED + (outcome === "ok" ? 0 : MOST_FAILURES);
    if (this.rows.length < room || !isLarge(group)) this.rows.push(row);
  }

  groupOf(row: CallRow): CallGroup {
    const key = `${row.tool}\n${row.outcome}\n${row.outcome === "refused" ? row.rule : ""}`;
    const group = this.#groups.get(key) ?? { count: 0, ms: 0, first: row, last: row };
    this.#groups.set(key, group);
    return group;
  }

  /** Whether a call's row already gives the reason that ends this message. */
  explains(message: string): boolean {
    return [...this.#groups.values()].some(({ last }) => message.endsWith(faultOf(last) || "\0"));
  }
}

/** `running` less the command that this call ends. */
export function withoutCall(running: RunningEvent[], { tool, args }: Pick<CallEvent, "tool" | "args">): RunningEvent[] {
  const at = running.findIndex((command) => command.tool === tool && subjectOf(command.args) === subjectOf(args));
  return at < 0 ? running : running.toSpliced(at, 1);
}

export function isLarge({ count, last }: CallGroup): boolean {
  return count > (runsCommand(last.tool) ? MOST_ALIKE_COMMANDS : MOST_ALIKE);
}

/** Why a call failed or was refused. */
export function faultOf({ outcome, reason, error }: CallRow): string | undefined {
  return outcome === "refused" ? reason : error;
}
