import { expect, test } from "bun:test";
import { resumeCommand } from "#cli/resume-command.ts";
import { EXECUTABLE } from "#test/support/executable.ts";
import { OPEN, product, until } from "#test/support/product.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("Ctrl+V attaches the clipboard's image, and /approve answers a prompt", async () => {
  const place = product({ "../outside/clip.png": Buffer.from(PNG, "base64") });
  place.write({ "../outside/xclip": `#!/bin/sh\ncat ${place.outside}/clip.png` }, 0o755);
  const env = { DISPLAY: ":none", PATH: `${place.outside}:${process.env.PATH}` };
  const write = { code: `${OPEN}await tools.write_file({ path: "a", content: "x" })` };
  const ui = await openScreen([write, { text: "Written." }], { place, env, flags: ["-A", "ask"] });
  ui.type(KEYS.ctrl("v"));
  await ui.shows("clipboard.png");
  ui.say("Write");
  await ui.shows("Write these changes?");
  expect(JSON.stringify(ui.requests[0])).toContain(PNG);
  ui.type("/");
  await ui.shows("> /");
  // By itself, this letter would answer "always".
  ui.type("a");
  await ui.shows("> /a");
  ui.say("pprove");
  await ui.shows("Written.");
  expect([ui.exists("a"), ui.exists(".agent/permissions.json")]).toEqual([true, false]);
});

test("--resume alone opens the list, and a session that is open elsewhere leaves no answer for the shell", async () => {
  const first = await openScreen([{ text: "Hello there." }]);
  first.say("About herons");
  await first.shows("Hello there.");

  const script = `"$@"; stty -icanon min 0 time 5; echo "left:[$(cat)]"`;
  let output = "";
  const data = (terminal, bytes) => {
    const text = Buffer.from(bytes).toString();
    output += text;
    // As over a slow connection.
    for (const _ of text.split("\x1b[c").slice(1)) setTimeout(() => terminal.write("\x1b[?1;2c"), 150);
  };
  const flags = ["-c", "--api-base", "http://127.0.0.1:1", "--api-key", "none", "-m", "m"];
  const options = { cwd: first.root, env: { ...first.place.env, TERM: "xterm" }, terminal: { data } };
  await Bun.spawn(["sh", "-c", script, "sh", ...EXECUTABLE, ...flags], options).exited;
  await until(() => output.includes("left:"));
  expect([output.includes("left:[]"), output.includes("1;2c")]).toEqual([true, false]);

  first.type(KEYS.ctrl("d"));
  await first.exited;
  const second = await openScreen([], { place: first.place, connect: false, flags: [...flags.slice(1), "--resume"] });
  await second.shows("About herons");
  second.type("\r");
  await second.shows("Hello there.");
});

test("the resume command repeats the flags that the session needs, quoted, and never the key", () => {
  const status = { id: "s1", workspace: "/a b's", provider: "local", model: "later" };
  const flags = { "api-base": "http://h/v1", "api-key": "secret", model: "first", protect: ["*.md"], yolo: true };
  expect(resumeCommand(status, flags, {}, "local")).toEndWith(
    ` -w '/a b'\\''s' -R s1 --protect '*.md' --api-base http://h/v1 --model later`,
  );
  expect(resumeCommand(status, flags, {}, "other")).toEndWith("-R s1 --protect '*.md'");
  expect(resumeCommand(status, flags, {}, "local")).toStartWith(process.execPath);
});
