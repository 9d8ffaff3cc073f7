// A conversation that is open in the server, with its prompts and its streams. No connection owns it.
import type { DoneEvent } from "#agent/events.ts";
import type { Conversation, Draft } from "#conversation/conversation.ts";
import type { RemoteEvent } from "#conversation/remote/backend.ts";
import type { RemoteConversation } from "#conversation/remote/remote-conversation.ts";
import { eventStream, Feed, type FeedSource, type Span, UNKNOWN } from "./event-stream.ts";
import { failure } from "./failure.ts";

const MOST_WAITING = 32;
/** How long a cancelled turn has to end before the session closes. */
const GRACE_MS = 10_000;

export class LiveSession implements FeedSource {
  readonly feed = new Feed();
  readonly remote: RemoteConversation;
  readonly conversation: Required<Conversation>;
  /** When it was last in use, by the wall clock. */
  usedAt = Date.now();
  readonly #waiting = new Set<Span>();
  /** The end of the whole feed, which every follower's span shares. */
  #closedAt: number | undefined;
  #turn: Span | undefined;
  #stopping = false;

  constructor(remote: RemoteConversation<Required<Conversation>>) {
    this.remote = remote;
    this.conversation = remote.conversation;
    remote.listen((event) => this.#publish(event));
  }

  /** No turn or job is running, and no client is reading its events. */
  get unused(): boolean {
    const { busy, jobs } = this.conversation.status;
    return !busy && !jobs && this.feed.readers.size === 0;
  }

  snapshot(): RemoteEvent[] {
    return this.remote.snapshot();
  }

  /** All that happens after the event with this id or, if that is not known, from a snapshot on. */
  follow(lastId = ""): Response {
    const closedAt = (): number | undefined => this.#closedAt;
    return eventStream(this, {
      after: this.feed.numberOf(lastId) ?? UNKNOWN,
      get until() {
        return closedAt();
      },
    });
  }

  /** Queues a turn, and returns the span that its events will fill. Without `prompts`, the turn runs unattended. */
  enqueue(kind: "send" | "runProgram", draft: Draft, prompts: boolean): Span {
    this.#requireRoom();
    const span: Span = {};
    this.#waiting.add(span);
    this.conversation[kind](draft, () => {
      this.#waiting.delete(span);
      this.conversation.guards.setAway(!prompts);
      this.#turn = span;
      span.after = this.feed.head;
    });
    return span;
  }

  steer(text: string): void {
    this.#requireRoom();
    if (!this.conversation.status.busy) this.conversation.guards.setAway(false);
    this.conversation.steer(text);
  }

  /** Gives back the messages that were waiting, and ends their streams. */
  cancel(): Draft[] {
    const drafts = this.conversation.cancel();
    this.#endWaiting();
    return drafts;
  }

  /** Cancels what runs, lets it end, and closes. Queued messages are restored when the session is reopened. */
  async stop(): Promise<void> {
    this.#stopping = true;
    const stopped = this.conversation.stop();
    this.#endWaiting();
    const { promise: late, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, GRACE_MS);
    await Promise.race([stopped, late]);
    clearTimeout(timer);
    this.close();
  }

  close(): void {
    this.#stopping = true;
    if (this.#turn) this.#end(this.#turn, this.#interruption());
    this.conversation.close();
    this.#closedAt ??= this.feed.head;
    this.feed.wake();
  }

  #requireRoom(): void {
    if (this.#stopping) throw failure(409, "This session is being closed. Try again in a moment.");
    if (this.conversation.status.waiting.length < MOST_WAITING) return;
    throw failure(429, `${MOST_WAITING} messages are waiting in this session. Let them run, or cancel them.`);
  }

  #publish(event: RemoteEvent): void {
    this.usedAt = Date.now();
    this.feed.add(event);
    if (event.type !== "done" || !this.#turn) return;
    this.#end(this.#turn, event);
    this.#turn = undefined;
  }

  #endWaiting(): void {
    for (const span of this.#waiting) this.#end(span, this.#interruption());
    this.#waiting.clear();
  }

  #end(span: Span, last: DoneEvent): void {
    span.until ??= this.feed.head;
    span.last ??= last;
    this.feed.wake();
  }

  #interruption(): DoneEvent {
    return { type: "done", status: "interrupted", text: "", goal: this.conversation.status.goal, changed: [] };
  }
}
