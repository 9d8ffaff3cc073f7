import { Input, TuiAltScreen } from "@earendil-works/pi-tui";
import { Terminal } from "@xterm/headless";
import { createDialogs } from "#ui/terminal/dialogs/dialogs.ts";
import { createLook } from "#ui/terminal/look.ts";

export const KEY = {
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  pageDown: "\x1b[6~",
  home: "\x1b[H",
  end: "\x1b[F",
  esc: "\x1b",
  enter: "\r",
  tab: "\t",
};

export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

function manualClock() {
  const timers = new Set<{ at: number; act(): void }>();
  let time = 0;
  return {
    now: () => time,
    after(ms, act) {
      const timer = { at: time + ms, act };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    advance(ms) {
      time += ms;
      for (const timer of timers) if (timer.at <= time && timers.delete(timer)) timer.act();
    },
  };
}

/** The dialogs over a one-line editor, on a virtual terminal whose clock moves only when it is told to. */
export function openDialogs({ cols = 80, rows = 24, env = {} } = {}) {
  const xterm = new Terminal({ cols, rows, allowProposedApi: true });
  const wire = { written: "", input: (_data) => {}, resized() {} };
  const ignored = ["stop", "hideCursor", "showCursor", "setTitle", "setProgress", "setProgramStatus"];
  const terminal = {
    ...Object.fromEntries(ignored.map((name) => [name, () => {}])),
    columns: cols,
    rows,
    start: (input, resized) => Object.assign(wire, { input, resized }),
    write(data) {
      wire.written += data;
      xterm.write(data);
    },
  };
  const tui = new TuiAltScreen(terminal as never);
  const editor = new Input();
  const clock = manualClock();
  const bells: string[] = [];
  tui.addChild(editor);
  tui.setFocus(editor);
  tui.start();
  const dialogs = createDialogs({ tui, look: createLook(env), attention: (text) => bells.push(text), clock });

  const press = (...keys) => {
    for (const key of keys) {
      wire.input(key);
      tui.renderNow();
    }
  };
  const wait = (ms) => {
    tui.renderNow();
    clock.advance(ms);
  };
  async function screen() {
    tui.renderNow();
    await new Promise<void>((resolve) => xterm.write("", resolve));
    const lines = Array.from({ length: xterm.rows }, (_, y) => xterm.buffer.active.getLine(y)?.translateToString(true));
    return lines.join("\n");
  }
  return {
    dialogs,
    editor,
    bells,
    press,
    wait,
    screen,
    written: () => wire.written,
    close: () => tui.stop(),
    type(text, gap = 0) {
      for (const key of text) {
        press(key);
        wait(gap);
      }
    },
    /** As someone who has read the prompt. */
    choose(key) {
      wait(500);
      press(key);
      wait(200);
    },
    async click(text) {
      const row = (await screen()).split("\n").findIndex((line) => line.includes(text)) + 1;
      press(`\x1b[<0;6;${row}M`, `\x1b[<0;6;${row}m`);
    },
    resize(columns, rows) {
      Object.assign(terminal, { columns, rows });
      xterm.resize(columns, rows);
      wire.resized();
    },
  };
}
