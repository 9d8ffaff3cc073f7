import {
  type Component,
  Editor,
  isKeyRelease,
  type OverlayHandle,
  type TuiAltScreen,
  type TuiMouseEvent,
  truncateToWidth,
} from "@earendil-works/pi-tui";
import { isDismissal } from "./keystroke.ts";
import { type Clock, type KeyHandler, TypingGuard } from "./typing-guard.ts";

/** A dialog, as `DialogQueue` shows it. */
export interface Dialog extends KeyHandler {
  /** At most `height` rows, each `width` wide. `diverted` says that the user's last typing was passed to the editor instead. */
  render(width: number, height: number, diverted: boolean): string[];
  /** A click or a turn of the wheel. */
  mouse?(event: TuiMouseEvent): void;
}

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
  readonly #guard: TypingGuard;
  #entries: Entry[] = [];
  #overlay?: OverlayHandle;
  #editor: Component | null = null;

  constructor(
    private readonly tui: TuiAltScreen,
    clock: Clock,
  ) {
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

  render(width: number): string[] {
    const { rows } = this.tui.terminal;
    const height = Math.min(rows, Math.max(LEAST_ROWS, Math.floor(rows * SHARE)));
    const lines = this.#current?.dialog.render(width, height, this.#guard.hasDiverted) ?? [];
    this.#guard.drawn();
    const typed = this.#typedAnswer;
    // The dialog covers the editor.
    return typed ? lines.with(-1, truncateToWidth(`> ${typed.replaceAll("\n", " ")}`, width, "", true)) : lines;
  }

  handleInput(data: string): void {
    const current = this.#current;
    if (current?.interrupts && this.#typedAnswer && !isDismissal(data)) this.#editor?.handleInput?.(data);
    else if (current?.interrupts) this.#guard.pass(data, current.dialog);
    else current?.dialog.key(data);
  }

  handleMouse(event: TuiMouseEvent) {
    if (event.type !== "wheel" && !(event.type === "click" && event.button === "left")) return undefined;
    this.#current?.dialog.mouse?.(event);
    return { handled: true };
  }

  invalidate(): void {}

  /** What the editor holds, if it is /approve or /deny, or the start of one. Its letters are then no shortcuts. */
  get #typedAnswer(): string | undefined {
    const text = this.#editor instanceof Editor && this.#current?.interrupts ? this.#editor.getText() : "";
    const isAnswer = ["/approve", "/deny "].some((command) => command.startsWith(text) || text.startsWith(command));
    return text && isAnswer ? text : undefined;
  }

  get #current(): Entry | undefined {
    return this.#entries.find(({ interrupts }) => interrupts) ?? this.#entries[0];
  }

  /** With a `signal`, the dialog is the agent's: it goes first, and the signal withdraws it. */
  open<Result>(create: Create<Result>, signal?: AbortSignal): Promise<Result> {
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
      this.#editor = this.tui.getFocusedComponent();
      this.#overlay = this.tui.showOverlay(this, { width: "100%", anchor: "bottom-left" });
    }
    this.tui.requestRender();
  }

  /** Passes typing that was not meant for a prompt to the dialog or editor under it. */
  #forward(data: string): void {
    const covered = this.#entries.find(({ interrupts }) => !interrupts)?.dialog;
    if (covered && covered.letters === undefined) covered.key(data);
    else this.#editor?.handleInput?.(data);
  }
}
