// What the parts of a local conversation share: its settings, its session, its agenda and its listeners.

import { messageOf } from "../../guards/errors.ts";
import { sandboxHeldBy } from "../../guards/policy/settings.ts";
import type { ConnectionFlags } from "../config/connection.ts";
import type { PolicyFlags } from "../config/scopes.ts";
import { rememberSettings, type SettingsChange } from "../config/settings.ts";
import type { Person } from "../dispatch/person.ts";
import type { Revision } from "../host/open-session.ts";
import type { Setup } from "../host/setup.ts";
import { windowInUse } from "../providers/presets.ts";
import type { Connection, Model } from "../providers/provider.ts";
import type { Resume } from "../session/stored-sessions.ts";
import { Agenda, type Errand } from "./agenda.ts";
import { Briefing } from "./briefing.ts";
import { type ConversationEvent, type Draft, STATUS_EVENTS, type Status } from "./conversation.ts";
import { HeldSession } from "./held-session.ts";
import { SandboxProbe } from "./sandbox-probe.ts";
import { presetNames } from "./session/scopes.ts";

export interface ConversationOptions {
  setup: Setup;
  connection: Connection;
  /** Those of the command line. They are read again when the provider or the presets change. */
  flags: ConnectionFlags & PolicyFlags;
  resume?: Resume;
  person: Person;
  /** Hidden from commands and from the log, like the keys. */
  secrets?: readonly string[];
  /** For a start with no key: gives each turn its connection. Throws, with the cure, while there is none. */
  connect?(): Connection;
  /** What waits goes on after a failed turn, since nobody may be there to set it going. */
  unattended?: boolean;
}

export class State {
  readonly options: ConversationOptions;
  readonly agenda: Agenda;
  readonly briefing = new Briefing();
  setup: Setup;
  connection: Connection;
  planning = false;
  away = false;
  held: HeldSession;
  fileNames: { names: readonly string[]; until: number } | undefined;
  readonly #listeners: ((event: ConversationEvent) => void)[] = [];
  /** A key that is no longer in use is still a secret. */
  readonly #keys = new Set<string>();
  readonly #probe = new SandboxProbe(() => this.changed());
  #status: Status | undefined;
  #closed = false;

  constructor(options: ConversationOptions, errandOf: (draft: Draft) => Errand) {
    this.options = options;
    this.setup = options.setup;
    this.connection = options.connection;
    for (const secret of options.secrets ?? []) this.#keys.add(secret);
    this.agenda = new Agenda({
      errandOf,
      unattended: options.unattended,
      onChange: () => this.changed(),
      onFailure: (error) => this.notice(messageOf(error)),
    });
    this.held = this.hold(options.resume);
    this.#probe.lookFor(this.setup);
    this.setup.extensions.start([...this.#keys]);
  }

  get status(): Status {
    this.#status ??= this.#takeStatus();
    return this.#status;
  }

  subscribe(listener: (event: ConversationEvent) => void): void {
    listener({ type: "opened", past: this.held.past() });
    this.listen(listener);
    if (!this.setup.commons) this.setup.extensions.warnTo((text) => this.notice(text));
  }

  listen(listener: (event: ConversationEvent) => void): void {
    this.#listeners.push(listener);
  }

  emit(event: ConversationEvent): void {
    if (this.#closed) return;
    this.held.recorder.take(event);
    const changesStatus = STATUS_EVENTS.has(event.type);
    if (changesStatus) this.#status = undefined;
    for (const listener of this.#listeners) listener(event);
    if (changesStatus) this.changed();
  }

  notice(text: string): void {
    this.emit({ type: "notice", text });
  }

  changed(): void {
    this.#status = undefined;
    this.emit({ type: "status" });
  }

  /** Passes on whatever has changed in `setup`, `connection`, `planning` or `away`. */
  revise(change: Partial<Setup> = {}): void {
    this.setup = { ...this.setup, ...change };
    this.held.revise(this.#revision(this.setup));
    this.#probe.lookFor(this.setup);
    this.changed();
  }

  /** Loaded only now, since the wires and protocols are not needed for the first frame. */
  async model(): Promise<Model> {
    const found = this.options.connect?.();
    if (found && found !== this.connection) {
      this.connection = found;
      this.revise();
    }
    return (await import("../host/model.ts")).connectModel(this.connection, this.setup);
  }

  remember(change: SettingsChange): void {
    try {
      rememberSettings(this.setup.folders.config, change);
    } catch (error) {
      this.notice(`The choice holds for this run only. ${messageOf(error)}`);
    }
  }

  /** Opens a session, and leaves the present one as it is. */
  hold(resume?: Resume, setup = this.setup): HeldSession {
    const { person } = this.options;
    return new HeldSession({
      ...setup,
      ...this.#revision(setup),
      resume,
      person,
      connect: () => this.model(),
      emit: (event) => this.emit(event),
    });
  }

  moveTo(held: HeldSession, setup = this.setup): void {
    this.held.close();
    this.held = held;
    this.setup = setup;
    this.briefing.clear();
    this.#probe.lookFor(setup);
    this.showAnew();
  }

  showAnew(): void {
    this.#status = undefined;
    this.emit({ type: "opened", past: this.held.past() });
    this.changed();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#probe.stop();
    this.agenda.cancel();
    this.held.close();
    if (!this.setup.commons) this.setup.extensions.close();
  }

  #revision({ scopes, presets, guards, tuning }: Setup): Revision {
    this.#keys.add(this.connection.key);
    return { scopes, presets, guards, tuning, planning: this.planning, away: this.away, keys: [...this.#keys] };
  }

  #takeStatus(): Status {
    const { setup, held, agenda } = this;
    const { provider, model, effort, contextWindow } = this.connection;
    const { guards, tuning } = setup;
    const unconfined = guards.mode === "yolo" && !sandboxHeldBy(setup.scopes);
    return {
      id: held.id,
      title: held.title,
      workspace: setup.folders.workspace,
      busy: agenda.busy,
      waiting: agenda.waiting.map(({ text }) => text),
      provider,
      model,
      effort,
      protocol: tuning.protocol,
      presets: setup.presets.length > 0 ? setup.presets.flatMap((list) => list.split(",")) : presetNames(setup.scopes),
      planning: this.planning,
      approval: guards.mode,
      sandbox: unconfined ? "none" : this.#probe.found,
      maxSteps: tuning.maxSteps,
      context: {
        used: held.opened?.context.used() ?? 0,
        window: windowInUse(tuning.contextTokens ?? contextWindow, this.connection),
      },
      usage: held.usage,
      goal: held.opened?.plan.goal ?? null,
      todos: held.opened?.plan.todos ?? [],
    };
  }
}
