// A conversation's events as the editor's session updates.
import type { PlanEntry } from "@agentclientprotocol/sdk";
import type { DoneEvent } from "#agent/events.ts";
import type { ConversationEvent } from "#conversation/conversation.ts";
import { openingNotices } from "#conversation/replay.ts";
import { ATTEMPT_STATES } from "#conversation/transcript/items.ts";
import { summaryOf, undoWords } from "#conversation/transcript/wording.ts";
import type { Todo } from "#guards/guard.ts";
import { printable } from "#text/printable.ts";
import { Cards } from "./cards.ts";
import type { EditorPaths } from "./editor-paths.ts";
import type { Outbox } from "./outbox.ts";

export class View {
  /** Notices that wait for a turn, since an editor may drop a message that comes outside one. */
  #held: string[] | undefined = [];
  #hasText = false;

  constructor(
    private readonly outbox: Outbox,
    private readonly cards: Cards,
  ) {}

  /** Shows a stored session. The notices of this process are left to the `opened` event. */
  static replay(past: readonly ConversationEvent[], outbox: Outbox, editorPaths: EditorPaths): void {
    const cards = new Cards({ outbox, editorPaths });
    const view = new View(outbox, cards);
    view.beginPrompt();
    for (const event of past.slice(0, past.length - openingNotices(past).length)) {
      if (event.type === "user") {
        cards.close();
        outbox.endMessage();
        outbox.stream("user_message", [event.text, ...event.images.map((name) => `[${name}]`)].join("\n"));
      } else if (event.type !== "subagent_event") view.show(event);
      if (event.type === "done" && event.error && !event.limit) outbox.say([event.error]);
    }
    cards.close();
  }

  beginPrompt(): void {
    this.outbox.say(this.#held ?? []);
    this.#held = undefined;
  }

  endPrompt(): void {
    this.#held = [];
  }

  show(event: ConversationEvent): void {
    const outbox = this.outbox;
    switch (event.type) {
      case "opened":
        for (const notice of openingNotices(event.past)) this.show(notice);
        break;
      case "request":
        outbox.endMessage();
        this.#hasText = false;
        break;
      case "text":
      case "reasoning":
        this.#hasText ||= event.type === "text";
        outbox.stream(event.type === "text" ? "agent_message" : "agent_thought", event.text);
        break;
      case "retry":
        // The protocol cannot take back what was streamed.
        if (this.#hasText) outbox.say(["The reply above broke off, and is void."]);
        this.#hasText = false;
        outbox.endMessage();
        this.#notice(`Trying again (${event.attempt} of ${event.most}): ${event.reason}`, "warning");
        break;
      case "compaction":
        this.#notice(`The history was summarised, from about ${event.before} tokens to ${event.after}.`, "info");
        break;
      case "notice":
        if (event.program) this.cards.show(event);
        else this.#notice(event.text, "warning");
        break;
      case "subagent":
        if (event.status === "running")
          this.#notice(`A subagent, ${event.agent}, begins: ${event.description}`, "info");
        break;
      case "attempt":
        if (event.usage) this.#notice(`Attempt ${event.id} has ended: ${ATTEMPT_STATES[event.state][0].en}.`, "info");
        break;
      case "todos":
        outbox.send({ sessionUpdate: "plan", entries: event.todos.map(planEntry) });
        break;
      case "done":
        this.#done(event);
        break;
      case "program":
      case "check":
      case "running":
      case "changes":
      case "progress":
      case "call":
      case "result":
      case "subagent_event":
        this.cards.show(event);
        break;
      case "undo":
      case "redo":
        this.#say(undoWords(event).en.split("\n"));
        break;
      // The editor shows the user's message itself, and the session sends it the status.
      case "user":
      case "session":
      case "status":
      case "servers":
      case "mode":
      case "goal":
      case "usage":
        break;
      default:
        event satisfies never;
    }
  }

  #done(done: DoneEvent): void {
    this.cards.close();
    // Any other error is sent as the response to the editor's prompt request.
    this.outbox.say([...(done.limit && done.error ? [done.error] : []), ...summaryOf(done)]);
  }

  #notice(text: string, severity: "info" | "warning"): void {
    if (this.outbox.editor.capabilities.session?.notices)
      this.outbox.send({ sessionUpdate: "notice", severity, title: printable(text) });
    else this.#say([text]);
  }

  #say(lines: readonly string[]): void {
    if (this.#held) this.#held.push(...lines);
    else this.outbox.say(lines);
  }
}

function planEntry({ content, status }: Todo): PlanEntry {
  return { content, status, priority: "medium" };
}
