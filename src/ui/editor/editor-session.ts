// One conversation, as an editor drives it.
import type { AvailableCommand, ContentBlock, LoadSessionResponse, StopReason } from "@agentclientprotocol/sdk";
import type { DoneEvent } from "#agent/events.ts";
import { asText } from "#conversation/commands/result.ts";
import { CommandTable } from "#conversation/commands/table.ts";
import type { Conversation, ConversationEvent, Draft } from "#conversation/conversation.ts";
import { offerLine } from "#conversation/offers.ts";
import { messageOf } from "#guards/errors.ts";
import { type LocalStart, openLocalConversation } from "#platform/local/conversation.ts";
import { fenced } from "#text/fences.ts";
import { printable } from "#text/printable.ts";
import { editorApprover } from "./approver.ts";
import { Cards } from "./cards.ts";
import { Choices, presetsOf } from "./choices.ts";
import { draftOf } from "./draft.ts";
import { EditorPaths } from "./editor-paths.ts";
import { type Editor, failure, Outbox } from "./outbox.ts";
import { View } from "./view.ts";

export type SessionStart = Omit<LocalStart, "approver">;

interface Parts {
  conversation: Required<Conversation>;
  outbox: Outbox;
  editorPaths: EditorPaths;
  view: View;
  choices: Choices;
}

export class EditorSession {
  readonly id: string;
  readonly #commands: EditorCommands;
  /** A prompt that comes while another runs waits for it. */
  #prompts: Promise<unknown> = Promise.resolve();
  #cancelled = new AbortController();
  #done: DoneEvent | undefined;
  #answering = false;
  #listening = false;
  #closed = false;
  #reported: { title: string; used: number; cost?: number; options?: string } = { title: "", used: 0 };

  /** With `replay`, the editor has been sent the history by the time this resolves. */
  static async open(editor: Editor, cwd: string, start: SessionStart, replay: boolean): Promise<EditorSession> {
    const outbox = new Outbox(editor);
    const editorPaths = new EditorPaths(cwd, start.setup.folders);
    const cards = new Cards({ outbox, editorPaths, takeEdits: () => conversation.workspace.takeEdits() });
    const conversation: Required<Conversation> = await openLocalConversation({
      ...start,
      approver: editorApprover(outbox, cards, editorPaths),
    });
    outbox.sessionId = conversation.status.id;
    if (replay)
      conversation.subscribe((event) => event.type === "opened" && View.replay(event.past, outbox, editorPaths));
    const choices = new Choices(conversation, await presetsOf(conversation));
    await outbox.flushed();
    return new EditorSession(cwd, { conversation, outbox, editorPaths, view: new View(outbox, cards), choices });
  }

  private constructor(
    readonly cwd: string,
    private readonly parts: Parts,
  ) {
    this.id = parts.outbox.sessionId;
    this.#commands = new EditorCommands(parts.conversation, parts.outbox);
  }

  get choices(): Required<Pick<LoadSessionResponse, "modes">> & Pick<Choices, "configOptions"> {
    const { modes, configOptions } = this.parts.choices;
    return { modes, configOptions };
  }

  /** Begins the live updates. An editor drops those that come before it is told of the session. */
  listen(): void {
    if (this.#listening || this.#closed) return;
    this.#listening = true;
    const { conversation, outbox } = this.parts;
    outbox.send({ sessionUpdate: "available_commands_update", availableCommands: this.#commands.available });
    conversation.subscribe((event) => this.#onEvent(event));
    const { untrusted, extensions } = conversation.config.setup;
    for (const file of untrusted)
      extensions.place.warn(
        `${file} is not trusted as it stands, so it only tightens. Review it, then run cst-ptc trust.`,
      );
    this.#reportStatus();
    void this.parts.choices.findModels().then((found) => found && !this.#closed && this.#reportOptions());
  }

  /** `withdrawn` aborts when the editor cancels this very request. */
  prompt(blocks: readonly ContentBlock[], withdrawn: AbortSignal): Promise<StopReason> {
    let draft: Draft;
    try {
      draft = draftOf(blocks, this.parts.editorPaths);
    } catch (error) {
      throw failure("invalid", messageOf(error));
    }
    const signal = AbortSignal.any([withdrawn, this.#cancelled.signal]);
    const interrupts = this.parts.conversation.status.busy && this.#commands.table.worksWhileBusy(draft.text);
    if (!interrupts) return this.#enqueue(() => this.#commands.run(draft), signal);
    return this.#commands.run(draft).then(async (message) => {
      await this.parts.outbox.flushed();
      return message ? this.#enqueue(async () => message, signal) : "end_turn";
    });
  }

  async choose(id: string, value: unknown): Promise<void> {
    const { choices, outbox } = this.parts;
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
    this.parts.conversation.close();
  }

  /** `prepare` runs when the prompt's turn has come, and gives the message to send, if any. */
  #enqueue(prepare: () => Promise<Draft | undefined>, signal: AbortSignal): Promise<StopReason> {
    const answered = this.#prompts.then(() => (signal.aborted ? "cancelled" : this.#answer(prepare, signal)));
    this.#prompts = answered.catch(() => {});
    return answered;
  }

  async #answer(prepare: () => Promise<Draft | undefined>, signal: AbortSignal): Promise<StopReason> {
    const { conversation, outbox, view } = this.parts;
    const stop = (): void => void conversation.cancel();
    signal.addEventListener("abort", stop);
    this.listen();
    view.beginPrompt();
    this.#answering = true;
    try {
      const message = await prepare();
      // A command such as /review starts a turn of its own.
      if (!message) await conversation.idle();
      const reason = !message || signal.aborted ? "end_turn" : await this.#turn(message);
      return signal.aborted ? "cancelled" : reason;
    } catch (error) {
      if (signal.aborted) return "cancelled";
      throw error;
    } finally {
      signal.removeEventListener("abort", stop);
      this.#answering = false;
      view.endPrompt();
      await outbox.flushed();
    }
  }

  async #turn(draft: Draft): Promise<StopReason> {
    const { conversation } = this.parts;
    conversation.send(draft);
    await conversation.idle();
    const { status, limit, error = "The turn failed." } = this.#done ?? {};
    if (limit) return limit === "steps" ? "max_turn_requests" : "max_tokens";
    if (status === "error") throw failure("failed", error);
    return status === "interrupted" ? "cancelled" : "end_turn";
  }

  #onEvent(event: ConversationEvent): void {
    const { view } = this.parts;
    if (event.type === "done") this.#done = event;
    if (event.type === "status") this.#reportStatus();
    else view.show(event);
    if (event.type === "done" && event.offer) this.parts.outbox.say([offerLine(event.offer)]);
    if (event.type === "status" && this.parts.conversation.status.busy && !this.#answering) this.#followWokenTurn();
  }

  /** A turn that the end of a job has started takes a prompt's place in the queue, so that a cancel stops it. */
  #followWokenTurn(): void {
    this.#answering = true;
    const ended = (): Promise<undefined> => this.parts.conversation.idle().then(() => undefined);
    this.#enqueue(ended, this.#cancelled.signal).catch(() => {});
  }

  #reportOptions(): void {
    const { choices, outbox } = this.parts;
    outbox.send({ sessionUpdate: "config_option_update", configOptions: choices.configOptions });
  }

  #reportStatus(): void {
    const { conversation, outbox } = this.parts;
    const { title, context, presets, approval, effort, model, usage } = conversation.status;
    const options = JSON.stringify([presets, approval, effort, model]);
    if (options !== (this.#reported.options ?? options)) this.#reportOptions();
    const used = Math.round(context.used);
    if (title !== this.#reported.title) outbox.send({ sessionUpdate: "session_info_update", title });
    const { cost } = usage;
    if ((used !== this.#reported.used || cost !== this.#reported.cost) && context.window) {
      const money = cost === undefined ? undefined : { amount: cost, currency: "USD" };
      outbox.send({ sessionUpdate: "usage_update", used, size: context.window, cost: money });
    }
    this.#reported = { title, used, cost, options };
  }
}

/** An editor sends a slash command as the text of a prompt, and shows its result as a message. */
class EditorCommands {
  readonly table: CommandTable;

  constructor(
    private readonly conversation: Conversation,
    private readonly outbox: Outbox,
  ) {
    // The editor decides which session is open.
    this.table = new CommandTable(conversation, { groups: ["model", "config", "workspace", "extensions"] });
  }

  get available(): AvailableCommand[] {
    const commands = this.table.list();
    return commands.map(({ name, help, usage }) => ({
      name,
      description: help,
      input: usage ? { hint: usage } : undefined,
    }));
  }

  /** Gives the message to send, if there is one: the prompt itself when it is no command. */
  async run(prompt: Draft): Promise<Draft | undefined> {
    if (!prompt.text.startsWith("/")) return prompt;
    const result = await this.table.run(prompt.text);
    const text = asText(result);
    if (result.type === "text" || result.type === "error" || result.type === "send") {
      this.outbox.say(text.split("\n").flatMap((line) => line.trim() || []));
    } else if (text) {
      this.outbox.sayMarkdown(fenced(printable(text), result.type === "diff" ? "diff" : ""));
    }
    if (result.type !== "send") return undefined;
    if (!result.steering) return { ...prompt, ...result.draft };
    this.conversation.steer(result.draft.text);
    return undefined;
  }
}
