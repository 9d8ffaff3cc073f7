// One conversation, as an editor drives it.
import type { ContentBlock, LoadSessionResponse, StopReason } from "@agentclientprotocol/sdk";
import type { DoneEvent } from "#agent/events.ts";
import type { Conversation, ConversationEvent, Draft } from "#conversation/conversation.ts";
import { messageOf } from "#guards/errors.ts";
import { type LocalStart, openLocalConversation } from "#platform/local/conversation.ts";
import { editorApprover } from "./approver.ts";
import { Cards } from "./cards.ts";
import { Choices, presetsOf } from "./choices.ts";
import { EditorCommands } from "./commands.ts";
import { draftOf } from "./draft.ts";
import { failure } from "./failure.ts";
import { type Editor, Outbox } from "./outbox.ts";
import { Places } from "./places.ts";
import { View } from "./view.ts";

export type SessionStart = Omit<LocalStart, "approver">;

interface Parts {
  conversation: Required<Conversation>;
  outbox: Outbox;
  places: Places;
  view: View;
  choices: Choices;
}

export class EditorSession {
  readonly id: string;
  readonly cwd: string;
  readonly #parts: Parts;
  readonly #commands: EditorCommands;
  /** A prompt that comes while another runs waits for it. */
  #prompts: Promise<unknown> = Promise.resolve();
  #cancelled = new AbortController();
  #done: DoneEvent | undefined;
  #listening = false;
  #closed = false;
  #told: { title: string; used: number; cost?: number; options?: string } = { title: "", used: 0 };

  /** With `replay`, the editor has been sent the history by the time this resolves. */
  static async open(editor: Editor, cwd: string, start: SessionStart, replay: boolean): Promise<EditorSession> {
    const outbox = new Outbox(editor);
    const places = new Places(cwd, start.setup.folders);
    const cards = new Cards({ outbox, places, takeEdits: () => conversation.workspace.takeEdits() });
    const conversation: Required<Conversation> = await openLocalConversation({
      ...start,
      approver: editorApprover(outbox, cards, places),
    });
    outbox.sessionId = conversation.status.id;
    if (replay) conversation.subscribe((event) => event.type === "opened" && View.replay(event.past, outbox, places));
    const choices = new Choices(conversation, await presetsOf(conversation));
    await outbox.flushed();
    return new EditorSession(cwd, { conversation, outbox, places, view: new View(outbox, cards), choices });
  }

  private constructor(cwd: string, parts: Parts) {
    this.id = parts.outbox.sessionId;
    this.cwd = cwd;
    this.#parts = parts;
    this.#commands = new EditorCommands(parts.conversation, parts.outbox);
  }

  get choices(): Required<Pick<LoadSessionResponse, "modes">> & Pick<Choices, "configOptions"> {
    const { modes, configOptions } = this.#parts.choices;
    return { modes, configOptions };
  }

  /** Begins the live updates. An editor drops those that come before it is told of the session. */
  listen(): void {
    if (this.#listening || this.#closed) return;
    this.#listening = true;
    const { conversation, outbox } = this.#parts;
    outbox.send({ sessionUpdate: "available_commands_update", availableCommands: this.#commands.available });
    conversation.subscribe((event) => this.#hear(event));
    const { untrusted, extensions } = conversation.config.setup;
    for (const file of untrusted)
      extensions.place.warn(
        `${file} is not trusted as it stands, so it only tightens. Review it, then run cst-ptc trust.`,
      );
    this.#tellStatus();
    void this.#parts.choices.findModels().then((found) => found && !this.#closed && this.#tellOptions());
  }

  /** `withdrawn` aborts when the editor cancels this very request. */
  prompt(blocks: readonly ContentBlock[], withdrawn: AbortSignal): Promise<StopReason> {
    let draft: Draft;
    try {
      draft = draftOf(blocks, this.#parts.places);
    } catch (error) {
      throw failure("invalid", messageOf(error));
    }
    const signal = AbortSignal.any([withdrawn, this.#cancelled.signal]);
    const interrupts = this.#parts.conversation.status.busy && this.#commands.table.worksWhileBusy(draft.text);
    if (!interrupts) return this.#enqueue(() => this.#commands.run(draft), signal);
    return this.#commands.run(draft).then(async (message) => {
      await this.#parts.outbox.flushed();
      return message ? this.#enqueue(async () => message, signal) : "end_turn";
    });
  }

  async choose(id: string, value: unknown): Promise<void> {
    const { choices, outbox } = this.#parts;
    this.listen();
    await choices.set(id, value);
    if (id === "mode")
      outbox.send({ sessionUpdate: "current_mode_update", currentModeId: choices.modes.currentModeId });
    await outbox.flushed();
  }

  /** Stops the running prompt and those that wait. Resolves once they have ended. */
  async cancel(): Promise<void> {
    this.#cancelled.abort();
    this.#cancelled = new AbortController();
    await this.#prompts;
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    this.#closed = true;
    this.#parts.conversation.close();
  }

  /** `prepare` runs when the prompt's turn has come, and gives the message to send, if any. */
  #enqueue(prepare: () => Promise<Draft | undefined>, signal: AbortSignal): Promise<StopReason> {
    const answered = this.#prompts.then(() => (signal.aborted ? "cancelled" : this.#answer(prepare, signal)));
    this.#prompts = answered.catch(() => {});
    return answered;
  }

  async #answer(prepare: () => Promise<Draft | undefined>, signal: AbortSignal): Promise<StopReason> {
    const { conversation, outbox, view } = this.#parts;
    const stop = (): void => void conversation.cancel();
    signal.addEventListener("abort", stop);
    this.listen();
    view.beginPrompt();
    try {
      const message = await prepare();
      const reason = !message || signal.aborted ? "end_turn" : await this.#turn(message);
      return signal.aborted ? "cancelled" : reason;
    } catch (error) {
      if (signal.aborted) return "cancelled";
      throw error;
    } finally {
      signal.removeEventListener("abort", stop);
      view.endPrompt();
      await outbox.flushed();
    }
  }

  async #turn(draft: Draft): Promise<StopReason> {
    const { conversation } = this.#parts;
    conversation.send(draft);
    await conversation.idle();
    const { status, limit, error = "The turn failed." } = this.#done ?? {};
    if (limit) return limit === "steps" ? "max_turn_requests" : "max_tokens";
    if (status === "error") throw failure("failed", error);
    return status === "interrupted" ? "cancelled" : "end_turn";
  }

  #hear(event: ConversationEvent): void {
    const { view } = this.#parts;
    if (event.type === "done") this.#done = event;
    if (event.type === "status") this.#tellStatus();
    else view.show(event);
  }

  #tellOptions(): void {
    const { choices, outbox } = this.#parts;
    outbox.send({ sessionUpdate: "config_option_update", configOptions: choices.configOptions });
  }

  #tellStatus(): void {
    const { conversation, outbox } = this.#parts;
    const { title, context, presets, approval, effort, model, usage } = conversation.status;
    const options = JSON.stringify([presets, approval, effort, model]);
    if (options !== (this.#told.options ?? options)) this.#tellOptions();
    const used = Math.round(context.used);
    if (title !== this.#told.title) outbox.send({ sessionUpdate: "session_info_update", title });
    const { cost } = usage;
    if ((used !== this.#told.used || cost !== this.#told.cost) && context.window) {
      const money = cost === undefined ? undefined : { amount: cost, currency: "USD" };
      outbox.send({ sessionUpdate: "usage_update", used, size: context.window, cost: money });
    }
    this.#told = { title, used, cost, options };
  }
}
