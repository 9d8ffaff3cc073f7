// Logs the events that have no entry of their own, so that a replay shows what was shown live.

import type { AgentEvent } from "#agent/events.ts";
import type { Entry, EventEntry } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { runsCommand, subjectOf } from "#text/call-summary.ts";
import type { ConversationEvent, EventOf } from "./conversation.ts";
import { withoutCall } from "./transcript/calls.ts";
import { bounded, boundedResult, LONGEST_OUTPUT, OutputTail } from "./transcript/output.ts";

/** In characters. Once a program's commands have filled this, only a short end of each further output is logged. */
const OUTPUT_PER_PROGRAM = 16 * LONGEST_OUTPUT;
const SHORT_OUTPUT = 500;

interface HeldOutput {
  tail: OutputTail;
  eventOf(piece: ReturnType<OutputTail["read"]>): AgentEvent;
}

export class EventRecorder {
  #log: SessionLog | undefined;
  /** Held until they are whole or, for a new session, until it has a log. */
  #held: ConversationEvent[] = [];
  /** Of running commands: the session's own under `undefined`, a subagent's under its number. */
  readonly #outputs = new Map<number | undefined, HeldOutput>();
  /** The commands that are running, and the program's diff so far. Only a program's final diff is logged. */
  #running: EventOf<"running">[] = [];
  #changes: EventOf<"changes"> | undefined;
  #outputRoom = OUTPUT_PER_PROGRAM;
  #inTurn = false;
  #inProgram = false;

  /** What has been shown and is not logged yet. A replay of a running turn adds it to the log's entries. */
  get pending(): EventEntry[] {
    const outputs = [...this.#outputs.values()].map(({ tail, eventOf }) => eventOf(tail.read()));
    const changes = this.#changes ? [this.#changes] : [];
    return [...this.#held, ...changes, ...this.#conceal(this.#running), ...outputs].map((event) => ({
      type: "event",
      event: { ...event },
    }));
  }

  attach(log: SessionLog): void {
    this.#log = log;
    log.beforeAppend((entry) => this.#before(entry));
    this.#writeHeld();
  }

  take(event: ConversationEvent): void {
    switch (event.type) {
      case "user":
        this.#inTurn = true;
        if (!event.steering) this.#write(event);
        break;
      case "text":
      case "reasoning": {
        const last = this.#held.at(-1);
        if (last?.type === event.type) last.text += event.text;
        else this.#held.push({ ...event });
        break;
      }
      case "retry":
        this.#held = [];
        this.#write(event);
        break;
      case "program":
        this.#inProgram = true;
        this.#outputRoom = OUTPUT_PER_PROGRAM;
        break;
      case "check":
        this.#outputRoom = OUTPUT_PER_PROGRAM;
        this.#write(event);
        break;
      case "progress":
        this.#holdOutput(undefined, event.text, (piece) => ({ ...event, ...piece }));
        break;
      case "running":
        this.#running.push(event);
        break;
      case "call":
        if (runsCommand(event.tool)) this.#running = withoutCall(this.#running, event);
        break;
      case "changes":
        this.#changes = event;
        break;
      case "subagent_event":
        this.#takeFromSubagent(event);
        break;
      case "result":
        this.#inProgram = false;
        this.#write(boundedResult(this.#conceal(event)));
        break;
      case "notice":
        // Other notices are about this process, and would pile up with every start.
        if (this.#inTurn || this.#inProgram || event.job) this.#write(event);
        break;
      case "attempt":
        // Its diff is logged once, as it ends.
        this.#write(event.usage ? event : { type: "attempt", id: event.id, state: event.state });
        break;
      case "compaction":
      case "subagent":
        this.#write(event);
        break;
      case "done": {
        this.#inTurn = false;
        const { check } = this.#conceal(event);
        this.#write({ ...event, check: check?.detail ? { ...check, detail: bounded(check.detail) } : check });
        break;
      }
      // A turn that the end of a job starts has no message.
      case "request":
        if (!event.purpose) this.#inTurn = true;
        break;
      // These are logged where they arise.
      case "goal":
      case "todos":
      case "usage":
      case "mode":
      case "undo":
      case "redo":
      // These are no part of the history.
      case "session":
      case "opened":
      case "status":
      case "servers":
        break;
      default:
        event satisfies never;
    }
  }

  /** What was shown before an entry must be logged before it. */
  #before(entry: Entry): void {
    if (["request", "program", "assistant", "done"].includes(entry.type)) this.#writeHeld();
    if (entry.type === "call" && runsCommand(entry.tool)) this.#writeOutput(undefined);
    if (entry.type === "result" || entry.type === "done") for (const id of this.#outputs.keys()) this.#writeOutput(id);
    if (entry.type === "result") this.#endProgram();
  }

  #endProgram(): void {
    if (this.#changes?.diffs.length) this.#write(this.#changes);
    this.#changes = undefined;
    this.#running = [];
  }

  /** Only what its row shows. The subagent's own log has the rest. */
  #takeFromSubagent(wrapper: EventOf<"subagent_event">): void {
    const { id, event } = wrapper;
    if (event.type === "notice" || event.type === "retry") this.#write(wrapper);
    if (event.type === "progress")
      this.#holdOutput(id, event.text, (piece) => ({ ...wrapper, event: { ...event, ...piece } }));
    if (event.type !== "call") return;
    if (runsCommand(event.tool)) this.#writeOutput(id);
    this.#write({ ...wrapper, event: { ...event, args: { description: subjectOf(this.#conceal(event.args)) } } });
  }

  #holdOutput(id: number | undefined, text: string, eventOf: HeldOutput["eventOf"]): void {
    const output = this.#outputs.get(id) ?? { tail: new OutputTail((text) => this.#conceal(text)), eventOf };
    this.#outputs.set(id, output);
    output.tail.append(text);
  }

  #writeOutput(id: number | undefined): void {
    const output = this.#outputs.get(id);
    if (!output) return;
    this.#outputs.delete(id);
    const piece = output.tail.read(this.#outputRoom > 0 ? LONGEST_OUTPUT : SHORT_OUTPUT);
    this.#outputRoom -= piece.text.length;
    this.#write(output.eventOf(piece));
  }

  #write(event: ConversationEvent): void {
    this.#held.push(event);
    this.#writeHeld();
  }

  #writeHeld(): void {
    if (this.#log) for (const event of this.#held.splice(0)) this.#log.append({ type: "event", event });
  }

  /** Before any cut, since half a key would not be recognised. */
  #conceal<Value>(value: Value): Value {
    return this.#log ? this.#log.conceal(value) : value;
  }
}
