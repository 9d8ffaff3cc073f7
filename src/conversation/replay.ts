// A stored session as the events that showed it.
import type { DoneEvent, ResultEvent } from "../agent/events.ts";
import type { AssistantMessage, CallRecord, Entry, UserMessage } from "../session/entry.ts";
import type { Goal } from "../session/plan.ts";
import { subjectOf } from "../text/call-summary.ts";
import type { ConversationEvent } from "./conversation.ts";

export function replay(entries: readonly Entry[]): ConversationEvent[] {
  const past = new Past();
  for (const entry of entries) past.take(entry);
  return past.events;
}

export function userEvent({ text, images = [], steering }: Omit<UserMessage, "type">): ConversationEvent {
  return { type: "user", text, images: images.map(({ name }) => name), ...(steering && { steering }) };
}

class Past {
  readonly events: ConversationEvent[] = [];
  /** Where in `events` each turn begins. */
  readonly #turns: number[] = [];
  readonly #results = new Map<string, ResultEvent>();
  readonly #changed = new Set<string>();
  /** A program can start before its reply is logged, yet the reply's text was shown first. */
  #replyAt = 0;
  #answer = "";
  #goal: Goal | null = null;
  #provenInTurn = false;

  take(entry: Entry): void {
    switch (entry.type) {
      case "user":
        this.#user(entry);
        break;
      case "request":
        if (!entry.purpose) this.#replyAt = this.events.push(entry);
        break;
      case "assistant":
        this.#reply(entry);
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
      case "rewind":
        this.events.splice(this.#turns.pop() ?? this.events.length);
        break;
      case "call":
        this.#call(entry);
        break;
      case "mode":
      case "undo":
      case "redo":
      case "program":
      case "todos":
      case "usage":
        this.events.push(entry);
        break;
    }
  }

  #user(message: UserMessage): void {
    if (message.program) this.#output(message.program, message.text.slice(message.text.indexOf("\n\n") + 2));
    if (message.from && !message.steering) return;
    if (!message.steering) {
      this.#turns.push(this.events.length);
      this.#changed.clear();
      this.#answer = "";
    }
    this.#replyAt = this.events.push(userEvent(message));
  }

  #reply({ reasoning, text, calls }: AssistantMessage): void {
    if (text) this.events.splice(this.#replyAt, 0, { type: "text", text });
    if (reasoning) this.events.splice(this.#replyAt, 0, { type: "reasoning", text: reasoning });
    this.#answer = calls.length === 0 ? text : "";
  }

  #call(call: CallRecord): void {
    if (call.program === "check") this.events.push({ type: "check", command: subjectOf(call.args) });
    this.events.push(call);
  }

  /** A `done` entry names no check, but the goal tells which one was run. */
  #done(done: DoneEvent): void {
    const { goal, status } = done;
    const outcome = this.#provenInTurn ? "passed" : status === "unproven" && "failed";
    if (goal?.check && outcome) done.check = { command: goal.check, by: goal.checkBy ?? "model", outcome };
    this.#provenInTurn = false;
    this.events.push(done);
  }

  #result(result: ResultEvent): void {
    this.#results.set(result.program, result);
    for (const path of result.changed) this.#changed.add(path);
    this.events.push(result);
  }

  /** The log holds what the model was told of a program, and not what it printed. */
  #output(program: string, text: string): void {
    const result = this.#results.get(program);
    if (result) result.output = withoutChanges(text, result);
    this.#results.delete(program);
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
