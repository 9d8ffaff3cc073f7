// The session that a conversation is in. A new one gets its log only when it is first used.

import type { Approver } from "#agent/dispatch/approver.ts";
import type { AgentEvent } from "#agent/events.ts";
import type { ApprovalMode } from "#guards/mode.ts";
import type { Entry, Modes, QueuedEntry } from "#log/entry.ts";
import { Tally, titleEntry } from "#log/tally.ts";
import { addUsage, NO_USAGE, type UsageSum } from "#log/usage.ts";
import type { ConversationEvent, Objection } from "./conversation.ts";
import { EventRecorder } from "./event-recorder.ts";
import type { Platform, StoredLog } from "./platform.ts";
import { replay } from "./replay.ts";
import { type OpenSession, openSession } from "./session/open-session.ts";
import type { Revision, SessionOptions } from "./session/options.ts";
import type { Job } from "./turn-queue.ts";

type Options = Omit<SessionOptions, "stored">;

export class CurrentSession {
  readonly id: string;
  readonly facts = new SessionFacts();
  readonly recorder = new EventRecorder();
  /** For the model. In a turn they wait for the next step, since nothing may come between a call and its report. */
  readonly notes: string[] = [];
  /** Both are undefined until it is first used. */
  opened: OpenSession | undefined;
  stored: StoredLog | undefined;
  /** Its log is kept even if nothing was said. A resumed log always is, since one that looks empty may be damaged. */
  kept: boolean;
  /** Events from opening a stored session, when there was no listener yet. */
  readonly openingEvents: AgentEvent[] = [];
  readonly #platform: Platform;
  /** The waiting jobs that are in the log, with their ids there. */
  readonly #queued = new Map<Job, number>();
  #options: Options;
  #title: Entry | undefined;

  constructor(platform: Platform, options: Options, stored?: StoredLog) {
    this.#platform = platform;
    this.id = stored?.id ?? platform.sessions.newId();
    this.kept = stored !== undefined;
    this.#options = { ...options, emit: (event) => this.openingEvents.push(event) };
    if (stored) this.#open(stored);
    this.#options = options;
  }

  /** Whether it outlasts this process. */
  get isStored(): boolean {
    return this.kept || this.facts.tally.messages > 0 || this.facts.queued.size > 0;
  }

  get session(): OpenSession {
    return this.opened ?? this.#open(this.#platform.sessions.create(this.id));
  }

  revise(revision: Revision): void {
    this.#options = { ...this.#options, ...revision };
    this.opened?.revise(revision);
  }

  rename(title: string): void {
    this.#title = titleEntry(title);
    this.facts.take(this.#title);
    this.opened?.log.append(this.#title);
  }

  deliverNotes(): void {
    for (const text of this.notes.splice(0)) this.session.log.append({ type: "user", from: "host", note: true, text });
  }

  addOpeningNotice(text: string): void {
    this.openingEvents.push({ type: "notice", text });
  }

  past(): ConversationEvent[] {
    const entries = [...(this.stored?.entries() ?? []), ...this.recorder.pending];
    return [...replay(entries), ...this.openingEvents.filter(({ type }) => type === "notice")];
  }

  /** Brings the log in line with the jobs that wait now. True when that added to it. */
  logWaiting(jobs: readonly Job[]): boolean {
    const log = this.opened?.log;
    if (!log) return false;
    const { length } = log;
    for (const [job, id] of this.#queued) {
      if (jobs.includes(job)) continue;
      this.#queued.delete(job);
      log.append({ type: "dequeued", id });
    }
    for (const job of jobs.filter((job) => !this.#queued.has(job))) {
      const { text, images, check } = job.draft;
      this.#queued.set(job, log.length);
      log.append({ type: "queued", id: log.length, kind: job.kind, text, images, check });
    }
    return log.length > length;
  }

  /** The jobs that were waiting when it was last open. Anyone can write a log, so a job that runs a command needs a mark. */
  restoreWaiting(): Job[] {
    for (const entry of this.facts.queued.values()) {
      const { id, kind, text, images, check } = entry;
      if (this.stored?.marks?.vouchesFor(entry) ?? true) {
        this.#queued.set({ kind, draft: { text, images, check } }, id);
      } else {
        this.session.log.append({ type: "dequeued", id });
        const cause =
          "Nothing on this machine shows that you queued this, and it would run a command, so it is dropped";
        this.addOpeningNotice(`${cause}: ${text}`);
      }
    }
    return [...this.#queued.keys()];
  }

  close(): void {
    this.opened?.close();
    if (!this.opened || this.isStored) return;
    // An empty log that stays behind does no harm.
    (async () => this.#platform.sessions.delete(this.id))().catch(() => {});
  }

  #open(stored: StoredLog): OpenSession {
    const emit = (event: AgentEvent): void => this.#options.emit(event);
    const { approver } = this.#options;
    const session = openSession(this.#platform, {
      ...this.#options,
      stored,
      emit,
      approver: approver && this.#recordingQuestions(approver),
    });
    session.log.follow((entry) => this.facts.take(entry));
    this.recorder.attach(session.log);
    if (this.#title) session.log.append(this.#title);
    this.stored = stored;
    this.opened = session;
    return session;
  }

  /** `approver`, with each question kept as the last objection. */
  #recordingQuestions(approver: Approver): Approver {
    return {
      answer: (question, options, signal) => approver.answer(question, options, signal),
      approve: (request, signal) => {
        const { tool, args, kind, reasons, origin } = request;
        const rule = request.rule ?? (kind === "rerun" ? "sandbox" : "mode");
        this.facts.objection = { tool, args, decision: "ask", rule, origin, reason: reasons.join(" ") };
        return approver.approve(request, signal);
      },
    };
  }
}

/** What is read from the session's log, entry by entry, so that it is the same after a restart. */
class SessionFacts {
  readonly tally = new Tally();
  usage: UsageSum = NO_USAGE;
  /** As last logged. */
  modes: Modes | undefined;
  /** The last approval mode other than yolo, which holds for one run only. */
  approval: ApprovalMode | undefined;
  readonly queued = new Map<number, QueuedEntry>();
  /** The numbers of the turns whose changes stand, and of those that were undone. The last of each is the next. */
  readonly turns = { undo: [] as number[], redo: [] as number[] };
  /** The ids of the undos and redos that were done from outside. */
  readonly outside = new Set<string | undefined>();
  /** The last refusal or question. */
  objection: Objection | undefined;
  #turn = 1;

  take(entry: Entry): void {
    this.tally.take(entry);
    switch (entry.type) {
      case "subagent_cost":
        this.take(entry.entry);
        break;
      case "usage":
        this.usage = addUsage(this.usage, entry);
        break;
      case "mode":
        this.modes = entry;
        if (entry.approval === "ask" || entry.approval === "auto") this.approval = entry.approval;
        break;
      case "queued":
        this.queued.set(entry.id, entry);
        break;
      case "dequeued":
        this.queued.delete(entry.id);
        break;
      case "result":
        if (entry.changed?.length && this.turns.undo.at(-1) !== this.#turn) this.turns.undo.push(this.#turn);
        break;
      case "user":
      case "done":
        // The user's own command ends with its message, and any other turn with `done`.
        if (entry.type === "done" || entry.program) this.#turn++;
        break;
      case "undo":
      case "redo":
        if (entry.rewind) this.turns.undo.push(this.#turn++);
        else this.turns[entry.type === "undo" ? "redo" : "undo"].push(...this.turns[entry.type].splice(-1));
        this.outside.add(entry.id);
        break;
      case "call":
        if (entry.decision === "deny") this.#refused(entry);
        break;
    }
  }

  #refused({ tool, args, rule, origin, reason, trace }: Extract<Entry, { type: "call" }>): void {
    // When the user said no, what they want to know is why they were asked.
    if (trace?.decision === "ask" && this.objection?.decision === "ask" && this.objection.tool === tool) return;
    this.objection = { tool, args, decision: "deny", rule, origin, reason };
  }
}
