// The session that a conversation is in. A new one reaches the disk only when it is first used.
import type { AgentEvent } from "../agent/events.ts";
import type { Person } from "../dispatch/person.ts";
import type { Revision, SessionOptions } from "../host/open-session.ts";
import { type LocalSession, openSession } from "../host/open-session.ts";
import { deleteSession, titleEntry } from "../session/edits.ts";
import type { Entry, Usage } from "../session/entry.ts";
import { newSessionId } from "../session/folder.ts";
import { readSession } from "../session/stored-sessions.ts";
import { Tally } from "../session/tally.ts";
import { addUsage } from "../session/usage.ts";
import type { ConversationEvent } from "./conversation.ts";
import { EventRecorder } from "./event-recorder.ts";
import { Objections } from "./objections.ts";
import { replay } from "./replay.ts";

type Options = Omit<SessionOptions, "kind" | "id"> & { person: Person };

export class HeldSession {
  readonly id: string;
  readonly objections = new Objections();
  readonly recorder = new EventRecorder();
  usage: Usage = { input: 0, cachedInput: 0, output: 0 };
  /** Undefined until it is first used. */
  opened: LocalSession | undefined;
  readonly #tally = new Tally();
  /** What was said while a stored session was opened, when nobody was listening yet. */
  readonly #greetings: AgentEvent[] = [];
  /** One that was asked for by its id is never thrown away: it may be damaged, and not empty. */
  #named: boolean;
  #options: Options;
  #title: Entry | undefined;

  /** Throws a `LogError` when the session to go on with is not found, or is in use. */
  constructor(options: Options) {
    this.#options = { ...options, emit: (event) => this.#greetings.push(event) };
    this.#named = typeof options.resume === "object";
    this.id = options.resume ? this.#open(undefined).id : newSessionId();
    this.#options = options;
  }

  get title(): string {
    return this.#tally.title;
  }

  /** Whether it outlasts this process. */
  get isStored(): boolean {
    return this.#named || this.#tally.messages > 0;
  }

  get session(): LocalSession {
    return this.opened ?? this.#open(this.id);
  }

  revise(revision: Revision): void {
    this.#options = { ...this.#options, ...revision };
    this.opened?.revise(revision);
  }

  rename(title: string): void {
    this.#title = titleEntry(title);
    this.#tally.take(this.#title);
    this.opened?.log.append(this.#title);
  }

  /** Has it outlast this process, though nothing was said in it. */
  keep(): void {
    this.#named = true;
  }

  /** Brings the stored log up to date, for whatever reads it from disk. */
  flush(): void {
    this.opened?.log.store.flush();
  }

  entries(): Entry[] {
    this.flush();
    return this.opened ? readSession(this.#options.folders.workspace, this.id) : [];
  }

  past(): ConversationEvent[] {
    return [
      ...replay([...this.entries(), ...this.recorder.pending]),
      ...this.#greetings.filter(({ type }) => type === "notice"),
    ];
  }

  close(): void {
    this.opened?.close();
    if (!this.opened || this.isStored) return;
    try {
      deleteSession(this.#options.folders, this.id);
    } catch {
      // An empty log that stays behind does no harm.
    }
  }

  #open(id: string | undefined): LocalSession {
    const person = this.objections.overhear(this.#options.person);
    const emit = (event: AgentEvent): void => this.#options.emit(event);
    const session = openSession({ ...this.#options, kind: "chat", id, person, emit });
    session.log.follow((entry) => this.#take(entry));
    if (this.#title) session.log.append(this.#title);
    this.recorder.attach(session.log);
    this.opened = session;
    return session;
  }

  #take(entry: Entry): void {
    this.#tally.take(entry);
    this.objections.take(entry);
    if (entry.type === "subagent_cost") this.#take(entry.entry);
    if (entry.type === "usage") this.usage = addUsage(this.usage, entry);
  }
}
