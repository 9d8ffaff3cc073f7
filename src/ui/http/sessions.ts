// The workspace's sessions. One is opened when it is asked for, and closed again when nobody uses it.

import type { Approver } from "#agent/dispatch/approver.ts";
import type { Conversation, Status } from "#conversation/conversation.ts";
import type { SessionListing } from "#conversation/remote/backend.ts";
import { RemoteConversation } from "#conversation/remote/remote-conversation.ts";
import { deleteSession } from "#log/edits.ts";
import { type SessionPlace, storedIds } from "#log/folder.ts";
import { listSessions } from "#log/stored-sessions.ts";
import { failingAs, failure } from "./failure.ts";
import { LiveSession } from "./live-session.ts";

interface SessionsOptions {
  place: SessionPlace;
  /** Opens an empty conversation. */
  open(approver: Approver): Promise<Required<Conversation>>;
  idleMs: number;
}

const MOST_OPEN = 256;

export class Sessions {
  /** Unlike `#byId`, this includes the sessions that are still opening. */
  readonly #live = new Set<LiveSession>();
  readonly #byId = new Map<string, LiveSession>();
  /** The opening or deletion in progress, by session id. Other requests for that session wait for it. */
  readonly #pending = new Map<string, Promise<unknown>>();
  /** The approval modes of sessions that were closed as idle. Reopening from the log restores a mode only if it is stricter. */
  readonly #modes = new Map<string, Status["approval"]>();
  readonly #sweeper: ReturnType<typeof setInterval>;

  constructor(private readonly options: SessionsOptions) {
    this.#sweeper = setInterval(() => this.#sweep(), options.idleMs / 4).unref();
  }

  /** Newest first. */
  list(): SessionListing[] {
    const stored = new Map(listSessions(this.options.place.workspace).map((summary) => [summary.id, summary]));
    const closed = [...stored.values()]
      .filter(({ id }) => !this.#byId.has(id))
      .map((summary) => ({ ...summary, busy: false, asking: false }));
    const open = [...this.#byId].map(([id, { conversation, remote, usedAt }]) => {
      const { title, busy } = conversation.status;
      const { time = new Date(usedAt).toISOString(), messages = 0 } = stored.get(id) ?? {};
      return { id, time, title, messages, busy, asking: remote.prompts.waiting.length > 0 };
    });
    return [...open, ...closed].sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  }

  create(): Promise<LiveSession> {
    return this.#open(undefined);
  }

  async get(id: string): Promise<LiveSession> {
    while (this.#pending.has(id)) await this.#pending.get(id);
    const live = this.#byId.get(id);
    if (!live) return this.#holding(id, this.#open(this.#requireStored(id)));
    live.usedAt = Date.now();
    return live;
  }

  /** A running turn is cancelled first. */
  async delete(id: string): Promise<void> {
    while (this.#pending.has(id)) await this.#pending.get(id);
    if (!this.#byId.has(id)) this.#requireStored(id);
    await this.#holding(id, this.#remove(id));
  }

  async stop(): Promise<void> {
    clearInterval(this.#sweeper);
    await Promise.all([...this.#live].map((live) => live.stop()));
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    for (const live of this.#live) live.close();
  }

  async #open(id: string | undefined): Promise<LiveSession> {
    const live = new LiveSession(await RemoteConversation.open(this.options.open));
    const { conversation } = live;
    try {
      this.#makeRoom();
      this.#live.add(live);
      await failingAs(409, async () => {
        // The policy and the saved answers are read anew, as they would be by another start.
        await conversation.config.setPresets(conversation.config.setup.presets);
        if (id === undefined) return;
        await conversation.sessions.open(id);
        restoreMode(conversation, this.#modes.get(id));
      });
    } catch (error) {
      this.#drop(live);
      throw error;
    }
    this.#byId.set(conversation.status.id, live);
    return live;
  }

  async #remove(id: string): Promise<void> {
    const live = this.#byId.get(id);
    await live?.stop();
    if (live) this.#drop(live);
    this.#modes.delete(id);
    if (this.#isStored(id)) await failingAs(409, () => deleteSession(this.options.place, id));
  }

  #holding<Result>(id: string, work: Promise<Result>): Promise<Result> {
    const release = (): boolean => this.#pending.delete(id);
    this.#pending.set(id, work.then(release, release));
    return work;
  }

  #isStored(id: string): boolean {
    return storedIds(this.options.place.workspace).includes(id);
  }

  #requireStored(id: string): string {
    if (this.#isStored(id)) return id;
    throw failure(404, "There is no session with that id. It may have been deleted; choose another, or start one.");
  }

  #makeRoom(): void {
    if (this.#live.size < MOST_OPEN) return;
    // One that has no log yet could not come back, and its first message may be on its way.
    const stored = new Set(storedIds(this.options.place.workspace));
    const [oldest] = [...this.#byId.values()]
      .filter(({ unused, conversation }) => unused && stored.has(conversation.status.id))
      .sort((a, b) => a.usedAt - b.usedAt);
    if (!oldest) throw failure(503, `${MOST_OPEN} sessions are in use or new. Let one finish a turn, or delete one.`);
    this.#closeIdle(oldest);
  }

  #sweep(): void {
    for (const live of this.#byId.values()) {
      if (!live.unused) live.usedAt = Date.now();
      else if (Date.now() - live.usedAt > this.options.idleMs) this.#closeIdle(live);
    }
  }

  #closeIdle(live: LiveSession): void {
    const { id, approval } = live.conversation.status;
    this.#drop(live);
    if (this.#isStored(id)) this.#modes.set(id, approval);
  }

  #drop(live: LiveSession): void {
    const { id } = live.conversation.status;
    if (this.#byId.get(id) === live) this.#byId.delete(id);
    this.#live.delete(live);
    live.close();
  }
}

function restoreMode(conversation: Conversation, mode: Status["approval"] | undefined): void {
  try {
    if (mode && mode !== conversation.status.approval) conversation.guards.setApproval(mode);
  } catch {
    // The policy has locked yolo since, and the server's own mode holds.
  }
}
