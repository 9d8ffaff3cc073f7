// What the parts of a conversation share: its settings, its session, its queue and its listeners.

import { withinLocks } from "#config/locks.ts";
import { messageOf } from "#guards/errors.ts";
import { APPROVAL_MODES, type ApprovalMode } from "#guards/mode.ts";
import { sandboxRequiredBy } from "#guards/policy/settings.ts";
import type { UndoEntry } from "#log/entry.ts";
import { windowInUse } from "#model/providers/presets.ts";
import type { ConversationEvent, ConversationOptions, Draft, Status } from "./conversation.ts";
import { CurrentSession } from "./current-session.ts";
import { endedWords, jobsOf } from "./job-actions.ts";
import { listed } from "./model-notes.ts";
import type { Platform, SessionSettings, StoredLog } from "./platform.ts";
import { stepLimit } from "./session/options.ts";
import { presetNames } from "./session/scopes.ts";
import { type Job, TurnQueue } from "./turn-queue.ts";

/** Long enough for the first frame to be drawn, since looking for the sandbox runs a process and waits for it. */
const SANDBOX_DELAY_MS = 150;
/** A model that starts a job each time it is woken would otherwise never stop. */
const MOST_WAKES = 100;
/** The status differs after these. */
const STATUS_EVENTS = new Set(["request", "usage", "goal", "todos", "compaction", "done", "undo", "redo", "servers"]);

export class ConversationState {
  readonly platform: Platform;
  readonly options: ConversationOptions;
  readonly queue: TurnQueue;
  readonly listeners: ((event: ConversationEvent) => void)[] = [];
  settings: SessionSettings;
  planning: boolean;
  away = false;
  current: CurrentSession;
  /** A job is running, so notes for the model must wait for its next step. */
  inTurn = false;
  /** Waiting jobs now stay in the log, so that they come back when the session is resumed. */
  closing = false;
  /** What the last turn offered, until something else runs. */
  offer: Status["offer"];
  /** The todos that the next turn begins with. */
  nextTodos: Status["todos"] | undefined;
  /** The turns that jobs have started since the user last sent a message. */
  #wakes = 0;
  #closed = false;
  #status: Status | undefined;
  #sandbox: Status["sandbox"];
  #servers: Status["servers"];

  constructor(
    platform: Platform,
    options: ConversationOptions,
    run: (job: Job, signal: AbortSignal) => Promise<boolean>,
  ) {
    this.platform = platform;
    this.options = options;
    this.settings = platform.settings;
    this.planning = options.modes?.planning ?? false;
    const onChange = (): void => {
      if (!this.closing && this.current.logWaiting(this.queue.waiting)) void this.save();
      this.changed();
    };
    this.queue = new TurnQueue({ run, onChange, due: () => this.#wakeUp(), unattended: options.unattended });
    this.current = this.newSession();
    if (!options.oneTurn) this.#findSandbox();
  }

  get status(): Status {
    this.#status ??= this.#takeStatus();
    return this.#status;
  }

  emit(event: ConversationEvent): void {
    if (this.#closed) return;
    this.current.recorder.take(event);
    if (event.type === "servers") this.#servers = event.servers.length > 0 ? event.servers : undefined;
    if (event.type === "done") this.offer = event.offer;
    if (event.type === "user") this.#wakes = 0;
    const changesStatus = STATUS_EVENTS.has(event.type);
    if (changesStatus) this.#status = undefined;
    for (const listener of this.listeners) listener(event);
    if (changesStatus) this.changed();
  }

  notice(text: string): void {
    this.emit({ type: "notice", text });
  }

  changed(): void {
    this.#status = undefined;
    this.emit({ type: "status" });
  }

  /** For a store that writes in the background. */
  async save(): Promise<void> {
    await this.current.stored?.save?.().catch((error) => this.notice(messageOf(error)));
  }

  /** Tells the model of something that the user did. */
  tell(text: string): void {
    this.current.notes.push(text);
    if (!this.inTurn) this.current.deliverNotes();
  }

  /** Passes on whatever has changed in `settings`, `planning` or `away`. */
  revise(change: Partial<SessionSettings> = {}): void {
    const { sandbox } = this.settings.guards;
    this.settings = { ...this.settings, ...change };
    this.current.revise({ settings: this.settings, planning: this.planning, away: this.away });
    if (sandbox !== this.settings.guards.sandbox) this.#findSandbox();
    this.changed();
  }

  /** The settings with every policy read again, under these presets. */
  async withPresets(presets: readonly string[]): Promise<SessionSettings> {
    const { scopes, untrusted } = await this.platform.policies.load(presets);
    for (const file of untrusted.filter((file) => !this.settings.untrusted.includes(file)))
      this.notice(`${file} is not trusted as it stands, so it only tightens. Review it, then run cst-ptc trust.`);
    const guards = withinLocks(this.settings.guards, scopes, (text) => this.notice(text));
    return { ...this.settings, presets, scopes, untrusted, guards };
  }

  /** Logs the modes if they differ from those in the log. With no entry, the log implies the starting mode (auto for ask) and no Plan. */
  logModes(): void {
    const { opened, facts } = this.current;
    const first = this.platform.settings.guards.mode;
    const logged = facts.modes ?? { approval: first === "ask" ? "auto" : first, planning: false };
    const entry = { type: "mode", approval: this.settings.guards.mode, planning: this.planning } as const;
    if (!opened || (logged.approval === entry.approval && logged.planning === entry.planning)) return;
    opened.log.append(entry);
    this.emit(entry);
  }

  /** The files are no longer as the model left them, nor as they were when a check passed. */
  logUndo(entry: UndoEntry): void {
    const { log, plan } = this.current.session;
    log.append(entry);
    this.emit(entry);
    const { goal } = plan;
    if (goal?.proven) plan.setGoal({ ...goal, phase: "active", proven: false, undone: true });
    const files = [...entry.restored, ...entry.removed];
    const paths = files.length > 0 ? listed(files) : "no file";
    const left = entry.skipped.length > 0 ? ` Left as they were: ${listed(entry.skipped)}.` : "";
    const git = (entry.git ?? []).map((sentence) => ` ${sentence}`).join("");
    const reopened = goal?.proven ? " The goal is no longer proven." : "";
    this.tell(
      `The user has ${entry.type === "undo" ? "undone" : "redone"} changes to ${paths}.${left}${git}${reopened}`,
    );
  }

  /** Logs what `cst-ptc undo` and `redo` have done to this session's turns. They cannot write a log that is in use. */
  logOutsideUndos(): void {
    const { stored, facts } = this.current;
    for (const entry of stored?.marks?.undos() ?? []) if (!facts.outside.has(entry.id)) this.logUndo(entry);
  }

  newSession(stored?: StoredLog, settings = this.settings): CurrentSession {
    const { planning, away } = this;
    const { approver, kind = "chat" } = this.options;
    const emit = (event: ConversationEvent): void => this.emit(event);
    const steers = (): string[] => this.queue.steers;
    const wakes = (): boolean => this.#canWake();
    const onJobs = (): void => {
      const turn = this.queue.busy || this.queue.waiting.length > 0 ? undefined : this.#wakeUp();
      if (turn) this.queue.add(turn);
      this.changed();
    };
    const options = { settings, planning, away, kind, approver, emit, steers, wakes, onJobs };
    return new CurrentSession(this.platform, options, stored);
  }

  /** Leaves this session for the stored one with this full id, or for a new one. `given` modes come before its own. */
  async moveTo(id?: string, given: ConversationOptions["modes"] = {}): Promise<void> {
    const left = this.queue.waiting;
    const stored = id === undefined ? undefined : await this.platform.sessions.open(id);
    const settings = await this.#settingsFor(stored);
    const current = this.newSession(stored, settings);
    this.current.logWaiting(left);
    const ended = this.#closeCurrent();
    this.current = current;
    this.offer = undefined;
    if (ended) current.addOpeningNotice(ended);
    const mode = this.#restoreModes(given, settings);
    const waiting = this.options.oneTurn ? [] : current.restoreWaiting();
    this.queue.restore(waiting, left);
    if (current.facts.queued.size > 0) {
      const cure = this.options.oneTurn ? "Open it without --headless to send them." : "They follow your next message.";
      current.addOpeningNotice(`Messages were waiting when this session was last open. ${cure}`);
    }
    this.revise({ ...settings, guards: { ...settings.guards, mode } });
    this.showAnew();
    this.logOutsideUndos();
  }

  showAnew(): void {
    if (this.listeners.length > 0) this.emit({ type: "opened", past: this.current.past() });
    this.changed();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.closing = true;
    this.queue.cancel();
    this.#closeCurrent();
    this.platform.close?.();
  }

  /** Gives a sentence on the jobs that end with it, if any. The model reads it when the session is resumed. */
  #closeCurrent(): string | undefined {
    const ended = endedWords(jobsOf(this.current))?.en;
    if (ended) this.tell(ended);
    this.current.close();
    return ended;
  }

  #canWake(): boolean {
    const { approver, oneTurn, scripted } = this.options;
    return approver !== undefined && !oneTurn && !scripted && !this.away && !this.closing && this.#wakes < MOST_WAKES;
  }

  /** The turn in which the model hears that a job has ended, if one is due. */
  #wakeUp(): Job | undefined {
    const [ended] = this.current.opened?.jobs.news ?? [];
    if (!ended || !this.#canWake()) return undefined;
    this.#wakes++;
    return { kind: "message", woken: true, draft: { text: `After the job ${ended.command}` } };
  }

  /** As on the command line, presets named by a flag come before those of a stored session. */
  async #settingsFor(stored: StoredLog | undefined): Promise<SessionSettings> {
    const { presets } = this.settings;
    const named = this.platform.policies.presetsAreGiven && presets.length > 0;
    if (!stored?.presets || named || String(stored.presets) === String(presets)) return this.settings;
    return this.withPresets(stored.presets).catch((error) => {
      stored.store.close();
      throw error;
    });
  }

  /** The log is in the workspace, where anyone may have written it, so its modes can only tighten. */
  #restoreModes(given: NonNullable<ConversationOptions["modes"]>, { guards: { mode } }: SessionSettings): ApprovalMode {
    const { facts } = this.current;
    const { oneTurn } = this.options;
    if (facts.modes?.planning && !this.planning && given.planning === undefined) {
      this.planning = true;
      this.current.addOpeningNotice(`This session is still in Plan mode.${oneTurn ? " Leave it with --no-plan." : ""}`);
    }
    const logged = given.approval ? undefined : facts.approval;
    if (!logged || APPROVAL_MODES.indexOf(logged) >= APPROVAL_MODES.indexOf(mode)) return mode;
    const cure = oneTurn ? " Choose another with --approval." : "";
    this.current.addOpeningNotice(`This session's approval mode is still ${logged}.${cure}`);
    return logged;
  }

  #findSandbox(): void {
    const { commands } = this.platform;
    this.#sandbox = undefined;
    if (!commands) return;
    setTimeout(async () => {
      if (this.#closed) return;
      this.#sandbox = await commands.findSandbox(this.settings.guards.sandbox);
      this.changed();
    }, SANDBOX_DELAY_MS).unref();
  }

  #takeStatus(): Status {
    const { current, queue, platform } = this;
    const { provider, model, effort, contextWindow, serverWindow } = platform.models.current();
    const { guards, tuning, presets, scopes } = this.settings;
    const jobs = current.opened?.jobs.running.map(({ id, command }) => ({ id, command }));
    const unconfined = platform.commands && guards.mode === "yolo" && !this.planning && !sandboxRequiredBy(scopes);
    return {
      id: current.id,
      title: current.facts.tally.title,
      workspace: platform.workspace,
      busy: queue.busy,
      waiting: queue.waiting.map((job) => asTyped(job).text),
      provider,
      model,
      effort,
      protocol: tuning.protocol,
      presets: presets.length > 0 ? presets.flatMap((list) => list.split(",")) : presetNames(scopes),
      planning: this.planning,
      approval: guards.mode,
      sandbox: unconfined ? "none" : this.#sandbox,
      servers: this.#servers,
      jobs: jobs?.length ? jobs : undefined,
      slowCommand: current.opened?.jobs.slowCommand,
      offer: queue.busy || (this.offer === "build" && !this.planning) ? undefined : this.offer,
      maxSteps: stepLimit({ settings: this.settings, approver: this.options.approver, away: this.away }),
      context: {
        used: current.opened?.context.used() ?? 0,
        window: windowInUse(tuning.contextTokens ?? contextWindow, { serverWindow }),
      },
      usage: current.facts.usage,
      goal: current.opened?.plan.goal ?? null,
      todos: current.opened?.plan.todos ?? [],
      undoTurn: current.facts.turns.undo.at(-1) ?? 0,
      redoTurn: current.facts.turns.redo.at(-1) ?? 0,
    };
  }
}

export function asTyped({ kind, draft }: Job): Draft {
  return kind === "command" ? { text: `!${draft.text}` } : draft;
}
