import { afterEach, expect, test } from "bun:test";
import { KEY, openDialogs, paste } from "#test/support/dialogs.ts";

let ui: ReturnType<typeof openDialogs>;
afterEach(() => ui.close());

const choicesOf = (...labels) => labels.map((label) => ({ label, value: label }));
const ask = (options = ["Red", "Green"]) => ui.dialogs.approver.answer("Which?", options, new AbortController().signal);

test.each([
  [[], "Red"],
  [[KEY.down], "Green"],
  [["2"], "Green"],
  [["7"], "7"],
  [[..."2 of each"], "2 of each"],
])("a question takes %j and Enter as %s", async (keys, expected) => {
  ui = openDialogs();
  const answer = ask();
  expect(await ui.screen()).toMatch(/Which\?.*1\. Red.*2\. Green/s);
  ui.wait(500);
  ui.press(...keys, KEY.enter);
  expect(await answer).toBe(expected);
});

test("the end of a message does not answer a question, and Esc tells the model to decide", async () => {
  ui = openDialogs();
  const answer = ask();
  ui.type("so it goes\r", 100);
  expect(ui.editor.getValue()).toBe("so it goes");
  ui.choose(KEY.esc);
  await expect(answer).rejects.toThrow("Decide for yourself");
});

test("an option too long for its row can still be read in full", async () => {
  ui = openDialogs({ cols: 60, rows: 15 });
  ask([`${"very ".repeat(20)}long`]);
  expect(await ui.screen()).toContain("long");
});

test("the picker starts at the current choice, pages, and takes a click", async () => {
  ui = openDialogs({ cols: 60, rows: 15 });
  const choices = Array.from({ length: 100 }, (_, value) => ({ label: `item ${value}`, value, current: value === 50 }));
  const picked = ui.dialogs.pick("Items", choices);
  expect(await ui.screen()).toContain("51/100");
  ui.press(KEY.pageDown, KEY.up);
  expect(await ui.screen()).toContain("62/100");
  await ui.click("item 55");
  expect(await picked).toBe(55);
});

test("the picker searches labels before details", async () => {
  ui = openDialogs();
  const picked = ui.dialogs.pick("Commands", [
    { label: "/new", detail: "the same model", value: 1 },
    { label: "/quit", value: 2 },
    { label: "/model", value: 3 },
  ]);
  ui.type("mdl");
  expect(await ui.screen()).toMatch(/\/model.*\/new/s);
  expect(await ui.screen()).not.toContain("/quit");
  ui.press(KEY.enter);
  expect(await picked).toBe(3);
});

test("late choices join once and leave the selection alone", async () => {
  ui = openDialogs();
  const more = Promise.withResolvers<never>();
  const picked = ui.dialogs.pick("Models", choicesOf("one", "two"), { more: more.promise });
  ui.press(KEY.down);
  expect(await ui.screen()).toContain("loading more");
  more.resolve(choicesOf("three", "one") as never);
  await more.promise;
  expect((await ui.screen()).match(/one|three|loading/g)).toEqual(["one", "three"]);
  ui.press(KEY.enter);
  expect(await picked).toBe("two");
});

test("when late choices fail, the picker says why and takes typed text", async () => {
  ui = openDialogs();
  const picked = ui.dialogs.pick("Models", [], { more: Promise.reject(new Error("offline")), other: (text) => text });
  await ui.screen();
  expect(await ui.screen()).toContain("offline");
  ui.type("my-model\r");
  expect(await picked).toBe("my-model");
});

test("a secret is never written to the terminal", async () => {
  ui = openDialogs();
  const secret = ui.dialogs.ask("API key", { secret: true });
  ui.press(paste("sk-hidden\r\n"), "1");
  expect(await ui.screen()).toContain("**********");
  ui.press(KEY.enter);
  expect(await secret).toBe("sk-hidden1");
  expect(ui.written()).not.toContain("hidden");
});

test("dialogs take turns, and each can be dismissed", async () => {
  ui = openDialogs();
  const { ask, confirm, pick } = ui.dialogs;
  const answers = [ask("Name", { initial: "ab" }), confirm("Sure?"), confirm("Really?"), pick("Any", []), ask("Last")];
  expect(await ui.screen()).not.toContain("Sure?");
  ui.press("c", KEY.enter, KEY.enter, "y", KEY.esc, KEY.enter, KEY.esc, "\x03");
  expect(await Promise.all(answers)).toEqual(["abc", true, false, undefined, undefined]);
  expect(ui.dialogs.isOpen).toBe(false);
});

test("the pager scrolls by key and wheel, and keeps its place through a resize", async () => {
  ui = openDialogs();
  const closed = ui.dialogs.page("Log", Array.from({ length: 100 }, (_, line) => `line ${line}.`).join("\r\n"));
  ui.wait(0);
  ui.press(" ", "\x1b[<65;10;20M");
  ui.resize(60, 15);
  expect((await ui.screen()).split("\n")[1]).toContain("line 16.");
  ui.press("q");
  await closed;
});

test("no dialog passes on an escape sequence", async () => {
  ui = openDialogs();
  const text = "\x1b]2;taken\x07";
  ui.dialogs.pick(text, [{ label: text, detail: text, value: 1 }]);
  ui.dialogs.ask(text, { initial: text });
  ui.dialogs.confirm(text);
  ui.dialogs.page(text, `+${text}`, "diff");
  ui.dialogs.approver.answer(text, [text], new AbortController().signal).catch(() => {});
  while (ui.dialogs.isOpen) {
    ui.choose(paste(text));
    expect(await ui.screen()).toContain("^[]2;taken^G");
    ui.choose(KEY.esc);
  }
  expect(ui.written() + ui.bells.join()).not.toContain("\x1b]2;");
});

test("a table in the pager wraps within its second column", async () => {
  ui = openDialogs({ cols: 60, rows: 15 });
  ui.dialogs.page("Help", `/name    ${"word ".repeat(9)}last`);
  expect(await ui.screen()).toContain(`│ ${" ".repeat(9)}last`);
});
