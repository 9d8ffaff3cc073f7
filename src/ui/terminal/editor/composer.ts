// The message being written: its text, its images, and the history behind it.

import { createHash } from "node:crypto";
import { join } from "node:path";
import { matchesKey } from "@earendil-works/pi-tui";
import { readStored, updateStored } from "#config/stored.ts";
import type { Draft } from "#conversation/conversation.ts";
import type { Folders } from "#guards/config/folders.ts";
import { messageOf } from "#guards/errors.ts";
import { type Image, MOST_IMAGES } from "#log/entry.ts";
import { readImage } from "#platform/local/images.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Look } from "../look.ts";
import { droppedImages, locate, mentionedImages } from "./paths.ts";
import { intoEditor, outOfEditor, type PromptEditor } from "./prompt-editor.ts";

/** The editor lays out all of its text for every key, so a longer one stays folded. */
const LONGEST_SHOWN = 20_000;

export class Composer {
  images: Image[] = [];
  #check: string | undefined;
  #history: PromptHistory | undefined;

  constructor(
    readonly editor: PromptEditor,
    private readonly folders: Folders,
    private readonly env: Environment,
    private readonly look: Look,
    private readonly showError: (text: string) => void,
  ) {
    this.#history = new PromptHistory(folders);
    editor.takePaste = (text) => this.#takeDrop(text);
  }

  get text(): string {
    return outOfEditor(this.editor.getExpandedText());
  }

  set text(text: string) {
    const folds = text.length > LONGEST_SHOWN;
    this.editor.setText(folds ? "" : intoEditor(text));
    if (folds) this.editor.paste(text);
  }

  /** With a check the text becomes the goal, so images alone are not enough. */
  get canSendImagesAlone(): boolean {
    return this.images.length > 0 && !this.#check;
  }

  recall(): void {
    this.#withHistory((history) => {
      for (const text of history.read()) this.editor.addToHistory(intoEditor(text));
    });
  }

  /** Adds it to the history. A text that holds a secret is kept in memory only. */
  remember(text: string, secret: boolean): void {
    if (!text) return;
    if (text.length <= LONGEST_SHOWN) this.editor.addToHistory(intoEditor(text));
    if (!secret) this.#withHistory((history) => history.add(text));
  }

  /** Throws, with the cause, when it cannot be sent. */
  attach(path: string): void {
    this.images = this.#withImages([locate(path, this.folders)]);
  }

  /** Throws, with the cause, when the clipboard has no image that can be sent. */
  async pasteImage(): Promise<void> {
    const image = await (await import("./clipboard.ts")).clipboardImage(this.env, this.look);
    const none = {
      en: "The clipboard holds no image. Paste text with your terminal's own key.",
      zh: "剪贴板中没有图片。粘贴文字请用终端自己的快捷键。",
    };
    if (!image) throw new Error(this.look.say(none));
    this.images = this.#withImages([image]);
  }

  /** Backspace in an empty message takes off the last image. */
  detachOn(input: string): boolean {
    return matchesKey(input, "backspace") && !this.editor.getText() && this.images.pop() !== undefined;
  }

  /** The text with its images and check. Throws, and keeps the attachments, when an image cannot be sent. */
  takeDraft(text: string): Draft {
    const draft = { text, images: this.#withImages(mentionedImages(text, this.folders)), check: this.#check };
    this.images = [];
    this.#check = undefined;
    return draft;
  }

  /** Messages that were not sent go before whatever has been typed since. */
  putBack(drafts: readonly Draft[]): void {
    if (drafts.length === 0) return;
    this.text = [...drafts.map(({ text }) => text), this.text].filter(Boolean).join("\n\n");
    this.images = [...drafts.flatMap(({ images }) => images ?? []), ...this.images];
    this.#check ??= drafts.find(({ check }) => check)?.check;
  }

  /** Until the session ends, the arrow keys bring the text back. */
  clear(): void {
    this.remember(this.text, true);
    this.text = "";
    this.images = [];
  }

  #withImages(added: readonly (string | Image)[]): Image[] {
    const images = [...this.images];
    for (const given of added) {
      const image = typeof given === "string" ? readImage(given) : given;
      if (!images.some(({ name, data }) => name === image.name && data === image.data)) images.push(image);
      if (images.length > MOST_IMAGES) break;
    }
    if (images.length <= MOST_IMAGES) return images;
    throw new Error(
      this.look.say({
        en: `A message takes ${MOST_IMAGES} images. Send the rest in the next one.`,
        zh: `一条消息最多带 ${MOST_IMAGES} 张图片，其余请在下一条发送。`,
      }),
    );
  }

  #takeDrop(pasted: string): boolean {
    // After a command, a path is its argument.
    if (/^[!/]/.test(this.editor.getText())) return false;
    try {
      const paths = droppedImages(pasted, this.folders);
      if (paths.length > 0) this.images = this.#withImages(paths);
      return paths.length > 0;
    } catch (error) {
      this.showError(messageOf(error));
      return false;
    }
  }

  /** If the history file fails, the user is told once and the session goes on without it. */
  #withHistory(use: (history: PromptHistory) => void): void {
    try {
      if (this.#history) use(this.#history);
    } catch (error) {
      this.#history = undefined;
      this.showError(messageOf(error));
    }
  }
}

const MOST_MESSAGES = 100;
const MOST_CHARACTERS = 20_000;

/** The messages that the arrow keys bring back, stored for each workspace. Only their owner can read the file. */
export class PromptHistory {
  readonly #path: string;

  constructor({ data, workspace }: Pick<Folders, "data" | "workspace">) {
    const name = createHash("sha256").update(workspace).digest("hex").slice(0, 16);
    this.#path = join(data, "prompts", `${name}.json`);
  }

  /** The oldest first. */
  read(): string[] {
    return textsIn(readStored(this.#path).messages);
  }

  /** The file is read afresh, since another session may have added to it. */
  add(text: string): void {
    if (text.length > MOST_CHARACTERS) return;
    updateStored(this.#path, ({ messages }) => ({
      messages: [...textsIn(messages).filter((earlier) => earlier !== text), text].slice(-MOST_MESSAGES),
    }));
  }
}

function textsIn(stored: unknown): string[] {
  return Array.isArray(stored) ? stored.filter((item) => typeof item === "string") : [];
}
