import {
  type Component,
  isKeyRelease,
  type OverlayHandle,
  type TuiAltScreen,
  type TuiMouseEvent,
} from "@earendil-works/pi-tui";
import type { Dialog } from "./dialog.ts";
import { type Clock, TypingGuard } from "./typing-guard.ts";

/** A dialog takes this share of a tall screen at most, which leaves the transcript in sight above it. */
const SHARE = 0.7;
const LEAST_ROWS = 18;

interface Entry {
  dialog: Dialog;
  /** The agent opened it, so the user may be typing something else. */
  interrupts: boolean;
}

type Create<Result> = (done: (result: Result) => void) => Dialog;

/** Shows one dialog at a time, at the foot of the screen. The agent's questions go first; the others wait unchanged. */
export class DialogQueue implements Component {
  readonly #tui: TuiAltScreen;
  readonly #guard: TypingGuard;
  #entries: Entry[] = [];
  #overlay?: OverlayHandle;
  #editor: Component | null = null;

  constructor(tui: TuiAltScreen, clock: Clock) {
    this.#tui = tui;
    // The library redraws only after input, so a key that acts from a timer needs a redraw of its own.
    const after: Clock["after"] = (ms, act) =>
      clock.after(ms, () => {
        act();
        tui.requestRender();
      });
    this.#guard = new TypingGuard({ now: clock.now, after }, (data) => this.#forward(data));
    tui.addInputListener((data) => {
      if (!this.#current?.interrupts && !isKeyRelease(data)) this.#guard.recordKey(data);
      return undefined;
    });
  }

  get isOpen(): boolean {
    return this.#entries.length > 0;
  }

  /** For a dialog that the user opened. */
  open<Result>(create: Create<Result>): Promise<Result> {
    return this.#show(create);
  }

  interrupt<Result>(create: Create<Result>, signal: AbortSignal): Promise<Result> {
    return this.#show(create, signal);
  }

  render(width: number): string[] {
    const { rows } = this.#tui.terminal;
    const height = Math.min(rows, Math.max(LEAST_ROWS, Math.floor(rows * SHARE)));
    const lines = this.#current?.dialog.render(width, height, this.#guard.hasDiverted) ?? [];
    this.#guard.drawn();
    return lines;
  }

  handleInput(data: string): void {
    const current = this.#current;
    if (current?.interrupts) this.#guard.pass(data, current.dialog);
    else current?.dialog.key(data);
  }

  handleMouse(event: TuiMouseEvent) {
    if (event.type !== "wheel" && !(event.type === "click" && event.button === "left")) return undefined;
    this.#current?.dialog.mouse?.(event);
    return { handled: true };
  }

  invalidate(): void {}

  get #current(): Entry | undefined {
    return this.#entries.find(({ interrupts }) => interrupts) ?? this.#entries[0];
  }

  #show<Result>(create: Create<Result>, signal?: AbortSignal): Promise<Result> {
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const close = () => {
      signal?.removeEventListener("abort", abort);
      this.#arrange(this.#entries.filter((other) => other !== entry));
    };
    const abort = () => {
      close();
      reject(signal?.reason);
    };
    const dialog = create((result) => {
      close();
      resolve(result);
    });
    const entry: Entry = { dialog, interrupts: signal !== undefined };
    signal?.addEventListener("abort", abort);
    this.#arrange([...this.#entries, entry]);
    return promise;
  }

  #arrange(entries: Entry[]): void {
    const before = this.#current;
    this.#entries = entries;
    if (this.#current !== before) this.#guard.reset();
    if (!this.isOpen) {
      this.#overlay?.hide();
      this.#overlay = undefined;
    } else if (!this.#overlay) {
      this.#editor = this.#tui.getFocusedComponent();
      this.#overlay = this.#tui.showOverlay(this, { width: "100%", anchor: "bottom-left" });
    }
    this.#tui.requestRender();
  }

  /** Passes typing that was not meant for a prompt to the dialog or editor under it. */
  #forward(data: string): void {
    const covered = this.#entries.find(({ interrupts }) => !interrupts)?.dialog;
    if (covered && covered.letters === undefined) covered.key(data);
    else this.#editor?.handleInput?.(data);
  }
}
