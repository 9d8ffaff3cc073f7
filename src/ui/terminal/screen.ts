import type { Draft } from "#conversation/conversation.ts";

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
