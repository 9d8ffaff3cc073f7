// A prompt appears when the agent needs it, which may be in the middle of the user's sentence.
import { matchesKey } from "@earendil-works/pi-tui";
import { isDismissal, isWriting, typedText } from "./keystroke.ts";

/** Keys that come sooner after a prompt is drawn cannot be an answer to it. */
const READING_MS = 350;
/** A key that comes sooner after typing is part of the same typing. */
const PAUSE_MS = 450;
/** For this long after typing, a letter may be the start of the next word. */
const SENTENCE_MS = 2500;
/** How long a shortcut letter is held back, to see whether more typing follows. */
const HOLD_MS = { idle: 110, midSentence: 700 };

export interface Clock {
  now(): number;
  /** Returns a function that cancels the timer. */
  after(ms: number, act: () => void): () => void;
}

export interface KeyHandler {
  key(data: string): void;
  /** Its one-letter shortcuts, such as y and n. Absent while the dialog takes text. */
  readonly letters?: string;
}

/** Separates the keys that answer a prompt from typing that was meant for the editor or another dialog. */
export class TypingGuard {
  hasDiverted = false;
  #shownAt = Infinity;
  #wroteAt = -Infinity;
  #held?: { data: string; cancel(): void };

  constructor(
    private readonly clock: Clock,
    private readonly forward: (data: string) => void,
  ) {}

  /** Records a key that was pressed with no prompt on the screen. */
  recordKey(data: string): void {
    if (isWriting(data)) this.#wroteAt = this.clock.now();
    else if (matchesKey(data, "enter")) this.#wroteAt = -Infinity;
  }

  /** The time for reading starts with the first frame, however late that is drawn. */
  drawn(): void {
    this.#shownAt = Math.min(this.#shownAt, this.clock.now());
  }

  /** A letter that was held back for one prompt must not answer the next. */
  reset(): void {
    this.#release();
    this.#shownAt = Infinity;
    this.hasDiverted = false;
  }

  pass(data: string, prompt: KeyHandler): void {
    const busy = this.#held !== undefined || this.#wroteWithin(PAUSE_MS);
    if (isWriting(data)) this.#passWriting(data, prompt, busy || this.#isUnread());
    else if (!this.#isUnread() && (!busy || isDismissal(data))) this.#give(data, prompt);
  }

  #passWriting(data: string, prompt: KeyHandler, continues: boolean): void {
    const letter = typedText(data)?.toLowerCase();
    if (continues) this.#divert(data);
    else if (prompt.letters === undefined) this.#give(data, prompt);
    else if (letter?.length === 1 && prompt.letters.includes(letter))
      this.#hold(data, () => this.#give(letter, prompt));
    else this.#divert(data);
  }

  #give(data: string, prompt: KeyHandler): void {
    this.hasDiverted = false;
    prompt.key(data);
  }

  #hold(data: string, act: () => void): void {
    const cancel = this.clock.after(this.#wroteWithin(SENTENCE_MS) ? HOLD_MS.midSentence : HOLD_MS.idle, () => {
      this.#held = undefined;
      this.#wroteAt = -Infinity;
      act();
    });
    this.#held = { data, cancel };
  }

  #divert(data: string): void {
    this.#release();
    this.#wroteAt = this.clock.now();
    this.hasDiverted = true;
    this.forward(data);
  }

  #release(): void {
    const held = this.#held;
    this.#held = undefined;
    held?.cancel();
    if (held) this.forward(held.data);
  }

  #isUnread(): boolean {
    return this.clock.now() - this.#shownAt < READING_MS;
  }

  #wroteWithin(ms: number): boolean {
    return this.clock.now() - this.#wroteAt < ms;
  }
}
