// A conversation on the screen: events go to the transcript, and what is typed goes to the conversation.

import { needsArgument } from "#conversation/commands/result.ts";
import type { Conversation, ConversationEvent, Draft } from "#conversation/conversation.ts";
import { leavingWords } from "#conversation/job-actions.ts";
import { OFFERS, offerLine } from "#conversation/offers.ts";
import { messageOf } from "#guards/errors.ts";
import type { TerminalCommands } from "./commands/commands.ts";
import { editorBorders } from "./editor/borders.ts";
import { Completion, FileNames } from "./editor/completion.ts";
import { Composer } from "./editor/composer.ts";
import { editElsewhere } from "./editor/external-editor.ts";
import { outOfEditor, PromptEditor } from "./editor/prompt-editor.ts";
import { type Action, COMMAND_ACTIONS, isIn, SCREEN_ACTIONS } from "./keys/actions.ts";
import { Keyboard, LeaderMenu } from "./keys/keyboard.ts";
import { layOut } from "./layout.ts";
import { serverCount, watchServerCount } from "./panels/sidebar.ts";
import { paletteChoices, type ScreenActions, screenActions } from "./screen-actions.ts";
import type { Screen, Terminal } from "./terminal.ts";
import { TranscriptView } from "./transcript/transcript-view.ts";

const LONG_TURN_MS = 20_000;
const SHORTEST_KEY = 8;

export class SessionScreen implements Screen {
  readonly #left = Promise.withResolvers<void>();
  readonly #shown = { sidebar: true, todos: false, details: false, thinking: false };
  readonly #transcript: TranscriptView;
  readonly #composer: Composer;
  readonly #actions: ScreenActions;
  #loaded: Promise<TerminalCommands> | undefined;
  #busySince: number | undefined;
  /** Withdraws the question about the last turn's offer. */
  #offering: AbortController | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly conversation: Required<Conversation>,
  ) {
    const { display, dialogs, keymap, look, folders } = terminal;
    const { tui } = display;
    const status = () => conversation.status;
    const transcript = new TranscriptView(look, keymap, () => tui.requestRender());
    const files = new FileNames(folders, (signal) => conversation.workspace.fileNames(signal));
    const editor = new PromptEditor(tui, look, new Completion(async () => (await this.#commands()).table, files));
    const composer = new Composer(editor, folders, terminal.env, look, (text) => this.note(text, "bad"));
    const keyboard = new Keyboard({ keymap, editor, look, perform: (action) => void this.#perform(action) });
    const leaderMenu = new LeaderMenu(keyboard, keymap, look);
    const onModeClick = () => void this.#perform("toggle_mode");
    const { root, scroll } = layOut({
      transcript,
      editor,
      leaderMenu,
      dialogs,
      look,
      status,
      servers: () => serverCount(conversation.config.setup.extensions),
      shown: this.#shown,
      onModeClick,
    });
    this.#transcript = transcript;
    this.#composer = composer;
    this.#actions = screenActions({
      ...{ conversation, look, screen: this },
      ...{ display, composer, transcript, scroll, keymap },
      confirm: (question) => dialogs.confirm(question),
      runCommand: (line) => this.#runCommand(line),
      openPalette: () => this.#openPalette(),
      editElsewhere: () => this.#editElsewhere(),
    });
    editor.borders = editorBorders(composer, status, keymap, look);
    editor.takeKey = (input) => keyboard.take(input) || composer.detachOn(input);
    editor.onSubmit = (text) => this.#submit(outOfEditor(text), editor.firstLine);
    tui.setLayoutRoot(root);
    tui.setFocus(editor);
  }

  /** Resolves when the user leaves. If `opening` has no text, its images and check wait in the editor. */
  run(opening: Draft, warnings: readonly string[]): Promise<void> {
    this.conversation.subscribe((event) => this.#show(event));
    for (const warning of [...warnings, ...this.terminal.faults]) this.#transcript.note(warning, "warn");
    this.#composer.recall();
    this.#composer.putBack([{ ...opening, text: "" }]);
    const { tui } = this.terminal.display;
    tui.renderNow();
    this.#submit(opening.text, opening.text);
    const watch = watchServerCount(this.conversation.config.setup.extensions, () => tui.requestRender());
    return this.#left.promise.finally(() => clearInterval(watch));
  }

  note(text: string, tone?: "plain" | "good" | "bad"): void {
    this.#transcript.note(text, tone);
    this.terminal.display.tui.scrollToBottom();
  }

  toggle(part: Parameters<Screen["toggle"]>[0], on?: boolean): boolean {
    const { display } = this.terminal;
    if (part === "mouse") {
      display.mouse = on ?? !display.mouse;
      return display.mouse;
    }
    const shown = on ?? !this.#shown[part];
    this.#shown[part] = shown;
    if (part === "details") this.#transcript.setDetails(shown);
    if (part === "thinking") this.#transcript.setThinking(shown);
    display.tui.requestRender();
    return shown;
  }

  attach(path: string): void {
    this.#composer.attach(path);
    this.terminal.display.tui.requestRender();
  }

  send(draft: Draft): void {
    try {
      const attached = this.#composer.takeDraft(draft.text);
      this.conversation.send({ ...attached, check: draft.check ?? attached.check });
    } catch (error) {
      this.putBack(draft.text);
      this.note(messageOf(error), "bad");
    }
  }

  putBack(text: string): void {
    this.#composer.putBack([{ text }]);
  }

  quit(): void {
    const { dialogs, look } = this.terminal;
    const ending = leavingWords(this.conversation.jobs.list());
    if (!ending) this.#left.resolve();
    else {
      const question = `${look.say(ending)} ${look.say({ en: "Leave?", zh: "退出吗？" })}`;
      void dialogs.confirm(question).then((yes) => yes && this.#left.resolve());
    }
  }

  #show(event: ConversationEvent): void {
    const { tui } = this.terminal.display;
    this.#transcript.show(event);
    if (event.type === "opened") tui.scrollToBottom();
    if (event.type === "status") this.#noteBusy(this.conversation.status.busy);
    if (event.type === "status") void this.#offer();
    if (event.type === "done" && event.status !== "interrupted") this.#announceLongTurn();
    tui.requestRender();
  }

  #noteBusy(busy: boolean): void {
    this.#busySince = busy ? (this.#busySince ?? performance.now()) : undefined;
    if (!busy) this.#transcript.rest();
  }

  /** Asks once about what the last turn offers. Words in place of a choice are sent as a message. */
  async #offer(): Promise<void> {
    const { offer } = this.conversation.status;
    if (!offer) {
      this.#offering?.abort();
      this.#offering = undefined;
    }
    if (!offer || this.#offering) return;
    this.#offering = new AbortController();
    // A dialog would take the keys from someone who is writing.
    if (this.#composer.text) return this.note(offerLine(offer));
    const { dialogs, look } = this.terminal;
    const { question, yes, no } = OFFERS[offer];
    const choices = [look.say(yes), look.say(no)];
    const answer = await dialogs.approver.answer(look.say(question), choices, this.#offering.signal).catch(() => "");
    if (answer === look.say(yes)) await this.#runCommand(OFFERS[offer].line);
    else if (answer && answer !== look.say(no)) this.#submit(answer, answer);
    else if (this.conversation.status.offer) this.note(offerLine(offer));
  }

  #announceLongTurn(): void {
    const { display, look } = this.terminal;
    if (this.#busySince === undefined || performance.now() - this.#busySince < LONG_TURN_MS) return;
    display.attention(look.say({ en: "The turn has ended.", zh: "本轮已结束。" }));
  }

  /** `seen` is the first line as it was shown. Only its ! or / makes a command, since a folded paste may start with either. */
  #submit(text: string, seen: string): void {
    if (!text && !this.#composer.canSendImagesAlone) return;
    const { key } = this.conversation.model.connection;
    this.#composer.remember(text, /^\/key\s/.test(text) || (key.length >= SHORTEST_KEY && text.includes(key)));
    this.terminal.display.tui.scrollToBottom();
    if (seen.startsWith("/")) void this.#runCommand(text);
    else if (seen.startsWith("!") && text !== "!") this.conversation.workspace.runCommand(text.slice(1).trim());
    // A command just before it, such as /image, may still be waiting for the table to load.
    else if (this.#loaded) void this.#loaded.then(() => this.send({ text }));
    else this.send({ text });
  }

  #commands(): Promise<TerminalCommands> {
    this.#loaded ??= import("./commands/commands.ts").then(
      ({ TerminalCommands }) => new TerminalCommands(this.conversation, this, this.terminal),
    );
    return this.#loaded;
  }

  async #runCommand(line: string): Promise<void> {
    await (await this.#commands()).run(line).catch((error) => this.note(messageOf(error), "bad"));
    this.terminal.display.tui.requestRender();
  }

  async #perform(action: Action): Promise<void> {
    try {
      if (isIn(COMMAND_ACTIONS, action)) await this.#runCommand(`/${COMMAND_ACTIONS[action].command}`);
      if (isIn(SCREEN_ACTIONS, action)) await this.#actions[action]();
    } catch (error) {
      this.note(messageOf(error), "bad");
    }
    this.terminal.display.tui.requestRender();
  }

  async #openPalette(): Promise<void> {
    const { dialogs, keymap, look } = this.terminal;
    const commands = (await this.#commands()).table.list();
    const picked = await dialogs.pick(look.say({ en: "Commands", zh: "命令" }), paletteChoices(commands, keymap, look));
    if (picked === undefined) return;
    if (typeof picked === "string") return this.#perform(picked);
    if (needsArgument(picked)) this.#composer.text = `/${picked.name} ${this.#composer.text}`;
    else await this.#runCommand(`/${picked.name}`);
  }

  async #editElsewhere(): Promise<void> {
    const { display, folders, env, look } = this.terminal;
    this.#composer.text = await display.lend(() => editElsewhere(this.#composer.text, folders.data, env, look));
  }
}
