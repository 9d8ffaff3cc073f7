// Turns a conversation's events into the items that the terminal and the page draw.
import type { AgentEvent, DoneEvent, SubagentEvent } from "#agent/events.ts";
import { addUsage, NO_USAGE } from "#log/usage.ts";
import type { Words } from "#text/words.ts";
import type { ConversationEvent } from "../conversation.ts";
import { Calls } from "./calls.ts";
import type { CardItem, Clock, Ending, Item, StreamItem, Subagent, Tone } from "./items.ts";
import { boundedResult } from "./output.ts";
import { asWords, compactionWords, retryWords, undoWords } from "./wording.ts";

const MOST_NOTICES = 50;
const WAITING = { en: "Waiting for the model", zh: "等待模型" };
const WRITING = { en: "Writing", zh: "输出中" };
const RETRYING = { en: "Trying again", zh: "重试中" };
const COMPACTING = { en: "Compacting the history", zh: "正在压缩历史" };
const UNTITLED = { en: "Program", zh: "程序" };
const MORE_NOTICES = { en: "Further notices are left out.", zh: "其余提示已省略。" };

export class Transcript {
  items: Item[] = [];
  #card: CardItem | undefined;
  #stream: StreamItem | undefined;
  /** What the current request has streamed, which a retry makes void. */
  #streamed: Item[] = [];
  #replaying = false;
  #inTurn = false;

  /** `onChange` is given the item that changed, or nothing when items were added or removed. */
  constructor(private readonly onChange: (item?: Item) => void) {}

  /** The items that show a running clock. */
  get running(): Item[] {
    const last = this.items.at(-1);
    const thought = this.#stream?.kind === "thought" && this.#stream;
    return [this.#card, thought, last?.kind === "activity" && last].filter((item) => typeof item === "object");
  }

  take(event: ConversationEvent): void {
    switch (event.type) {
      case "opened":
        this.#open(event.past);
        break;
      case "user":
        this.#inTurn = true;
        this.#beginStep(WAITING);
        this.#add({ kind: "message", text: event.text, images: event.images, steering: event.steering === true });
        break;
      case "request":
        this.#beginStep(event.purpose === "compaction" ? COMPACTING : WAITING);
        break;
      case "retry":
        this.items = this.items.filter((item) => !this.#streamed.includes(item));
        this.#beginStep(RETRYING);
        this.note(retryWords(event), "warn");
        break;
      case "reasoning":
      case "text":
        this.#append(event.type === "text" ? "reply" : "thought", event.text);
        break;
      case "program": {
        // The user's commands run between turns, so no program of the model's can pass for one.
        const kind = !this.#inTurn && event.description === `!${event.code}` ? "command" : "program";
        const purpose = event.description.trim() || /^\s*\/\/ *(\S.*)/.exec(event.code)?.[1];
        this.#beginCard(kind, purpose ? asWords(purpose) : UNTITLED, event.code);
        break;
      }
      case "check":
        this.#beginCard("check", { en: `The goal's check: ${event.command}`, zh: `目标的检查：${event.command}` }, "");
        break;
      case "call":
        this.#updateCard(({ kind, calls }) => kind !== "command" && calls.add(event));
        break;
      case "running":
        this.#updateCard(({ calls }) => calls.running.push(event));
        break;
      case "changes":
        this.#updateCard((card) => {
          card.changes = event.diffs.length > 0 ? event : undefined;
        });
        break;
      case "progress":
        this.#updateCard(({ calls }) => calls.progress(event.text, event.skippedLines));
        break;
      case "subagent":
        this.#updateCard((card) => this.#setSubagent(card, event));
        break;
      case "attempt":
        this.#updateSubagent(event.id, (subagent) => {
          subagent.attempt = { ...subagent.attempt, ...event };
          subagent.usage = event.usage ?? subagent.usage;
        });
        break;
      case "usage":
        if (event.subagent === undefined) break;
        this.#updateSubagent(event.subagent, (subagent) => {
          subagent.usage = addUsage(subagent.usage ?? NO_USAGE, event);
        });
        break;
      case "subagent_event":
        this.#updateCard((card) => takeFromSubagent(card, event));
        break;
      case "result":
        // A log may hold a command's output only in its result.
        if (this.#card?.kind === "command" && !this.#card.calls.output) this.#card.calls.progress(event.output);
        this.#endCard(boundedResult(event));
        break;
      case "notice":
        if (event.program && this.#card) this.#updateCard((card) => addNotice(card, asWords(event.text)));
        else this.note(event.text, "warn");
        break;
      case "compaction":
        this.#beginStep();
        this.note(compactionWords(event));
        break;
      case "undo":
      case "redo":
        this.note(undoWords(event), "good");
        break;
      case "goal":
        if (event.goal.proven) this.#endCheck(true);
        break;
      case "done":
        this.#endTurn(event);
        break;
      // The status shows these.
      case "mode":
      case "session":
      case "status":
      case "servers":
      case "todos":
        break;
      default:
        event satisfies never;
    }
  }

  note(text: string | Words, tone: Tone = "plain"): void {
    this.#add({ kind: "note", text: typeof text === "string" ? asWords(text) : text, tone });
  }

  /** Call it when nothing is running: whatever still looks alive was cut short. */
  rest(): void {
    this.#inTurn = false;
    this.#endCard({ type: "unfinished" });
    this.#beginStep();
  }

  /** `past` may end in the middle of a turn, which then goes on. */
  #open(past: readonly ConversationEvent[]): void {
    this.rest();
    this.items = [];
    this.#replaying = true;
    for (const event of past) this.take(event);
    this.#replaying = false;
    this.onChange();
  }

  #append(kind: StreamItem["kind"], text: string): void {
    if (this.#stream?.kind !== kind) {
      if (!text) return;
      this.#endStream();
      this.#stream = { kind, text: "", running: true, clock: { began: Date.now() } };
      this.#streamed.push(this.#stream);
      this.#setActivity(kind === "reply" ? WRITING : undefined);
      this.#add(this.#stream);
    }
    this.#stream.text += text;
    this.#changed(this.#stream);
  }

  #beginCard(kind: CardItem["kind"], title: Words, code: string): void {
    this.#beginStep();
    const clock = { began: Date.now() };
    this.#card = {
      kind,
      title,
      untitled: title === UNTITLED,
      code,
      calls: new Calls(),
      subagents: new Map(),
      notices: [],
      clock,
    };
    this.#add(this.#card);
  }

  #updateCard(update: (card: CardItem) => void): void {
    if (!this.#card) return;
    update(this.#card);
    this.#changed(this.#card);
  }

  #setSubagent({ subagents }: CardItem, event: SubagentEvent): void {
    const { calls, clock } = subagents.get(event.id) ?? { calls: new Calls(), clock: { began: Date.now() } };
    if (event.status !== "running") {
      this.#stop(clock);
      calls.running = [];
    }
    subagents.set(event.id, { ...subagents.get(event.id), ...event, calls, clock });
  }

  /** Its card may have ended, as when a later program merges an attempt. */
  #updateSubagent(id: number, update: (subagent: Subagent) => void): void {
    const card = this.items.findLast((item): item is CardItem => "subagents" in item && item.subagents.has(id));
    const subagent = card?.subagents.get(id);
    if (!subagent) return;
    update(subagent);
    this.#changed(card);
  }

  #endCard(ending: Ending): void {
    this.#updateCard((card) => {
      card.ending = ending;
      card.calls.running = [];
      for (const subagent of card.subagents.values()) {
        if (subagent.status === "running") this.#setSubagent(card, { ...subagent, status: "interrupted" });
      }
    });
    this.#card = undefined;
  }

  #endCheck(passed: boolean): void {
    if (this.#card?.kind === "check") this.#endCard({ type: "check", passed });
  }

  #endStream(): void {
    if (!this.#stream) return;
    this.#stream.running = false;
    this.#stop(this.#stream.clock);
    this.#changed(this.#stream);
    this.#stream = undefined;
  }

  #endTurn(done: DoneEvent): void {
    if (done.status !== "interrupted") this.#endCheck(done.check?.outcome === "passed");
    this.rest();
    this.#add({ kind: "end", done });
  }

  /** Ends whatever was under way. A check that has not proven the goal by now has failed. */
  #beginStep(activity?: Words): void {
    this.#endCheck(false);
    this.#endCard({ type: "unfinished" });
    this.#endStream();
    this.#streamed = [];
    this.#setActivity(activity);
  }

  #setActivity(text: Words | undefined): void {
    const removed = this.items.at(-1)?.kind === "activity" && this.items.pop();
    if (text) this.items.push({ kind: "activity", text, clock: { began: Date.now() } });
    if (removed || text) this.#changed();
  }

  #add(item: Item): void {
    this.items.splice(this.items.at(-1)?.kind === "activity" ? -1 : this.items.length, 0, item);
    this.#changed();
  }

  #stop(clock: Clock): void {
    if (!this.#replaying) clock.ms = Date.now() - clock.began;
  }

  #changed(item?: Item): void {
    if (!this.#replaying) this.onChange(item);
  }
}

/** Of a subagent, only its calls and its warnings are shown. */
function takeFromSubagent(card: CardItem, { id, agent, event }: Extract<AgentEvent, { type: "subagent_event" }>): void {
  const calls = card.subagents.get(id)?.calls;
  if (event.type === "running") calls?.running.push(event);
  if (event.type === "call") calls?.add(event);
  if (event.type === "progress") calls?.progress(event.text, event.skippedLines);
  if (event.type !== "notice" && event.type !== "retry") return;
  const { en, zh } = event.type === "retry" ? retryWords(event) : asWords(event.text);
  addNotice(card, { en: `[${agent}] ${en}`, zh: `[${agent}] ${zh}` });
}

function addNotice({ notices }: CardItem, text: Words): void {
  if (notices.length <= MOST_NOTICES) notices.push(notices.length < MOST_NOTICES ? text : MORE_NOTICES);
}
