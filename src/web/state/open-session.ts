import { batch, signal } from "@preact/signals";
import type { DoneEvent } from "../../agent/events.ts";
import type { ConversationEvent, Status } from "../../conversation/conversation.ts";
import type { Backend } from "../../remote/backend.ts";
import type { Prompt, RemoteEvent } from "../../remote/events.ts";
import { SignalTranscript } from "../transcript/signal-transcript.ts";
import { KeptDraft } from "./draft.ts";

/** Events are shown in batches this far apart, however fast they come. */
const BATCH_MS = 30;

/** What a tab holds. */
export class OpenSession {
  readonly id: string;
  readonly draft: KeptDraft;
  readonly transcript = new SignalTranscript();
  /** The last turn that ended while the page was open. */
  readonly ended = signal<DoneEvent | undefined>(undefined);
  /** Undefined until the session has opened. */
  readonly status = signal<Status | undefined>(undefined);
  readonly prompts = signal<readonly Prompt[]>([]);
  /** Why it cannot be followed. */
  readonly failure = signal<string | undefined>(undefined);
  #heard: RemoteEvent[] = [];

  constructor(scope: string, id: string) {
    this.id = id;
    this.draft = new KeptDraft(scope, id);
  }

  follow(backend: Backend, signal: AbortSignal): Promise<void> {
    const hear = (event: RemoteEvent): void => {
      if (this.#heard.push(event) === 1) setTimeout(() => this.#show(), BATCH_MS);
    };
    return backend.follow(this.id, hear, signal);
  }

  #show(): void {
    const events = this.#heard;
    this.#heard = [];
    batch(() => {
      for (const event of events) this.#take(event);
    });
  }

  #take(event: RemoteEvent): void {
    switch (event.type) {
      case "status":
        this.status.value = event.status;
        if (!event.status.busy) this.transcript.rest();
        break;
      case "approval":
      case "question":
        this.prompts.value = [...this.prompts.value.filter(({ id }) => id !== event.id), event];
        break;
      case "answered":
        this.prompts.value = this.prompts.value.filter(({ id }) => id !== event.id);
        break;
      case "opened":
        this.failure.value = undefined;
        this.prompts.value = [];
        this.transcript.take({ type: "opened", past: event.past.filter(isHistory) });
        break;
      default:
        if (event.type === "done") this.ended.value = event;
        this.transcript.take(event);
    }
  }
}

function isHistory(event: RemoteEvent): event is RemoteEvent & ConversationEvent {
  return event.type !== "approval" && event.type !== "question" && event.type !== "answered";
}
