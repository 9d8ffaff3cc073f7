// A conversation on the screen: events go to the transcript, and what is typed goes to the conversation.
import { messageOf } from "../../guards/errors.ts";
import type { Conversation, ConversationEvent, Draft } from "../conversation/conversation.ts";
import type { CommandContext, Screen } from "./commands/command.ts";
import { COMMANDS, runSlashCommand } from "./commands/commands.ts";
import { editorBorders } from "./editor/borders.ts";
import { Completion } from "./editor/completion.ts";
import { Composer } from "./editor/composer.ts";
import { editElsewhere } from "./editor/external-editor.ts";
import { FileNames } from "./editor/file-names.ts";
import { PromptEditor } from "./editor/prompt-editor.ts";
import { outOfEditor } from "./editor/shown-text.ts";
import { ACTIONS, type Action, COMMAND_ACTIONS, isIn, namesOf, SCREEN_ACTIONS } from "./keys/actions.ts";
import { Keyboard } from "./keys/keyboard.ts";
import { LeaderMenu } from "./keys/leader-menu.ts";
import { paletteChoices } from "./keys/palette.ts";
import { layOut } from "./layout.ts";
import { serverCount, watchServerCount } from "./panels/server-count.ts";
import { type ScreenActions, screenActions } from "./screen-actions.ts";
import type { Stage } from "./stage.ts";
import { TranscriptView } from "./transcript/transcript-view.ts";

const LONG_TURN_MS = 20_000;
const SHORTEST_KEY = 8;

export class SessionScreen implements Screen {
  readonly #left = Promise.withResolvers<void>();
  readonly #shown = { sidebar: true, todos: false, details: false, thinking: false };
  readonly #context: CommandContext;
  readonly #transcript: TranscriptView;
  readonly #composer: Composer;
  readonly #actions: ScreenActions;
  #busySince: number | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly conversation: Required<Conversation>,
  ) {
    const { display, dialogs, keymap, look, folders } = stage;
    const { tui } = display;
    const status = () => conversation.status;
    const transcript = new TranscriptView(look, keymap, () => tui.requestRender());
    const files = new FileNames(folders, (signal) => conversation.workspace.fileNames(signal));
    const editor = new PromptEditor(tui, look, new Completion(COMMANDS, files, look, conversation));
    const composer = new Composer(editor, folders, look, (text) => this.note(text, "bad"));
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
    this.#context = { conversation, dialogs, look, screen: this };
    this.#actions = screenActions({
      ...this.#context,
      ...{ display, composer, transcript, scroll, keymap },
      openPalette: () => this.#openPalette(),
      editElsewhere: () => this.#editElsewhere(),
    });
    editor.borders = editorBorders(composer, status, keymap, look);
    editor.takeKey = (input) => keyboard.take(input) || composer.detachOn(input);
    editor.onSubmit = (text) => this.#submit(outOfEditor(text), editor.firstLine);
    tui.setLayoutRoot(root);
    tui.setFocus(editor);
  }

  /** Resolves when the user leaves. An opening without text waits in the editor. */
  run(opening: Draft, warnings: readonly string[]): Promise<void> {
    this.conversation.subscribe((event) => this.#show(event));
    for (const warning of [...warnings, ...this.stage.faults]) this.#transcript.note(warning, "warn");
    this.#composer.recall();
    this.#composer.putBack([{ ...opening, text: "" }]);
    this.stage.display.tui.renderNow();
    this.#submit(opening.text, opening.text);
    const watch = watchServerCount(this.conversation.config.setup.extensions, () =>
      this.stage.display.tui.requestRender(),
    );
    return this.#left.promise.finally(() => clearInterval(watch));
  }

  note(text: string, tone?: "plain" | "good" | "bad"): void {
    this.#transcript.note(text, tone);
    this.stage.display.tui.scrollToBottom();
  }

  toggle(part: Parameters<Screen["toggle"]>[0], on?: boolean): boolean {
    const { display } = this.stage;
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

  copy(text: string): void {
    this.stage.display.copy(text);
  }

  attach(path: string): void {
    this.#composer.attach(path);
    this.stage.display.tui.requestRender();
  }

  bindings(): ReturnType<Screen["bindings"]> {
    const { keymap, look } = this.stage;
    const bound = namesOf(ACTIONS).map((action) => ({
      action,
      keys: keymap.labels(action),
      help: look.say(ACTIONS[action].help),
    }));
    return { bound, faults: keymap.faults };
  }

  quit(): void {
    this.#left.resolve();
  }

  #show(event: ConversationEvent): void {
    const { tui } = this.stage.display;
    this.#transcript.show(event);
    if (event.type === "opened") tui.scrollToBottom();
    if (event.type === "status") this.#noteBusy(this.conversation.status.busy);
    if (event.type === "done" && event.status !== "interrupted") this.#announceLongTurn();
    tui.requestRender();
  }

  #noteBusy(busy: boolean): void {
    this.#busySince = busy ? (this.#busySince ?? performance.now()) : undefined;
    if (!busy) this.#transcript.rest();
  }

  #announceLongTurn(): void {
    const { display, look } = this.stage;
    if (this.#busySince === undefined || performance.now() - this.#busySince < LONG_TURN_MS) return;
    display.attention(look.say({ en: "The turn has ended.", zh: "本轮已结束。" }));
  }

  /** Only what was `seen` to start with ! or / is a command: a folded paste may start with anything. */
  #submit(text: string, seen: string): void {
    if (!text && !this.#composer.canSendImagesAlone) return;
    const { key } = this.conversation.model.connection;
    this.#composer.remember(text, /^\/key\s/.test(text) || (key.length >= SHORTEST_KEY && text.includes(key)));
    this.stage.display.tui.scrollToBottom();
    try {
      if (seen.startsWith("/") && runSlashCommand(text, this.#context)) return;
      if (seen.startsWith("!") && text !== "!") this.conversation.workspace.runCommand(text.slice(1).trim());
      else this.conversation.send(this.#composer.takeDraft(text));
    } catch (error) {
      this.#composer.putBack([{ text }]);
      this.note(messageOf(error), "bad");
    }
  }

  async #perform(action: Action): Promise<void> {
    try {
      if (isIn(COMMAND_ACTIONS, action)) runSlashCommand(`/${COMMAND_ACTIONS[action].command}`, this.#context);
      if (isIn(SCREEN_ACTIONS, action)) await this.#actions[action]();
    } catch (error) {
      this.note(messageOf(error), "bad");
    }
    this.stage.display.tui.requestRender();
  }

  async #openPalette(): Promise<void> {
    const { dialogs, keymap, look } = this.stage;
    const picked = await dialogs.pick(look.say({ en: "Commands", zh: "命令" }), paletteChoices(COMMANDS, keymap, look));
    if (picked === undefined) return;
    if (typeof picked === "string") return this.#perform(picked);
    const needsText = picked.usage !== undefined && !picked.usage.startsWith("[");
    if (needsText) this.#composer.text = `/${picked.name} ${this.#composer.text}`;
    else runSlashCommand(`/${picked.name}`, this.#context);
  }

  async #editElsewhere(): Promise<void> {
    const { display, folders, env, look } = this.stage;
    this.#composer.text = await display.lend(() => editElsewhere(this.#composer.text, folders.data, env, look));
  }
}
