// What the parts of a conversation share: its settings, its session, its queue and its listeners.

import { withinLocks } from "#config/locks.ts";
import { messageOf } from "#guards/errors.ts";
import { APPROVAL_MODES, type ApprovalMode } from "#guards/mode.ts";
import { sandboxRequiredBy } from "#guards/policy/settings.ts";
import type { UndoEntry } from "#log/entry.ts";
import { windowInUse } from "#model/providers/presets.ts";
import {
  type ConversationEvent,
  type ConversationOptions,
  type Draft,
  STATUS_EVENTS,
  type Status,
} from "./conversation.ts";
import { HeldSession } from "./held-session.ts";
import { listed } from "./pending-notes.ts";
import type { Platform, SessionSettings, StoredLog } from "./platform.ts";
import { presetNames } from "./session/scopes.ts";
import { type Job, TurnQueue } from "./turn-queue.ts";

/** Long enough for the first frame to be drawn, since looking for the sandbox runs a process and waits for it. */
const SANDBOX_DELAY_MS = 150;

export class State {
  readonly platform: Platform;
  readonly options: ConversationOptions;
  readonly queue: TurnQueue;
  readonly listeners: ((event: ConversationEvent) => void)[] = [];
  settings: SessionSettings;
  planning: boolean;
  away = false;
  held: HeldSession;
  /** A job is running, so notes for the model must wait for its next step. */
  inTurn = false;
  /** What waits is no longer taken out of the log, since it is to come back with the session. */
  closing = false;
  #closed = false;
  #status: Status | undefined;
  #sandbox: Status["sandbox"];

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
      if (!this.closing && this.held.logWaiting(this.queue.waiting)) void this.save();
      this.changed();
    };
    this.queue = new TurnQueue({ run, onChange, unattended: options.unattended });
    this.held = this.hold();
    if (!options.oneTurn) this.#findSandbox();
  }

  get status(): Status {
    this.#status ??= this.#takeStatus();
    return this.#status;
  }

  emit(event: ConversationEvent): void {
    if (this.#closed) return;
    this.held.recorder.take(event);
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
    await this.held.stored?.save?.().catch((error) => this.notice(messageOf(error)));
  }

  /** Tells the model of something that the user did. */
  tell(text: string): void {
    this.held.notes.add(text);
    if (!this.inTurn) this.held.notes.deliver(this.held.session.log);
  }

  /** Passes on whatever has changed in `settings`, `planning` or `away`. */
  revise(change: Partial<SessionSettings> = {}): void {
    const { sandbox } = this.settings.guards;
    this.settings = { ...this.settings, ...change };
    this.held.revise({ settings: this.settings, planning: this.planning, away: this.away });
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

  /** Logs the modes if they differ from those in the log. A session with no such entry has the start's, but never Ask or Plan. */
  logModes(): void {
    const { opened, facts } = this.held;
    const first = this.platform.settings.guards.mode;
    const logged = facts.modes ?? { approval: first === "ask" ? "auto" : first, planning: false };
    const entry = { type: "mode", approval: this.settings.guards.mode, planning: this.planning } as const;
    if (!opened || (logged.approval === entry.approval && logged.planning === entry.planning)) return;
    opened.log.append(entry);
    this.emit(entry);
  }

  /** The files are no longer as the model left them, nor as they were when a check passed. */
  logUndo(entry: UndoEntry): void {
    const { log, plan } = this.held.session;
    log.append(entry);
    this.emit(entry);
    const { goal } = plan;
    if (goal?.proven) plan.setGoal({ ...goal, phase: "active", proven: false });
    const paths = listed([...entry.restored, ...entry.removed]);
    const reopened = goal?.proven ? " The goal is no longer proven." : "";
    this.tell(`The user has ${entry.type === "undo" ? "undone" : "redone"} changes to ${paths}.${reopened}`);
  }

  /** Takes up what `cst-ptc undo` and `redo` have done to this session's turns. They cannot write a log that is in use. */
  logOutsideUndos(): void {
    const { stored, facts } = this.held;
    for (const entry of stored?.marks?.undos() ?? []) if (!facts.outside.has(entry.id)) this.logUndo(entry);
  }

  hold(stored?: StoredLog, settings = this.settings): HeldSession {
    const { planning, away } = this;
    const { approver, kind = "chat" } = this.options;
    const emit = (event: ConversationEvent): void => this.emit(event);
    return new HeldSession(this.platform, { settings, planning, away, kind, approver, emit }, stored);
  }

  /** Leaves this session for the stored one with this full id, or for a new one. `given` modes come before its own. */
  async moveTo(id?: string, given: ConversationOptions["modes"] = {}): Promise<void> {
    const left = this.queue.waiting;
    const stored = id === undefined ? undefined : await this.platform.sessions.open(id);
    const settings = await this.#settingsFor(stored);
    const held = this.hold(stored, settings);
    this.held.logWaiting(left);
    this.held.close();
    this.held = held;
    const mode = this.#restoreModes(given, settings);
    const waiting = this.options.oneTurn ? [] : held.restoreWaiting();
    this.queue.restore(waiting, left);
    if (held.facts.queued.size > 0) {
      const cure = this.options.oneTurn ? "Open it without --headless to send them." : "They follow your next message.";
      held.openingEvents.push({
        type: "notice",
        text: `Messages were waiting when this session was last open. ${cure}`,
      });
    }
    this.revise({ ...settings, guards: { ...settings.guards, mode } });
    this.showAnew();
    this.logOutsideUndos();
  }

  showAnew(): void {
    if (this.listeners.length > 0) this.emit({ type: "opened", past: this.held.past() });
    this.changed();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.closing = true;
    this.queue.cancel();
    this.held.close();
    this.platform.close?.();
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
    const { facts, openingEvents } = this.held;
    const { oneTurn } = this.options;
    if (facts.modes?.planning && !this.planning && given.planning === undefined) {
      this.planning = true;
      openingEvents.push({
        type: "notice",
        text: `This session is still in Plan mode.${oneTurn ? " Leave it with --no-plan." : ""}`,
      });
    }
    const logged = given.approval ? undefined : facts.approval;
    if (!logged || APPROVAL_MODES.indexOf(logged) >= APPROVAL_MODES.indexOf(mode)) return mode;
    const cure = oneTurn ? " Choose another with --approval." : "";
    openingEvents.push({ type: "notice", text: `This session's approval mode is still ${logged}.${cure}` });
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
    const { held, queue, platform } = this;
    const { provider, model, effort, contextWindow, serverWindow } = platform.models.current();
    const { guards, tuning, presets, scopes } = this.settings;
    const unconfined = platform.commands && guards.mode === "yolo" && !sandboxRequiredBy(scopes);
    return {
      id: held.id,
      title: held.facts.tally.title,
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
      maxSteps: tuning.maxSteps,
      context: {
        used: held.opened?.context.used() ?? 0,
        window: windowInUse(tuning.contextTokens ?? contextWindow, { serverWindow }),
      },
      usage: held.facts.usage,
      goal: held.opened?.plan.goal ?? null,
      todos: held.opened?.plan.todos ?? [],
      undoTurn: held.facts.turns.undo.at(-1) ?? 0,
      redoTurn: held.facts.turns.redo.at(-1) ?? 0,
    };
  }
}

export function asTyped({ kind, draft }: Job): Draft {
  return kind === "command" ? { text: `!${draft.text}` } : draft;
}
