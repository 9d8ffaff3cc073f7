import type { ApprovalMode } from "../../../guards/mode.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import type { Dialogs } from "../dialogs/dialogs.ts";
import type { Look, Words } from "../look.ts";

/** What a command can do to the screen. */
export interface Screen {
  /** Adds a few lines of plain text to the transcript. The model never sees them. */
  note(text: string, tone?: "plain" | "good" | "bad"): void;
  /** Flips it unless `on` says which way, and gives the new state. */
  toggle(part: "sidebar" | "todos" | "mouse" | "details" | "thinking", on?: boolean): boolean;
  /** Through OSC 52. */
  copy(text: string): void;
  /** Attaches the image at this path to the message being written. */
  attach(path: string): void;
  /** Every action with its keys, and what was wrong in keybinds.json. */
  bindings(): { bound: { action: string; keys: string[]; help: string }[]; faults: string[] };
  quit(): void;
}

export interface CommandContext {
  conversation: Required<Conversation>;
  dialogs: Dialogs;
  screen: Screen;
  look: Look;
  /** Kept by /yolo, which goes back to it. */
  modeBeforeYolo?: ApprovalMode;
}

export interface SlashCommand {
  /** Without the slash. */
  name: string;
  /** What may follow it. */
  usage?: string;
  help: Words;
  /** It can be used while a turn runs. */
  whileBusy?: boolean;
  /** Words that its argument can be completed to. */
  words?: readonly string[] | ((conversation: Required<Conversation>) => readonly string[]);
  /** `rest` is the text after the name. What it throws is shown as a note. */
  run(rest: string, context: CommandContext): void | Promise<void>;
}
