// The display, dialogs and keys, which the first-run wizard and the session share.
import { setKeybindings } from "@earendil-works/pi-tui";
import type { Draft } from "#conversation/conversation.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Environment } from "#system/process/environment.ts";
import { createDialogs, type Dialogs } from "./dialogs/dialogs.ts";
import { Display } from "./display.ts";
import { readKeybinds } from "./keys/keybinds-file.ts";
import { Keymap } from "./keys/keymap.ts";
import { createLook, type Look } from "./look.ts";
import { readPreferences } from "./preferences.ts";

export interface Terminal {
  folders: Folders;
  env: Environment;
  look: Look;
  display: Display;
  dialogs: Dialogs;
  keymap: Keymap;
  /** What was wrong in the settings and the keys. */
  faults: string[];
}

/** The terminal is not touched until `display.open()`. */
export function createTerminal(folders: Folders, env: Environment): Terminal {
  const preferences = readPreferences(folders.config, env);
  const look = createLook(env, preferences);
  const keymap = new Keymap(readKeybinds(folders.config, look));
  setKeybindings(keymap.libraryBindings());
  const display = new Display(look, preferences);
  const dialogs = createDialogs({ tui: display.tui, look, attention: (text) => display.attention(text) });
  const faults = [...preferences.faults.map(look.say), ...keymap.faults];
  return { folders, env, look, display, dialogs, keymap, faults };
}

/** What a command or a key can do to the screen. */
export interface Screen {
  /** Adds a few lines of plain text to the transcript. The model never sees them. */
  note(text: string, tone?: "plain" | "good" | "bad"): void;
  /** Flips it unless `on` says which way, and gives the new state. */
  toggle(part: "sidebar" | "todos" | "mouse" | "details" | "thinking", on?: boolean): boolean;
  /** Attaches the image at this path to the message being written. */
  attach(path: string): void;
  /** Sends a message, with the images that are attached. */
  send(draft: Draft): void;
  /** Returns text that was not used to the editor. */
  putBack(text: string): void;
  quit(): void;
}
