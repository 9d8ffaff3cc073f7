// What each of the screen's own keys does, and the palette that lists them beside the commands.
import type { ScrollView } from "@earendil-works/pi-tui";
import { YOLO_QUESTION } from "#conversation/approval-words.ts";
import type { CommandListing } from "#conversation/commands/result.ts";
import type { Conversation } from "#conversation/conversation.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import type { Choice } from "./dialogs/picker.ts";
import type { Display } from "./display.ts";
import type { Composer } from "./editor/composer.ts";
import { COMMAND_ACTIONS, namesOf, SCREEN_ACTIONS, type ScreenAction } from "./keys/actions.ts";
import type { Keymap } from "./keys/keymap.ts";
import type { Look } from "./look.ts";
import type { Screen } from "./terminal.ts";
import type { TranscriptView } from "./transcript/transcript-view.ts";

const TWICE_MS = 2000;

interface Parts {
  conversation: Conversation;
  screen: Screen;
  look: Look;
  display: Display;
  composer: Composer;
  transcript: TranscriptView;
  scroll: ScrollView;
  keymap: Keymap;
  confirm(question: string): Promise<boolean>;
  runCommand(line: string): Promise<void>;
  openPalette(): Promise<void>;
  editElsewhere(): Promise<void>;
}

export type ScreenActions = Record<ScreenAction, () => unknown>;

export function screenActions(parts: Parts): ScreenActions {
  const { conversation, screen, look, display, composer, transcript, scroll, keymap } = parts;
  const { tui } = display;
  const { editor } = composer;
  const halfPage = () => Math.max(1, Math.floor(scroll.viewportHeight / 2));
  const cancel = () => composer.putBack(conversation.cancel());
  let clearedAt = Number.NEGATIVE_INFINITY;

  function clear(): void {
    const { busy } = conversation.status;
    if (performance.now() - clearedAt < TWICE_MS && !editor.getText()) {
      screen.quit();
      return;
    }
    if (busy) cancel();
    else composer.clear();
    clearedAt = performance.now();
    if (editor.getText()) return;
    const [key] = keymap.labels("clear");
    const hint = look.say({ en: `${key} again leaves`, zh: `再按一次 ${key} 退出` });
    editor.hint = hint;
    setTimeout(() => {
      if (editor.hint === hint) editor.hint = "";
      tui.requestRender();
    }, TWICE_MS);
  }

  /** From ask to auto, to Plan, to yolo if the user confirms it and no policy locks it, and back to ask. */
  async function cycleMode(): Promise<void> {
    const { guards, status } = conversation;
    if (!status.planning) {
      if (status.approval === "auto") guards.setPlanning(true);
      else guards.setApproval(status.approval === "ask" ? "auto" : "ask");
      return;
    }
    const canYolo = status.approval !== "yolo" && !lockedBy(guards.scopes(), "approval");
    guards.setApproval(canYolo && (await parts.confirm(look.say(YOLO_QUESTION))) ? "yolo" : "ask");
    guards.setPlanning(false);
  }

  return {
    paste_image: () => composer.pasteImage(),
    cancel,
    clear,
    exit: () => screen.quit(),
    toggle_mode: () => conversation.guards.setPlanning(!conversation.status.planning),
    cycle_approval: cycleMode,
    background: () => conversation.status.busy && parts.runCommand("/jobs background"),
    palette: parts.openPalette,
    external_editor: parts.editElsewhere,
    toggle_output: () => transcript.toggleLast("output"),
    toggle_thought: () => transcript.toggleLast("thought"),
    todo: () => screen.toggle("todos"),
    redraw: () => tui.requestRender(true),
    suspend: () => display.suspend(),
    page_up: () => tui.scrollBy(-halfPage()),
    page_down: () => tui.scrollBy(halfPage()),
    line_up: () => tui.scrollBy(-1),
    line_down: () => tui.scrollBy(1),
    scroll_top: () => tui.scrollToTop(),
    scroll_bottom: () => tui.scrollToBottom(),
  };
}

/** These make sense only as keys. */
const LEFT_OUT: ScreenAction[] = ["palette", "clear", "exit", "page_up", "page_down", "line_up", "line_down"];

export function paletteChoices(
  commands: readonly CommandListing[],
  keymap: Keymap,
  look: Look,
): Choice<CommandListing | ScreenAction>[] {
  const described = (help: string, [key]: string[]) => (key ? `${key} ${look.glyph.dot} ${help}` : help);
  const ofCommands = commands.map((command) => {
    const action = namesOf(COMMAND_ACTIONS).find((name) => COMMAND_ACTIONS[name].command === command.name);
    const detail = described(command.help, action ? keymap.labels(action) : []);
    return { value: command, label: `/${command.name}`, detail };
  });
  const ofActions = namesOf(SCREEN_ACTIONS)
    .filter((action) => !LEFT_OUT.includes(action))
    .map((action) => ({
      value: action,
      label: action.replaceAll("_", " "),
      detail: described(look.say(SCREEN_ACTIONS[action].help), keymap.labels(action)),
    }));
  return [...ofCommands, ...ofActions];
}
