import { batch, signal } from "@preact/signals";
import type { DoneEvent } from "#agent/events.ts";
import type { ConversationEvent, Status } from "#conversation/conversation.ts";
import type { Backend, Prompt, RemoteEvent } from "#conversation/remote/backend.ts";
import { SignalTranscript } from "../transcript/signal-transcript.ts";
import { StoredDraft } from "./draft.ts";

/** Events are shown in batches this far apart, however fast they come. */
const BATCH_MS = 30;

/** A session that is open in one of the page's tabs. */
export class OpenSession {
  readonly id: string;
  readonly draft: StoredDraft;
  readonly transcript = new SignalTranscript();
  /** The last turn that ended while the page was open. */
  readonly ended = signal<DoneEvent | undefined>(undefined);
  /** Undefined until the session has opened. */
  readonly status = signal<Status | undefined>(undefined);
  readonly prompts = signal<readonly Prompt[]>([]);
  /** Why it cannot be followed. */
  readonly failure = signal<string | undefined>(undefined);
  #batch: RemoteEvent[] = [];

  constructor(scope: string, id: string) {
    this.id = id;
    this.draft = new StoredDraft(scope, id);
  }

  follow(backend: Backend, signal: AbortSignal): Promise<void> {
    const receive = (event: RemoteEvent): void => {
      if (this.#batch.push(event) === 1) setTimeout(() => this.#show(), BATCH_MS);
    };
    return backend.follow(this.id, receive, signal);
  }

  #show(): void {
    const events = this.#batch;
    this.#batch = [];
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
        if (this.draft.typed.value.prompt === event.id) this.draft.type({ prompt: undefined, reply: undefined });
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
