// One open session of a page: its queue, its modes, its prompts and those who follow it.
import { messageOf } from "../../../../guards/errors.ts";
import type { ApprovalMode, ModeSetting } from "../../../../guards/mode.ts";
import type { Scope } from "../../../../guards/policy/policy.ts";
import { lockedBy } from "../../../../guards/policy/settings.ts";
import type { DoneEvent } from "../../../agent/events.ts";
import { type ConversationEvent, type Draft, STATUS_EVENTS, type Status } from "../../../conversation/conversation.ts";
import { replay, userEvent } from "../../../conversation/replay.ts";
import { presetNames } from "../../../conversation/session/scopes.ts";
import type { UndoResult } from "../../../history/undo.ts";
import type { SessionChange, SessionListing } from "../../../remote/backend.ts";
import type { RemoteEvent } from "../../../remote/events.ts";
import { PromptDesk } from "../../../remote/prompt-desk.ts";
import type { Entry, Usage } from "../../../session/entry.ts";
import { titleEntry } from "../../../session/title.ts";
import { addUsage } from "../../../session/usage.ts";
import { Agenda, type Errand } from "./agenda.ts";
import { Audience } from "./audience.ts";
import { Briefing, listed } from "./briefing.ts";
import { withPageCure } from "./cures.ts";
import type { EngineOptions, GuardSettings } from "./engine.ts";
import { reverseLatest } from "./journal.ts";
import type { Storage, VaultStore } from "./log-store.ts";
import { connectModel, contextWindowOf, EFFORT, PROTOCOL } from "./model.ts";
import { MAX_STEPS, openSession, type PageSession, type PageSessionOptions } from "./open-session.ts";
import { scopesOf } from "./scopes.ts";
import { type Steering, steeredTurn } from "./steered-turn.ts";
import { ROOT } from "./tree.ts";

export interface Surroundings
  extends Omit<EngineOptions, "guards">,
    Storage,
    Pick<PageSessionOptions, "checker" | "memory"> {
  guards(): GuardSettings;
}

export class PageConversation implements Steering {
  readonly agenda: Agenda;
  readonly briefing = new Briefing();
  readonly desk = new PromptDesk((event) => this.#audience.tell(event));
  planning = false;
  readonly #around: Surroundings;
  readonly #store: VaultStore;
  readonly #keys: string[];
  readonly #setting: ModeSetting;
  readonly #audience = new Audience();
  readonly #session: PageSession;
  #scopes: readonly Scope[] = [];
  #usage: Usage = { input: 0, cachedInput: 0, output: 0 };

  /** `keys` is the list that `store` conceals. */
  constructor(around: Surroundings, store: VaultStore, keys: string[], mode: ApprovalMode) {
    this.#around = around;
    this.#store = store;
    this.#keys = keys;
    this.#setting = { mode };
    this.agenda = new Agenda({
      errandOf: (draft) => this.#errandOf(draft),
      onChange: () => this.#changed(),
      onFailure: (error) => this.emit({ type: "notice", text: messageOf(error) }),
    });
    const emit = (event: ConversationEvent): void => this.emit(event);
    this.#session = openSession({ ...around, store, keys, setting: this.#setting, person: this.desk, emit });
    for (const event of replay(store.atOpening())) this.#pass(event);
    this.#session.log.follow((entry: Entry) => {
      if (entry.type === "usage") this.#usage = addUsage(this.#usage, entry);
    });
    try {
      this.#scopes = scopesOf(around.guards());
    } catch {
      // The history can still be read. A turn says what is wrong with the policy.
    }
  }

  get listing(): SessionListing {
    return { ...this.#store.summary, busy: this.agenda.busy, asking: this.desk.waiting.length > 0 };
  }

  emit(event: ConversationEvent): void {
    this.#pass(event);
    if (STATUS_EVENTS.has(event.type)) this.#changed();
  }

  follow(listener: (event: RemoteEvent) => void, signal: AbortSignal): Promise<void> {
    return this.#audience.admit(listener, [{ type: "status", status: this.#status() }, ...this.desk.waiting], signal);
  }

  send(draft: Draft): void {
    this.agenda.add(this.#errandOf(draft));
  }

  async change({ title, approval, planning }: SessionChange): Promise<void> {
    const named = title === undefined ? undefined : titleEntry(title);
    const lock = approval === "yolo" && lockedBy(scopesOf(this.#around.guards()), "approval");
    if (lock) throw new Error(`${lock.origin} locks approval, so yolo is off. Use ask or auto.`);
    if (named) this.#session.log.append(named);
    this.#setting.mode = approval ?? this.#setting.mode;
    this.planning = planning ?? this.planning;
    if (this.agenda.busy) this.#takeUp(this.#scopes);
    this.#changed();
    await this.#store.save();
  }

  /** `undone` is true for a redo. */
  reverse(undone: boolean, force = false): Promise<UndoResult> {
    const work = async (): Promise<UndoResult> => {
      const result = await reverseLatest(this.#around.volume, { session: this.#session.id, undone, force });
      if (result.status !== "done") return result;
      const paths = listed([...result.restored, ...result.removed]);
      // Logged at once, since the page may be reloaded before the next message.
      const text = `The user has ${undone ? "redone" : "undone"} changes to ${paths}.`;
      this.#session.log.append({ type: "user", from: "host", text });
      await this.#store.save().catch(() => {});
      return result;
    };
    return this.agenda.alone(work).catch((error) => {
      throw new Error(withPageCure(messageOf(error)));
    });
  }

  async stop(): Promise<void> {
    this.agenda.cancel();
    await this.agenda.idle();
  }

  save(): Promise<void> {
    return this.#store.save();
  }

  close(): void {
    this.#session.close();
  }

  #errandOf(draft: Draft): Errand {
    const run = async (signal: AbortSignal): Promise<boolean> => {
      this.emit(userEvent(draft));
      const done = await this.#takeTurn(draft, signal).catch((error) => this.#failToBegin(error));
      this.#session.rest();
      await this.#store.save().catch((error) => {
        if (done.error !== messageOf(error)) throw error;
      });
      return done.status === "ok";
    };
    return { draft, run };
  }

  async #takeTurn(draft: Draft, signal: AbortSignal): Promise<DoneEvent> {
    const settings = this.#around.provider();
    const model = connectModel(settings);
    const key = settings?.key.trim();
    if (key && !this.#keys.includes(key)) this.#keys.push(key);
    this.#takeUp(scopesOf(this.#around.guards()));
    return steeredTurn(this, this.#session, { ...draft, signal }, model);
  }

  #failToBegin(error: unknown): DoneEvent {
    const { goal } = this.#session.plan;
    const done: DoneEvent = { type: "done", status: "error", text: "", goal, changed: [], error: messageOf(error) };
    this.emit(done);
    return done;
  }

  #takeUp(scopes: readonly Scope[]): void {
    const lock = lockedBy(scopes, "approval");
    if (lock && this.#setting.mode === "yolo") {
      this.#setting.mode = "auto";
      this.emit({ type: "notice", text: `${lock.origin} locks approval, so yolo is off.` });
    }
    this.#scopes = scopes;
    this.#session.rescope(scopes, this.planning);
  }

  #pass(event: ConversationEvent): void {
    if (event.type !== "opened" && event.type !== "status") this.#audience.tell(event);
  }

  #changed(): void {
    this.#audience.tell({ type: "status", status: this.#status() });
  }

  #status(): Status {
    const settings = this.#around.provider();
    const { id, plan, context } = this.#session;
    return {
      id,
      title: this.#store.summary.title,
      workspace: ROOT,
      busy: this.agenda.busy,
      waiting: this.agenda.waiting.map(({ text }) => text),
      provider: settings?.provider ?? "",
      model: settings?.model ?? "",
      effort: EFFORT,
      protocol: PROTOCOL,
      presets: presetNames(this.#scopes),
      planning: this.planning,
      approval: this.#setting.mode,
      sandbox: undefined,
      maxSteps: MAX_STEPS,
      context: { used: context.used(), window: settings && contextWindowOf(settings) },
      usage: this.#usage,
      goal: plan.goal,
      todos: plan.todos,
      undoTurn: 0,
      redoTurn: 0,
    };
  }
}
