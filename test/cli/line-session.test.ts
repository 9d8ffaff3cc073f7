import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { KEY, lastTold } from "../support/model.ts";
import { model, OPEN, product, until } from "../support/product.ts";

const touch = (name) => ({ code: `${OPEN}await tools.run_shell({ command: "touch ${name}" })` });

test("y runs a command; n refuses it, with a note for the model", async () => {
  const p = product();
  const { flags, requests } = model([touch("one"), touch("two")]);
  const ui = p.terminal([...flags, "-A", "ask", "Go"]);
  await ui.shows(/touch one.*Allow\?/s);
  ui.type("y\r");
  await ui.shows(/touch two.*Allow\?/s);
  ui.type("n use make\r");
  await ui.shows(/Done\..*> /s);
  expect([p.exists("one"), p.exists("two")]).toEqual([true, false]);
  expect(lastTold(requests[2])).toContain("They say: use make");
  ui.type("\x04");
  expect(await ui.exited).toBe(0);
});

test("a y typed before the question does not answer it", async () => {
  const p = product();
  const typed = Promise.withResolvers();
  const { flags, requests } = model([() => typed.promise]);
  const ui = p.terminal([...flags, "-A", "ask", "Go"]);
  await until(() => requests.length === 1);
  ui.type("y\r");
  await ui.shows(/^y\r/m);
  typed.resolve(touch("one"));
  await ui.shows(/Allow\?/);
  ui.type("n\r");
  await ui.shows(/Done\./);
  expect(p.exists("one")).toBe(false);
});

test("a path that became a link while the question was open is refused", async () => {
  const p = product();
  const { flags } = model([{ code: `${OPEN}await tools.write_file({ path: "door/x", content: "" })` }]);
  const ui = p.terminal([...flags, "-A", "ask", "Go"]);
  await ui.shows(/Allow\?/);
  p.link(p.outside, "door");
  ui.type("y\r");
  await ui.shows(/Done\./);
  expect(p.exists("../outside/x")).toBe(false);
});

test("Ctrl+C stops a busy program, and the session goes on", async () => {
  const { flags, requests } = model([{ code: "for (;;) {}" }, { text: "Still here." }]);
  const ui = product().terminal([...flags, "Go"]);
  await ui.shows(/a step/);
  ui.type("\x03");
  await ui.shows(/Interrupted.*> /s);
  ui.type("Again\r");
  await ui.shows(/Still here/);
  expect(requests[1].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool", "user"]);
});

test("on pipes, lines are turns and answers; the goal lasts and the todos do not", async () => {
  const ask = `${OPEN}return await tools.ask_user({ question: "Which?", options: ["red", "green"] })`;
  const write = 'await tools.write_file({ path: "a", content: "" })';
  const { flags, requests } = model([{ code: ask }, { text: "Noted." }, { code: write }]);
  const { code } = await product().cli(flags, { stdin: "First\n2\nSecond\n" });
  expect([code, lastTold(requests[1])]).toEqual([0, "green"]);
  expect(lastTold(requests[3])).toContain("Discipline gate: no todo list");
});

test("a first run takes a key unseen, saves it for its owner alone, and uses it from then on", async () => {
  const p = product();
  const { base, headers } = model([]);
  const ui = p.terminal(["--api-base", base]);
  await ui.shows(/1\. Enter a key.*2\. Watch the demo/s);
  ui.type("1\r");
  await ui.shows(/not shown/);
  ui.type(`${KEY}\r`);
  await ui.shows(/be kept.*Choose/s);
  ui.type("\r");
  await ui.shows(/Saved.*> /s);
  expect(ui.screen()).not.toContain(KEY);
  expect(statSync(`${p.config}/credentials`).mode & 0o777).toBe(0o600);
  await p.cli(["--headless", "--prompt", "Go", "--api-base", base]);
  expect(headers[0].get("authorization")).toBe(`Bearer ${KEY}`);
});

test("a first run can choose the demo instead", async () => {
  const ui = product().terminal([]);
  await ui.shows(/Watch the demo/);
  ui.type(`${ui.screen().match(/(\d+)\. Watch the demo/)[1]}\r`);
  await ui.shows(/scripted.*PASS/s);
  expect(await ui.exited).toBe(0);
});

test("a paste of several lines is one message", async () => {
  const { flags, requests } = model([]);
  const ui = product().terminal(flags);
  await ui.shows(/> /);
  ui.type("Fix this:\rTypeError: x\r  at a.js:1\r");
  await ui.shows(/Done\./);
  expect(requests.map(lastTold)).toEqual(["Fix this:\nTypeError: x\n  at a.js:1"]);
});

test("/undo is a command, choices come with the lines to type, and a path is a message", async () => {
  const p = product();
  const { flags, requests } = model([{ code: `${OPEN}await tools.write_file({ path: "a", content: "x" })` }]);
  const { code, stdout } = await p.cli(flags, { stdin: "Go\n/undo\n/effort\n/usr/bin/x fails\n/quit\nNever\n" });
  expect([code, p.exists("a"), requests.length]).toEqual([0, false, 3]);
  expect(stdout.match(/Undid "Go"/g)).toHaveLength(1);
  expect(stdout).toContain("/effort high");
  expect(lastTold(requests[2])).toContain("/usr/bin/x fails");
});

test("on pipes, a misspelt command is named and fails the run", async () => {
  const { flags, requests } = model([]);
  const { code, stdout } = await product().cli(flags, { stdin: "/udno\n" });
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stdout).toContain("Did you mean /undo?");
});

test("at a terminal, /steer acts during the turn", async () => {
  const held = Promise.withResolvers();
  const { flags, requests } = model([() => held.promise]);
  const ui = product().terminal([...flags, "Go"]);
  await until(() => requests.length === 1);
  ui.type("/steer go left\r");
  await ui.shows(/at its next step/);
  held.resolve({ code: "return 1" });
  await ui.shows(/Done\./);
  expect(JSON.stringify(requests[1].messages)).toContain("go left");
});
