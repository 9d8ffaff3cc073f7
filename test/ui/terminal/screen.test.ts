import { expect, test } from "bun:test";
import { EXECUTABLE } from "#test/support/executable.ts";
import { model, OPEN, product, until } from "#test/support/product.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";

const { ctrl } = KEYS;
const LONG = Array.from({ length: 80 }, (_, i) => `- item ${i}.`).join("\n");
const settings = (fields) => ({ "../config/settings.json": JSON.stringify(fields) });

async function expectRestored(ui) {
  await until(() => ui.terminal.buffer.active.type === "normal");
  expect(ui.terminal.modes).toMatchObject({
    mouseTrackingMode: "none",
    bracketedPasteMode: false,
    wraparoundMode: true,
  });
  expect(ui.raw().lastIndexOf("\x1b[?25h")).toBeGreaterThan(ui.raw().lastIndexOf("\x1b[?25l"));
}

test("leaving restores the terminal and says how to resume, and that works", async () => {
  const ui = await openScreen([{ text: "Hello there." }]);
  ui.say("Hi");
  await ui.shows("Hello there.");
  ui.type(ctrl("d"));
  expect(await ui.exited).toBe(0);
  await expectRestored(ui);
  const [, id] = / -R (\S+)/.exec(await ui.shows("-R"));
  await (await openScreen([], { place: ui.place, flags: ["-R", id] })).shows("Hello there.");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])("%s restores the terminal", async (signal) => {
  const ui = await openScreen();
  ui.child.kill(signal);
  expect(await ui.exited).toBe(130);
  await expectRestored(ui);
});

test("a failure after the screen has opened leaves its message readable", async () => {
  const ui = await openScreen([], { connect: false, flags: ["-P", "no-such-provider"] });
  expect(await ui.exited).toBe(2);
  await expectRestored(ui);
  await ui.shows("no-such-provider");
});

test("--plain keeps the session of lines", async () => {
  const ui = await openScreen([], {
    connect: false,
    flags: ["--plain", "--api-base", "http://127.0.0.1:1/v1", "--api-key", "k", "-m", "m"],
  });
  await ui.shows("Say what to do");
  expect(ui.terminal.buffer.active.type).toBe("normal");
});

test("a warning from the start shows inside the screen", async () => {
  const policy = JSON.stringify({ rules: [{ id: "mine", decision: "allow", commands: ["npm test"] }] });
  const ui = await openScreen([], { files: { ".agent/policy.yaml": policy } });
  await ui.shows("not trusted");
  expect(ui.terminal.buffer.active.type).toBe("alternate");
});

test("keys and the wheel scroll, and sending comes back to the end", async () => {
  const ui = await openScreen([{ text: LONG }, { text: "Back here." }]);
  ui.say("List");
  await ui.shows("item 79.");
  ui.type(KEYS.pageUp);
  await ui.hides("item 79.");
  ui.type("\x1b[1;5H");
  await ui.shows("item 0.");
  ui.type("\x1b[<65;5;5M".repeat(4));
  await ui.hides("item 0.");
  ui.say("More");
  expect(await ui.shows("Back here.")).toContain("item 79.");
});

test("dragging copies through OSC 52, a click places the cursor, and /mouse lets go", async () => {
  const ui = await openScreen([{ text: "alpha beta gamma" }]);
  ui.say("Go");
  await ui.shows("gamma");
  await ui.shows("Ctrl+P");
  const { x, y } = ui.find("beta");
  ui.type(`\x1b[<0;${x};${y}M\x1b[<32;${x + 3};${y}M\x1b[<0;${x + 3};${y}m`);
  await until(() => ui.raw().includes(`\x1b]52;c;${btoa("beta")}\x07`));
  ui.type("你好 world");
  await ui.shows("world");
  ui.click("world");
  ui.type("big ");
  await ui.shows("你好 big world");
  ui.type(ctrl("c"));
  ui.say("/mouse");
  expect(await until(() => ui.terminal.modes.mouseTrackingMode === "none")).toBe(true);
});

test("the goal is in the sidebar from 120 columns, and above the editor down to 60", async () => {
  const ui = await openScreen([{ code: OPEN.replace('"Finish"', '"Sh" + "ip"') }], {
    cols: 120,
    otherwise: () => new Promise(() => {}),
  });
  ui.say("Go");
  await ui.shows(/^.{84,}Ship/m);
  ui.resize(60, 20);
  await ui.shows(/Ship.*\n.*Do it\n─{60}\n/);
  expect(ui.lines().at(-1)).not.toBe("");
});

test("the language follows the locale, and a setting comes first", async () => {
  const chinese = await openScreen([], { env: { LANG: "zh_CN.UTF-8" } });
  await chinese.shows("快捷键");
  const english = await openScreen([], {
    env: { LANG: "zh_CN.UTF-8" },
    files: settings({ language: "en", notify: "loud" }),
  });
  expect(await english.shows('notify in settings.json cannot be "loud"')).toContain("F1 keys");
});

test("a terminal that reports a light background gets darker colours", async () => {
  const ui = await openScreen([], { background: "rgb:ffff/ffff/ffff" });
  expect(await until(() => ui.raw().includes("\x1b[38;5;25m"))).toBe(true);
});

test("NO_COLOR and CST_ASCII hold for the whole screen", async () => {
  const ui = await openScreen([], { env: { NO_COLOR: "1", CST_ASCII: "1" } });
  ui.type("/");
  expect(await ui.shows("/help")).toMatch(/^[ -~\n]*$/);
  expect(ui.raw()).not.toContain("38;5");
});

test.each([
  ["bell", 1, 0],
  ["desktop", 0, 1],
  ["off", 0, 0],
])("with notify set to %s, a question rings %d times and sends %d notices", async (notify, bells, notices) => {
  const place = product(settings({ notify }));
  const code = `${OPEN}await tools.run_shell({ command: "touch " + "one" })`;
  const ui = await openScreen([{ code }], { place, flags: ["-A", "ask"] });
  const heard = { bells: 0, notices: 0 };
  ui.terminal.onBell(() => heard.bells++);
  ui.terminal.parser.registerOscHandler(9, () => Boolean(++heard.notices));
  ui.say("Go");
  await ui.shows("touch one");
  await until(() => heard.bells + heard.notices === bells + notices);
  expect(heard).toEqual({ bells, notices });
});

test.each(['{ throw new Error("it broke"); }', '{ Promise.reject(new Error("it broke")); }'])(
  "the crash %s restores the terminal, and its message stays",
  async (fault) => {
    const place = product({ "../outside/fault.js": `process.on("SIGUSR2", () => ${fault});` });
    const command = [
      process.execPath,
      `--preload=${place.outside}/fault.js`,
      `${import.meta.dir}/../../../src/cli/main.ts`,
    ];
    const ui = await openScreen([], { place, command });
    ui.child.kill("SIGUSR2");
    expect(await ui.exited).toBe(1);
    await expectRestored(ui);
    await ui.shows("cst-ptc: it broke");
  },
);

test("the session ends when its terminal goes away", async () => {
  const ui = await openScreen();
  ui.child.terminal.close();
  expect(await ui.exited).not.toBe(0);
});

test("Ctrl+Z gives the terminal to the shell, and fg takes it back with the message", async () => {
  const { flags } = model([]);
  const ui = await openScreen([], { connect: false, command: ["bash", "--norc", "--noediting", "-i"] });
  ui.say([...EXECUTABLE, ...flags].map(Bun.$.escape).join(" "));
  await ui.shows("Build");
  ui.type("half done", ctrl("z"));
  await ui.shows("Stopped");
  await expectRestored(ui);
  ui.say("fg");
  await ui.shows("half done");
  ui.type(ctrl("x"), "q");
  await expectRestored(ui);
});

test("a first run asks for a model inside the screen, and Esc leaves", async () => {
  const ui = await openScreen([], { connect: false });
  await ui.shows("Welcome");
  ui.type(KEYS.escape);
  expect(await ui.exited).toBe(0);
  await expectRestored(ui);
});
