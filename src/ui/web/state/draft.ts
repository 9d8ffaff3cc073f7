import { signal } from "@preact/signals";
import type { Draft } from "#conversation/conversation.ts";
import { isFields } from "#guards/fields.ts";
import type { Image } from "#log/entry.ts";
import { readImages, writeImages } from "./images.ts";
import { type TabSlot, tabSlot, textOr, textsOf } from "./storage.ts";

interface Typed {
  text: string;
  /** Undefined while its field is hidden. */
  check?: string;
  /** The id of an approval or a question, and what is typed in its field. */
  prompt?: string;
  reply?: string;
  /** Long pasted texts, by the marker that stands for each in `text`. */
  pastes?: Record<string, string>;
}

const MARKER = /\[Pasted text #\d+, \d+ lines?\]/g;

interface Stored extends Typed {
  /** The keys of its images in IndexedDB. The first release kept them all under the draft's own key. */
  imageKeys: string[];
}

/** A session's unsent message, stored with every change. */
export class StoredDraft {
  readonly typed = signal<Typed>({ text: "" });
  readonly images = signal<readonly Image[]>([]);
  /** The browser would not store the last change. */
  readonly unsaved = signal(false);
  /** Resolves once the stored images are back. */
  readonly loaded: Promise<void>;
  readonly #key: string;
  readonly #slot: TabSlot<Stored>;
  /** By key. What is stored under a key never changes, since another browser tab may have begun from this draft. */
  readonly #storedImages = new Map<string, readonly Image[]>();

  constructor(scope: string, session: string) {
    this.#key = `${scope}:draft:${session}`;
    const optional = (value: unknown): string | undefined => textOr(value, "") || undefined;
    this.#slot = tabSlot<Stored>(this.#key, ({ text, check, prompt, reply, pastes, imageKeys }) => ({
      text: textOr(text, ""),
      check: optional(check),
      prompt: optional(prompt),
      reply: optional(reply),
      pastes: isFields(pastes)
        ? Object.fromEntries(Object.entries(pastes).map(([marker, text]) => [marker, textOr(text, "")]))
        : undefined,
      imageKeys: textsOf(imageKeys),
    }));
    const { imageKeys, ...typed } = this.#slot.read();
    this.typed.value = typed;
    this.loaded = this.#load([...new Set([this.#key, ...imageKeys])]);
  }

  get value(): Draft {
    const { text, check } = this.typed.value;
    const images = this.images.value;
    return { text, ...(images.length > 0 && { images: [...images] }), ...(check?.trim() && { check: check.trim() }) };
  }

  /** Those whose markers are still in the text. */
  get pastes(): [marker: string, text: string][] {
    const { text, pastes = {} } = this.typed.value;
    return Object.entries(pastes).filter(([marker]) => text.includes(marker));
  }

  /** Gives the marker to put in the text. */
  keepPaste(text: string): string {
    const { pastes = {} } = this.typed.value;
    const last = Math.max(0, ...Object.keys(pastes).map((marker) => Number(/\d+/.exec(marker))));
    const lines = text.trimEnd().split("\n").length;
    const marker = `[Pasted text #${last + 1}, ${lines} ${lines === 1 ? "line" : "lines"}]`;
    this.type({ pastes: { ...pastes, [marker]: text } });
    return marker;
  }

  /** With each paste in the place of its marker. */
  unfolded(text: string): string {
    return text.replace(MARKER, (marker) => this.typed.value.pastes?.[marker] ?? marker);
  }

  get isEmpty(): boolean {
    return !this.typed.value.text.trim() && this.images.value.length === 0;
  }

  type(change: Partial<Typed>): void {
    this.typed.value = { ...this.typed.value, ...change };
    this.unsaved.value = !this.#slot.write({ ...this.typed.value, imageKeys: [...this.#storedImages.keys()] });
  }

  setImages(images: readonly Image[]): void {
    this.images.value = images;
    for (const [key, stored] of this.#storedImages) {
      if (stored.every((image) => images.includes(image))) continue;
      this.#storedImages.delete(key);
      writeImages(key, []).catch(() => {});
    }
    const kept = [...this.#storedImages.values()].flat();
    const added = images.filter((image) => !kept.includes(image));
    if (added.length > 0) {
      const key = `${this.#key}:${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
      this.#storedImages.set(key, added);
      writeImages(key, added).catch(() => (this.unsaved.value = true));
    }
    this.type({});
  }

  handOver(): void {
    this.#slot.handOver();
  }

  /** Takes out what was sent, and keeps what was typed during the request. */
  remove(sent: Draft): void {
    const { text, check } = this.typed.value;
    this.type({
      text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
      check: sent.check ? undefined : check,
    });
    this.type({ pastes: this.pastes.length > 0 ? Object.fromEntries(this.pastes) : undefined });
    if (sent.images) this.setImages(this.images.value.filter((image) => !sent.images?.includes(image)));
  }

  /** Puts messages that were never sent before what is typed. */
  takeBack(drafts: readonly Draft[]): void {
    const all = [...drafts, this.value];
    const text = all.flatMap(({ text }) => text || []).join("\n\n");
    this.type({ text, check: all.findLast(({ check }) => check)?.check });
    if (drafts.some(({ images }) => images)) this.setImages(all.flatMap(({ images }) => images ?? []));
  }

  clear(): void {
    this.typed.value = { text: "" };
    this.type({});
    void this.loaded.then(() => this.setImages([]));
  }

  async #load(keys: readonly string[]): Promise<void> {
    // Listed at once, so that typing before they are read does not drop them.
    for (const key of keys) this.#storedImages.set(key, []);
    const all = await Promise.all(keys.map(async (key) => ({ key, images: await readImages(key) })));
    for (const { key, images } of all) {
      if (images.length > 0) this.#storedImages.set(key, images);
      else this.#storedImages.delete(key);
    }
    this.images.value = [...all.flatMap(({ images }) => images), ...this.images.value];
  }
}
