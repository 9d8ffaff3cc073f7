// The terminal itself: entering full screen, leaving it for another program, and restoring it however the process ends.
import { ProcessTerminal, type RgbColor, TuiAltScreen } from "@earendil-works/pi-tui";
import { printable } from "#text/printable.ts";
import type { Look } from "./look.ts";
import type { Preferences } from "./preferences.ts";

const MOUSE_ON = "\x1b[?1000h\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF = "\x1b[?1006l\x1b[?1002l\x1b[?1000l";
const COLOUR_QUERY_MS = 500;
const ANSWER_MS = 1000;
const STOPPING_MS = 50;

export class Display {
  readonly tui: TuiAltScreen;
  /** Another program has the terminal, and Ctrl+C is meant for it. */
  isLent = false;
  #mouse: boolean;
  #held = false;
  #openedAt = 0;

  constructor(
    private readonly look: Look,
    private readonly preferences: Preferences,
  ) {
    this.#mouse = preferences.mouse;
    const latest = () => ` ${look.glyph.down} ${look.say({ en: "Go to the latest", zh: "跳到最新" })} `;
    // The library cannot turn the mouse off once it has started, so the modes are set here.
    this.tui = new TuiAltScreen(new ProcessTerminal(), true, undefined, {
      mouse: false,
      wheelScrollLines: 3,
      scrollToEndIndicator: () => look.paint.inverse(latest()),
      copySelection: async (text) => {
        this.copy(text);
        return true;
      },
    });
    // The library says this in English only.
    const flash = this.tui.flash.bind(this.tui);
    this.tui.flash = (text, ms) => flash(text === "Copied!" ? look.say({ en: "Copied", zh: "已复制" }) : text, ms);
  }

  open(): void {
    this.#openedAt = performance.now();
    // Ahead of the listener that prints a crash, whose message would vanish with the alternate screen.
    const release = () => this.release();
    process.prependListener("uncaughtException", release).prependListener("unhandledRejection", release);
    process.prependListener("exit", release);
    this.tui.setSuspendSignalHandler(() => void this.suspend());
    this.#hold();
    if (!this.preferences.background) void this.#askBackground();
  }

  /**
   * Gives the terminal back once it has answered what it was asked at the start. An answer that came later would be
   * typed at the shell's prompt. Answers come in order, so one more question shows when all are in.
   */
  async close(): Promise<void> {
    if (this.#held && performance.now() - this.#openedAt < ANSWER_MS) {
      await this.tui.queryTerminalColors({ timeoutMs: ANSWER_MS });
      await this.tui.terminal.drainInput(ANSWER_MS);
    }
    this.release();
  }

  release(): void {
    if (!this.#held) return;
    this.#held = false;
    try {
      this.tui.terminal.write(MOUSE_OFF);
      this.tui.stop({ preserveScreen: true });
    } catch {
      // The terminal has hung up, and the session must still be closed.
    }
  }

  async lend<Result>(work: () => Promise<Result>): Promise<Result> {
    this.release();
    this.isLent = true;
    try {
      return await work();
    } finally {
      this.isLent = false;
      this.#hold();
      // Forced, since a render that was pending when the library stopped would block all later ones.
      this.tui.requestRender(true);
    }
  }

  /** It does not wait for SIGCONT: with no shell to go back to, the system ignores the stop and none would come. */
  async suspend(): Promise<void> {
    if (process.platform === "win32") return;
    return this.lend(async () => {
      process.kill(0, "SIGTSTP");
      await Bun.sleep(STOPPING_MS);
    });
  }

  get mouse(): boolean {
    return this.#mouse;
  }

  set mouse(on: boolean) {
    this.#mouse = on;
    this.tui.terminal.write(on ? MOUSE_ON : MOUSE_OFF);
  }

  copy(text: string): void {
    this.tui.terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  }

  /** Rings the bell or sends a desktop notice. The prefix keeps the text from being read as another OSC 9 command. */
  attention(text: string): void {
    const { notify } = this.preferences;
    const notice = `\x1b]9;cst-ptc: ${printable(text).replace(/\s+/g, " ").slice(0, 200)}\x07`;
    if (notify === "desktop" || notify === "both") this.tui.terminal.write(notice);
    if (notify === "bell" || notify === "both") this.tui.terminal.write("\x07");
  }

  #hold(): void {
    this.#held = true;
    this.tui.start();
    if (this.#mouse) this.tui.terminal.write(MOUSE_ON);
  }

  async #askBackground(): Promise<void> {
    const adopt = ({ background }: { background?: RgbColor }) => {
      if (!background) return;
      const shade = 0.299 * background.r + 0.587 * background.g + 0.114 * background.b > 128 ? "light" : "dark";
      if (shade === this.look.background) return;
      this.look.background = shade;
      this.tui.invalidate();
      this.tui.requestRender();
    };
    adopt(await this.tui.queryTerminalColors({ timeoutMs: COLOUR_QUERY_MS, onLateReply: adopt }));
  }
}
