import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "#test/support/images.ts";
import { KEY } from "#test/support/model.ts";
import { until } from "#test/support/product.ts";
import { scratch } from "#test/support/scratch.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";
import { PromptHistory } from "#ui/terminal/editor/composer.ts";

const { ctrl, enter } = KEYS;
const never = () => new Promise(() => {});

/** The user's last message in request number `index`. */
async function sent(ui, index = 0) {
  const { messages } = await until(() => ui.requests[index]);
  return messages.findLast(({ role }) => role === "user").content;
}

test("Chinese and emoji are edited by grapheme, and every newline key makes a line", async () => {
  const ui = await openScreen();
  ui.type("修复错👨‍👩‍👧", KEYS.backspace, KEYS.backspace, ctrl("n"), "a\x1b\rb\x1b[13;2uc\x1b[13;5ud", enter);
  expect(await sent(ui)).toContain("修复\na\nb\nc\nd");
});

test("the cursor moves, and text is deleted, by word and by line", async () => {
  const ui = await openScreen();
  ui.type("junk", ctrl("u"), "one two three four five six", ctrl("w"), "\x1b[127;5u", "\x1bb", ctrl("k"));
  ui.type(ctrl("a"), "\x1b[3;5~", "\x1b[3~", ctrl("f"), ctrl("d"), ctrl("e"), "end", enter);
  expect(await sent(ui)).toContain("to three end");
});

test("a long paste is folded and sent whole, with its tabs, and its escape sequences as text", async () => {
  const ui = await openScreen();
  ui.paste(`all:\r\n${"\tcc main.c\r\n".repeat(20)}\x1b]2;taken\x07`);
  await ui.shows("[paste #1");
  ui.type(enter);
  expect(await sent(ui)).toContain(`all:\n${"\tcc main.c\n".repeat(20)}^[]2;taken^G`);
  expect(ui.raw()).not.toContain("\x1b]2;");
});

test("the arrow keys bring back a message of an earlier session", async () => {
  const first = await openScreen([{ text: "Noted." }]);
  first.say("remember the milk");
  await first.shows("Noted.");
  first.type(ctrl("d"));
  await first.exited;
  const second = await openScreen([], { place: first.place });
  second.type(KEYS.up);
  expect(await second.shows("remember the milk")).not.toContain("Noted.");
});

test("the history is private, versioned and bounded", () => {
  const { data, root, read } = scratch();
  const history = new PromptHistory({ data, workspace: root });
  for (let i = 0; i < 103; i++) history.add(`message ${i}`);
  history.add("x".repeat(20_001));
  history.add("message 50");
  const file = join(data, "prompts", readdirSync(join(data, "prompts"))[0]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(JSON.parse(read(file)).version).toBe(1);
  expect(history.read()).toHaveLength(100);
  expect(history.read().slice(-2)).toEqual(["message 102", "message 50"]);
});

test("Tab completes a command, and a file from anywhere in the workspace", async () => {
  const ui = await openScreen([], { files: { "src/deep/my parser.ts": "" } });
  ui.type("/sideb");
  await ui.shows("/sidebar");
  ui.type(KEYS.tab, ctrl("u"), "看看 @pars");
  await ui.shows("src/deep/my parser.ts");
  ui.type(KEYS.tab, "now", enter);
  expect(await sent(ui)).toContain("<src/deep/my parser.ts>");
  expect(ui.requests[0].messages.at(-2).content).toContain('看看 @"src/deep/my parser.ts" now');
});

test("typing that outruns the menu is not replaced by the menu's choice", async () => {
  const ui = await openScreen();
  ui.type("/");
  await ui.shows("/help");
  ui.say("quit");
  expect(await ui.exited).toBe(0);
});

test("images are attached by a dropped path and by @, and Backspace takes one off", async () => {
  const ui = await openScreen([], { files: { "my shot.png": PNG, "b.png": PNG, "c.png": PNG } });
  ui.paste(`${ui.path("my shot.png").replace(" ", "\\ ")} 'file://${ui.path("c.png")}'`);
  await ui.shows(/image my shot.png.*image c.png/);
  ui.type(KEYS.backspace);
  await ui.hides("c.png");
  ui.say("Compare with @b.png.");
  expect((await sent(ui)).filter(({ type }) => type === "image_url")).toHaveLength(2);
});

test("an image can be sent with no text, and then names the session", async () => {
  const ui = await openScreen([{ text: "Seen." }], { files: { "shot.png": PNG } });
  ui.paste(ui.path("shot.png"));
  await ui.shows("image shot.png");
  ui.type(KEYS.enter);
  expect((await sent(ui)).map(({ type }) => type)).toEqual(["image_url"]);
  await ui.shows("Seen.");
  ui.say("/session");
  await ui.shows(/shot.png.*2 messages/);
});

test("a message whose image cannot be sent stays in the editor", async () => {
  const ui = await openScreen([], { files: { "fake.png": "text" } });
  ui.say("See @fake.png please");
  await ui.shows(/PNG/);
  expect(ui.text()).toContain("See @fake.png please");
  expect(ui.requests).toHaveLength(0);
});

test("$EDITOR gets the message and gives it back; one that fails loses nothing", async () => {
  const ui = await openScreen([], { env: { EDITOR: "sh edit.sh" }, files: { "edit.sh": 'echo " and more" >> "$1"' } });
  ui.type("draft", ctrl("g"));
  await ui.shows("draft and more");
  ui.write({ "edit.sh": ': > "$1"; exit 3' });
  ui.type(ctrl("g"));
  expect(await ui.shows("code 3")).toContain("draft and more");
});

test("!command runs without the model", async () => {
  const ui = await openScreen();
  ui.say("!echo $((6 * 7))-ran");
  await ui.shows("42-ran");
  expect(ui.requests).toHaveLength(0);
});

test("Enter queues during a turn, and Esc puts what waited back in the editor", async () => {
  const ui = await openScreen([never, { text: "Got both." }]);
  ui.say("first");
  await sent(ui);
  ui.say("second");
  ui.type("third", KEYS.escape);
  await ui.shows(/second\n\n third/);
  ui.type(enter);
  expect(await sent(ui, 1)).toContain("second\n\nthird");
});

test("a folded paste that starts with ! is a message, and runs nothing", async () => {
  const ui = await openScreen();
  ui.paste(`!touch ran\n${"more\n".repeat(12)}`);
  ui.type(enter);
  expect(await sent(ui)).toContain("!touch ran");
  expect(ui.exists("ran")).toBe(false);
});

test("a message that holds the key is not written to the history", async () => {
  const ui = await openScreen();
  ui.say("harmless");
  await sent(ui);
  ui.say(`my key is ${KEY}`);
  await sent(ui, 1);
  expect(new PromptHistory({ data: ui.data, workspace: ui.root }).read()).toEqual(["harmless"]);
});

test("the menu closes when what it completes is deleted", async () => {
  const ui = await openScreen();
  ui.type("/approval ", KEYS.tab);
  await ui.shows("yolo");
  ui.type(ctrl("u"));
  expect(await ui.hides("yolo")).toContain("Write a message");
});

test("Enter on a prefix that several commands share runs none of them", async () => {
  const ui = await openScreen([{ text: "First answer." }]);
  ui.say("Go");
  await ui.shows("First answer");
  ui.type("/re");
  await ui.shows("/retry");
  ui.type(enter);
  expect(await ui.shows(/\/re\b.*\/rename/)).toContain("First answer");
  expect(ui.requests).toHaveLength(1);
});
