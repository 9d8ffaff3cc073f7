// Prints the event stream: as plain lines, for any terminal and for logs, or as JSON lines.

import type {
  AgentEvent,
  AttemptEvent,
  ChangesEvent,
  Emit,
  ResultEvent,
  RunningEvent,
  SubagentEvent,
} from "#agent/events.ts";
import type { ConversationEvent } from "#conversation/conversation.ts";
import { diffsText, totalCounts } from "#conversation/transcript/diffs.ts";
import { ATTEMPT_STATES } from "#conversation/transcript/items.ts";
import { summaryOf, undoWords } from "#conversation/transcript/wording.ts";
import type { CallRecord } from "#log/entry.ts";
import { callSummary, subjectOf } from "#text/call-summary.ts";
import { spending } from "#text/figures.ts";
import { plainOutput, printable, shortened } from "#text/printable.ts";
import { stdout, type Write } from "./process.ts";

interface TextViewOptions {
  write: Write;
  /** Show the model's words as they stream. Otherwise its answer is left to the caller. */
  streamText?: boolean;
  showCode?: boolean;
  /** For someone who is watching: each command as it starts, and each program's diff. */
  showWork?: boolean;
}

/** How many calls in a row to one tool are printed, and how many lines of one command's output. */
const MOST_ALIKE = 5;
const MOST_OUTPUT_LINES = 20;
const MOST_DIFF_LINES = 40;
const LONG_WAIT_MS = 10_000;

const SUBAGENT_ENDINGS = { ok: "finished", error: "failed", interrupted: "stopped" };

export class TextView {
  readonly #subagents = new Map<number, TextView>();
  #midLine = false;
  #said = "";
  #retried = "";
  #changes: ChangesEvent | undefined;
  #alike = { tool: "", count: 0 };
  #output = { partial: "", lines: 0 };

  constructor(private readonly options: TextViewOptions) {}

  readonly show = (event: ConversationEvent): void => {
    switch (event.type) {
      case "text":
        this.#text(event.text);
        break;
      case "program":
        this.#program(event.description, event.code);
        break;
      case "retry":
        this.#said = "";
        this.#retry(event);
        break;
      case "compaction":
        this.line(`Compacted the history from about ${event.before} to ${event.after} tokens.`);
        break;
      case "check":
        this.#program("the goal's check", event.command);
        break;
      case "progress":
        this.#progress(event.text);
        break;
      case "running":
        this.#running(event);
        break;
      case "changes":
        this.#changes = event;
        break;
      case "call":
        this.#call(event);
        break;
      case "result":
        this.#result(event);
        break;
      case "notice":
        this.line(event.program ? `  note    ${shortened(event.text, 400)}` : event.text);
        break;
      case "subagent":
        this.#subagent(event);
        break;
      case "attempt":
        if (event.state !== "working") this.line(`  [attempt ${event.id}] ${attemptLine(event)}`);
        break;
      case "subagent_event":
        this.#subagents.get(event.id)?.show(event.event);
        break;
      case "done":
        this.#said = "";
        this.#endLine();
        for (const line of summaryOf(event)) this.line(line);
        break;
      case "undo":
      case "redo":
        this.line(undoWords(event).en);
        break;
      case "user":
      case "opened":
      case "status":
      case "servers":
      case "mode":
      case "session":
      case "request":
      case "reasoning":
      case "goal":
      case "todos":
      case "usage":
        break;
      default:
        event satisfies never;
    }
  };

  /** Several subagents can work at once, so each line names its subagent. */
  #subagent({ id, agent, description, status }: SubagentEvent): void {
    const write: Write = (text) => {
      for (const line of text.trimEnd().split("\n")) this.line(`  [${agent} ${id}] ${line}`);
    };
    if (status === "running") this.#subagents.set(id, new TextView({ write, showCode: this.options.showCode }));
    else this.#subagents.delete(id);
    write(status === "running" ? `started: ${shortened(description, 100)}` : SUBAGENT_ENDINGS[status]);
  }

  #text(text: string): void {
    if (!this.options.streamText) {
      this.#said += text;
      return;
    }
    this.options.write(printable(text));
    this.#midLine = !text.endsWith("\n");
  }

  /** The same failure is printed again only before a long wait. */
  #retry({ attempt, most, waitMs, reason }: Extract<AgentEvent, { type: "retry" }>): void {
    if (attempt > 1 && reason === this.#retried && waitMs < LONG_WAIT_MS) return;
    this.#retried = reason;
    this.line(`Retry ${attempt} of ${most} in ${(waitMs / 1000).toFixed(1)} s: ${reason}`);
  }

  #program(description: string, code: string): void {
    // Text before a program is not the final answer, which the caller prints.
    if (this.#said.trim()) this.line(this.#said.trim());
    this.#said = "";
    this.line(`* ${shortened(description, 100) || "program"}`);
    if (this.options.showCode) this.line(code.trimEnd().replace(/^/gm, "  | "));
  }

  #running({ tool, args }: RunningEvent): void {
    const isOneOfMany = this.#alike.tool.startsWith(`${tool} `) && this.#alike.count >= MOST_ALIKE;
    if (this.options.showWork && !isOneOfMany) this.line(`  $ ${shortened(subjectOf(args), 160)}`);
  }

  #printDiffs(): void {
    const lines = diffsText(this.#changes?.diffs ?? [])
      .split("\n")
      .filter(Boolean);
    this.#changes = undefined;
    if (!this.options.showWork) return;
    for (const line of lines.slice(0, MOST_DIFF_LINES)) this.line(`    ${line}`);
    if (lines.length > MOST_DIFF_LINES)
      this.line(`    (${lines.length - MOST_DIFF_LINES} more lines; /diff shows them)`);
  }

  #progress(text: string): void {
    const lines = (this.#output.partial + text).split("\n");
    this.#output.partial = lines.pop()?.slice(0, 400) ?? "";
    for (const line of lines) {
      if (++this.#output.lines <= MOST_OUTPUT_LINES) this.line(`    > ${shortened(plainOutput(line), 160)}`);
    }
  }

  #call({ tool, args, decision, rule, reason, ok, error, exitCode }: CallRecord): void {
    if (this.#output.partial) this.#progress("\n");
    if (this.#output.lines > MOST_OUTPUT_LINES)
      this.line(`    > (${this.#output.lines - MOST_OUTPUT_LINES} more lines)`);
    this.#output.lines = 0;

    const outcome = decision === "deny" ? "refused" : !ok ? "failed" : exitCode ? `exit ${exitCode}` : "ok";
    if (this.#alike.tool !== `${tool} ${outcome}`) this.#endRun(`${tool} ${outcome}`);
    if (++this.#alike.count > MOST_ALIKE) return;
    this.line(`  ${outcome.padEnd(7)} ${callSummary(tool, args)}`);
    if (decision === "deny") this.line(`          [${rule}] ${shortened(reason, 400)}`);
    if (error) this.line(`          ${shortened(error, 400)}`);
  }

  #endRun(next = ""): void {
    const { tool, count } = this.#alike;
    if (count > MOST_ALIKE) this.line(`          and ${count - MOST_ALIKE} more: ${tool}`);
    this.#alike = { tool: next, count: 0 };
  }

  #result({ changed, error }: ResultEvent): void {
    this.#endRun();
    if (changed.length > 0) this.line(`  changed ${shortened(changed.join(", "), 400)}`);
    this.#printDiffs();
    if (!error || error.kind === "aborted") return;
    const where = error.line ? ` at line ${error.line}` : "";
    // A call's failure has just been shown with the call.
    const detail = error.kind === "denied" || error.kind === "tool" ? "" : `: ${shortened(error.message, 400)}`;
    this.line(`  stopped${where} (${error.kind})${detail}`);
  }

  line(text: string): void {
    this.#endLine();
    this.options.write(`${printable(text)}\n`);
  }

  #endLine(): void {
    if (this.#midLine) this.options.write("\n");
    this.#midLine = false;
  }
}

/** A write costs as much as a tool call, so call events in quick succession are buffered and written together. */
const HOLD_MS = 10;
const HOLD_LENGTH = 32 * 1024;

/** These repeat a call's arguments or hold the text of files, which a script's log should not get unasked. */
function isForDrawing(event: AgentEvent): boolean {
  return event.type === "subagent_event" ? isForDrawing(event.event) : ["running", "changes"].includes(event.type);
}

function attemptLine({ state, diffs, usage }: AttemptEvent): string {
  const { added, removed } = totalCounts(diffs ?? []);
  return [ATTEMPT_STATES[state][0].en, usage && `+${added} -${removed}`, usage && spending(usage)]
    .filter(Boolean)
    .join(", ");
}

/** `--json`: one event a line. */
export function jsonView(): Emit {
  let held = "";
  let timer: ReturnType<typeof setTimeout> | undefined;
  function write(): void {
    clearTimeout(timer);
    timer = undefined;
    const lines = held;
    held = "";
    if (lines) stdout(lines);
  }
  process.on("exit", write);
  return (event) => {
    if (isForDrawing(event)) return;
    held += `${JSON.stringify(event)}\n`;
    if (event.type !== "call" || held.length > HOLD_LENGTH) write();
    else timer ??= setTimeout(write, HOLD_MS);
  };
}
