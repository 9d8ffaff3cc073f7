// A stored session as the events that showed it.
// `event` entries hold those that have no entry of their own. A log may lack them, as one from the first release does:
// its messages, reports and goals then stand in for them.

import type { DoneEvent, ResultEvent } from "#agent/events.ts";
import { RECOVERED_HEADING } from "#agent/report.ts";
import type { AssistantMessage, CallRecord, Entry, UserMessage } from "#log/entry.ts";
import type { Goal } from "#log/plan.ts";
import { subjectOf } from "#text/call-summary.ts";
import type { ConversationEvent } from "./conversation.ts";

/** What a turn adds to the user's message for the model. */
const CHECK_TERMS = /\n\nYou are done when `[\s\S]*` exits 0\. It is the goal's check, and is run after your answer\.$/;
const STOPPED = /^Error \(aborted\)/m;

export function replay(entries: readonly Entry[]): ConversationEvent[] {
  const past = new Replay();
  for (const entry of entries) past.take(entry);
  return past.events;
}

export function userEvent({ text, images = [], steering }: Omit<UserMessage, "type">): ConversationEvent {
  return { type: "user", text: typedText(text), images: images.map(({ name }) => name), ...(steering && { steering }) };
}

/** A logged message as the user typed it. */
export function typedText(text: string): string {
  return text.replace(CHECK_TERMS, "");
}

/** The notices of this process, which follow the history. */
export function openingNotices(past: readonly ConversationEvent[]): ConversationEvent[] {
  return past.slice(past.findLastIndex(({ type }) => type !== "notice") + 1);
}

class Replay {
  readonly events: ConversationEvent[] = [];
  /** Where in `events` each turn begins. */
  readonly #turns: number[] = [];
  /** Where a recorded message stands until its `user` entry follows. */
  #messageAt: number | undefined;
  /** Where the last `result` or `done` entry stands until a recorded event replaces it. */
  #outlineAt: number | undefined;
  /** Where the reply to the last request belongs, unless it was recorded. Its programs may be logged before it. */
  #replyAt: number | undefined;
  #checkShown = false;
  /** Results whose output is taken from their reports. */
  readonly #results = new Map<string, ResultEvent>();
  readonly #changed = new Set<string>();
  #answer = "";
  #goal: Goal | null = null;
  #provenInTurn = false;

  take(entry: Entry): void {
    switch (entry.type) {
      case "event":
        this.#recorded(entry.event as ConversationEvent);
        break;
      case "user":
        this.#user(entry);
        break;
      case "request":
        if (!entry.purpose) this.#replyAt = this.events.push(entry);
        break;
      case "assistant":
        this.#reply(entry);
        break;
      case "call":
        this.#call(entry);
        break;
      case "result":
        this.#result({ ...entry, output: "" });
        break;
      case "report":
        this.#output(entry.id, entry.text);
        break;
      case "goal":
        this.#goal = entry.goal;
        this.#provenInTurn = entry.goal.proven;
        this.events.push(entry);
        break;
      case "goal_cleared":
        this.#goal = null;
        break;
      case "done":
        this.#done({ ...entry, text: this.#answer, goal: this.#goal, changed: [...this.#changed] });
        break;
      case "resumed":
        this.#messageAt = undefined;
        this.#outlineAt = undefined;
        break;
      case "rewind":
        this.#rewind(entry.step);
        break;
      case "program":
        this.events.push({ type: "program", id: entry.id, code: entry.code, description: entry.description });
        break;
      case "mode":
      case "undo":
      case "redo":
      case "todos":
      case "usage":
        this.events.push(entry);
        break;
    }
  }

  #recorded(event: ConversationEvent): void {
    if (event.type === "user") this.#messageAt = this.#beginTurn();
    if (event.type === "text" || event.type === "reasoning") this.#replyAt = undefined;
    if (event.type === "check") this.#checkShown = true;
    if (event.type === "result") this.#results.delete(event.program);
    if (this.#outlineAt === undefined || this.events[this.#outlineAt]?.type !== event.type) this.events.push(event);
    else {
      this.events[this.#outlineAt] = event;
      this.#outlineAt = undefined;
    }
  }

  /** Drops the last turn, or all of it from the request with this number, counted from 0. */
  #rewind(step: number | undefined): void {
    const start = (step === undefined ? this.#turns.pop() : this.#turns.at(-1)) ?? this.events.length;
    const requests = this.events.flatMap(({ type }, at) => (type === "request" && at >= start ? at : []));
    this.events.splice(step === undefined ? start : (requests[step] ?? this.events.length));
  }

  #beginTurn(): number {
    this.#changed.clear();
    this.#answer = "";
    this.#outlineAt = undefined;
    return this.events.length;
  }

  #user(message: UserMessage): void {
    if (message.program) this.#output(message.program, message.text.slice(message.text.indexOf("\n\n") + 2));
    if (message.steering) this.events.push(userEvent(message));
    if (message.from) return;
    this.#turns.push(this.#messageAt ?? this.#beginTurn());
    if (this.#messageAt === undefined) this.events.push(userEvent(message));
    this.#messageAt = undefined;
    this.#replyAt = this.events.length;
  }

  #reply({ reasoning, text, calls }: AssistantMessage): void {
    this.#answer = calls.length === 0 ? text : "";
    if (this.#replyAt === undefined) return;
    if (text) this.events.splice(this.#replyAt, 0, { type: "text", text });
    if (reasoning) this.events.splice(this.#replyAt, 0, { type: "reasoning", text: reasoning });
  }

  #call(call: CallRecord): void {
    if (call.program === "check" && !this.#checkShown)
      this.events.push({ type: "check", command: subjectOf(call.args) });
    this.#checkShown = false;
    this.events.push(call);
  }

  #result(result: ResultEvent): void {
    this.#results.set(result.program, result);
    for (const path of result.changed) this.#changed.add(path);
    this.#outlineAt = this.events.push(result) - 1;
  }

  /** A report is what the model was told of a program, which is near to what it printed. */
  #output(program: string, report: string): void {
    const result = this.#results.get(program);
    if (!result) return;
    this.#results.delete(program);
    result.output = withoutChanges(report.split(`\n${RECOVERED_HEADING}`)[0] ?? "", result);
    if (!result.ok && STOPPED.test(report)) result.error = { kind: "aborted", message: "" };
  }

  /** A `done` entry names no check, but the goal tells which one was run. */
  #done(done: DoneEvent): void {
    const { goal, status } = done;
    const outcome = this.#provenInTurn ? "passed" : status === "unproven" && "failed";
    if (goal?.check && outcome) done.check = { command: goal.check, by: goal.checkBy ?? "model", outcome };
    this.#provenInTurn = false;
    this.#outlineAt = this.events.push(done) - 1;
  }
}

/** The result lists its changed files itself. */
function withoutChanges(report: string, { changed }: ResultEvent): string {
  const paths = changed.join(", ");
  const repeats = [`Changed: ${paths}`, `Changed before it failed: ${paths}`];
  const lines = report.split("\n");
  const at = lines.findLastIndex((line) => repeats.includes(line));
  return at < 0 ? report : lines.toSpliced(at, 1).join("\n");
}
