import { type Component, setCapabilities, type TuiMouseEvent, type TuiMouseEventResult } from "@earendil-works/pi-tui";
import type { ConversationEvent } from "#conversation/conversation.ts";
import type { Item, Tone } from "#conversation/transcript/items.ts";
import { Transcript } from "#conversation/transcript/transcript.ts";
import type { Keymap } from "../keys/keymap.ts";
import type { Look } from "../look.ts";
import { type Block, BlockStack, FoldingBlock, SimpleBlock } from "./block.ts";
import { Card } from "./card.ts";
import { Highlighter } from "./highlighter.ts";
import { SPINNER_MS } from "./lines.ts";
import { Reply } from "./reply.ts";
import { drawActivity, drawMessage, drawNote, drawTurnEnd, drawWelcome } from "./short-items.ts";
import { Thought } from "./thought.ts";

/** Draws a transcript's items, as a component to scroll through. */
export class TranscriptView implements Component {
  readonly #transcript = new Transcript((item) => (item ? this.#blocks.get(item)?.changed() : this.#arrange()));
  readonly #blocks = new WeakMap<Item, Block>();
  readonly #stack: BlockStack;
  readonly #highlighter: Highlighter;
  readonly #welcome: Block;
  /** Whether new cards and thoughts begin unfolded. */
  readonly #unfolded = { cards: false, thoughts: false };
  #ticking: Timer | undefined;

  constructor(
    private readonly look: Look,
    keymap: Keymap,
    private readonly requestRender: () => void,
  ) {
    // A terminal's own links would hide where a model's link leads. Without them, the address is written out.
    setCapabilities({ hyperlinks: false, images: null, trueColor: false });
    this.#highlighter = new Highlighter(look, () => {
      this.invalidate();
      requestRender();
    });
    this.#stack = new BlockStack(requestRender);
    this.#welcome = new SimpleBlock(look, (width) => drawWelcome(look, keymap, width));
    this.#arrange();
  }

  show(event: ConversationEvent): void {
    this.#transcript.take(event);
    if (event.type === "opened") this.#transcript.rest();
    this.#update();
  }

  /** Plain text for the user alone. */
  note(text: string, tone: Tone = "plain"): void {
    this.#transcript.note(text, tone);
    this.#update();
  }

  /** The conversation is no longer busy. This stops the clocks of work that ended without saying so. */
  rest(): void {
    this.#transcript.rest();
    this.#update();
  }

  toggleLast(kind: "output" | "thought"): void {
    const last = this.#stack.blocks.findLast((block) => block instanceof (kind === "output" ? Card : Thought));
    if (last instanceof FoldingBlock) last.setOpen(!last.open);
    this.#update();
  }

  /** Unfolds or folds every card, and those to come. */
  setDetails(on: boolean): void {
    this.#unfolded.cards = on;
    for (const block of this.#stack.blocks) if (block instanceof Card) block.setOpen(on);
    this.#update();
  }

  setThinking(on: boolean): void {
    this.#unfolded.thoughts = on;
    for (const block of this.#stack.blocks) if (block instanceof Thought) block.setOpen(on);
    this.#update();
  }

  handleMouse({ type, button, y }: TuiMouseEvent): TuiMouseEventResult | undefined {
    if (type !== "click" || button !== "left") return undefined;
    const block = this.#stack.blockAt(y);
    if (!(block instanceof FoldingBlock)) return undefined;
    block.setOpen(!block.open);
    return { handled: true };
  }

  invalidate(): void {
    for (const block of [this.#welcome, ...this.#stack.blocks]) block.repaint();
  }

  render(width: number): readonly string[] {
    return this.#stack.render(width);
  }

  #arrange(): void {
    const { items } = this.#transcript;
    const blocks = items.map((item) => this.#blocks.get(item) ?? this.#addBlock(item));
    const begun = items.some(({ kind }) => kind !== "note" && kind !== "activity");
    this.#stack.blocks = begun ? blocks : [this.#welcome, ...blocks];
  }

  #addBlock(item: Item): Block {
    const block = this.#blockFor(item);
    if (block instanceof FoldingBlock) block.setOpen(this.#unfolded[block instanceof Card ? "cards" : "thoughts"]);
    this.#blocks.set(item, block);
    return block;
  }

  #blockFor(item: Item): Block {
    const { look } = this;
    switch (item.kind) {
      case "message":
        return new SimpleBlock(look, (width) => drawMessage(look, item, width));
      case "reply":
        return new Reply(look, this.#highlighter, item);
      case "thought":
        return new Thought(look, item);
      case "program":
      case "check":
      case "command":
        return new Card(look, this.#highlighter, item);
      case "note":
        return new SimpleBlock(look, (width) => drawNote(look, item, width));
      case "end":
        return new SimpleBlock(look, (width) => drawTurnEnd(look, item, width));
      case "activity":
        return new SimpleBlock(look, () => drawActivity(look, item));
    }
  }

  /** The timer runs only while an item does. */
  #update(): void {
    if (this.#transcript.running.length > 0) {
      this.#ticking ??= setInterval(() => this.#tick(), SPINNER_MS).unref();
    } else {
      clearInterval(this.#ticking);
      this.#ticking = undefined;
    }
    this.requestRender();
  }

  #tick(): void {
    for (const item of this.#transcript.running) this.#blocks.get(item)?.changed();
    this.requestRender();
  }
}
