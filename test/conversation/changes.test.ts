import { expect, test } from "bun:test";
import { CommandTable } from "#conversation/commands/table.ts";
import { Transcript } from "#conversation/transcript/transcript.ts";
import { talking } from "./talking.ts";

const flags = { preset: ["basic"], approval: "yolo" };
const write = (path, content) => ({
  code: `await tools.write_file(${JSON.stringify({ path, content })})`,
  description: `Write ${path}`,
});
const shell = (command) => ({ code: `await tools.run_shell(${JSON.stringify({ command })})` });
const DONE = { text: "Done." };
const run = (talk, line) => new CommandTable(talk).run(line);
const counted = (diffs) => diffs.map(({ kind, path, added, removed }) => `${kind} ${path} +${added} -${removed}`);

function cardsOf(talk) {
  const transcript = new Transcript(() => {});
  transcript.take({ type: "opened", past: talk.history.past() });
  return transcript.items.filter(({ kind }) => kind === "program" || kind === "command");
}

test("a card has a command's changes, cut to size and with no hidden file's text, and the same after a restart", async () => {
  const files = { "a.js": "one\ntwo\n", old: "moved\n", ".env": "A=hunter2hunter2\n" };
  const { p, talk, all, say } = await talking([], { files, flags });
  await say("Hello");
  talk.workspace.runCommand("sed -i s/two/2/ a.js; mv old new; seq 50000 > big; echo B=1 >> .env");
  await talk.idle();
  const live = all("changes").at(-1);
  expect(counted(live.diffs)).toEqual([
    "modify .env +1 -0",
    "modify a.js +1 -1",
    "create big +50000 -0",
    "move new +0 -0",
  ]);
  expect(live.diffs[0].patch).toStartWith("Not shown");
  expect(live.diffs[1].patch).toBe("@@ -1,2 +1,2 @@\n one\n-two\n+2\n");
  expect(live.diffs[2].patch).toMatch(/^[\s\S]{15000,16100}Lines left out here for their size: \d+\.\n$/);
  expect((await run(talk, "/diff")).text).not.toContain("hunter2");
  const { id } = talk.status;
  talk.close();
  const again = await talking([], { place: p, resume: { id }, flags });
  expect(cardsOf(again.talk)[0].changes).toEqual(live);
  expect((await run(again.talk, "/diff big")).text).toEndWith("+50000\n");
});

test("a page that loads during a command sees its line, and the edit before it", async () => {
  const code = `${write("a", "1\n").code}; ${shell("sleep 60").code}`;
  const { talk } = await talking([{ code }], { flags });
  const seen = Promise.withResolvers();
  const awaited = new Set(["running", "changes"]);
  talk.subscribe(({ type }) => awaited.delete(type) && awaited.size === 0 && seen.resolve());
  talk.send({ text: "Go" });
  await seen.promise;
  const [card] = cardsOf(talk);
  expect([card.calls.running[0].args.command, counted(card.changes.diffs)]).toEqual(["sleep 60", ["create a +1 -0"]]);
  talk.cancel();
  await talk.idle();
  expect(cardsOf(talk)[0].calls.running).toEqual([]);
});

test("/diff shows the last turn or the session after a commit, and git's view on request", async () => {
  const commit = shell("git add -A && git -c user.name=a -c user.email=a@b commit -qm x");
  const replies = [write("a", "1\n"), DONE, write("b c", "2\n"), DONE, shell("git init -q"), commit, DONE];
  const { p, talk, say } = await talking(replies, { flags });
  for (const text of ["one", "two", "commit"]) await say(text);
  expect(counted((await run(talk, "/diff")).files)).toEqual(["create b c +1 -0"]);
  expect(counted((await run(talk, "/diff session")).files)).toEqual(["create a +1 -0", "create b c +1 -0"]);
  expect((await run(talk, "/diff git")).text).toBe("Nothing was changed since the last commit.");
  p.write({ "b c": "3\n4\n", d: "new" });
  expect(counted((await run(talk, "/diff git")).files)).toEqual(["modify b c +2 -1", "create d +0 -0"]);
});

test("/rewind takes the files and the conversation back to before a program, and /undo brings the files back", async () => {
  const replies = [write("a", "1"), write("b", "2"), DONE, write("a", "3"), DONE, DONE];
  const { p, talk, say, told } = await talking(replies, { flags });
  await say("first");
  await say("second");
  const { choices } = await run(talk, "/rewind");
  expect(choices.map(({ line }) => line)).toEqual([5, 4, 3, 2, 1].map((point) => `/rewind ${point}`));
  expect(choices[2].detail).toBe("2 files changed since");
  expect((await run(talk, "/rewind 3")).choices[0].line).toBe("/rewind 3 both");
  await run(talk, "/rewind 3 both");
  expect([p.read("a"), p.exists("b"), cardsOf(talk).length]).toEqual(["1", false, 1]);
  await say("third");
  expect(told()).toMatch(/first.*third/);
  expect(told()).not.toMatch(/second|\\"b\\"/);
  expect((await talk.history.rewindPoints()).map(({ kind }) => kind)).toEqual(["message", "program", "message"]);
  await run(talk, "/undo");
  expect([p.read("a"), p.read("b")]).toEqual(["3", "2"]);
});

test("/rewind names a program with no description after its first call", async () => {
  const { talk, say } = await talking([{ ...shell("echo heron"), description: "" }, write("a", "1"), DONE], { flags });
  await say("Go");
  expect((await talk.history.rewindPoints()).map(({ text }) => text)).toEqual([
    "Go",
    "run_shell echo heron",
    "Write a",
  ]);
});

test("each of the commands that run side by side has its own output", async () => {
  const words = ["heron", "egret", "stork", "crane"];
  const code = `await Promise.all(${JSON.stringify(words)}.map((word) => tools.run_shell({ command: "cat " + word })))`;
  const files = Object.fromEntries(words.map((word) => [word, word]));
  const { talk, say } = await talking([{ code }, DONE], { flags, files });
  await say("Go");
  const shown = cardsOf(talk)[0].calls.rows.map(({ subject, output }) => `${subject}: ${output?.read().text}`);
  expect(shown.sort()).toEqual(words.sort().map((word) => `cat ${word}: ${word}`));
});

test("after /undo the model can change the files again, but not over an edit that the user made since", async () => {
  const both = { code: `${write("a", "1").code}; ${write("b", "1").code}` };
  const replies = [both, DONE, write("a", "2"), () => p.write({ b: "mine" }) ?? write("b", "2"), DONE];
  const { p, talk, say } = await talking(replies, { flags, files: { a: "0", b: "0" } });
  await say("first");
  await run(talk, "/undo");
  await say("again");
  expect([p.read("a"), p.read("b")]).toEqual(["2", "mine"]);
});

test("a new goal does not inherit the check of work that the user undid", async () => {
  const goal = (path, check) => ({
    code: `await tools.create_goal(${JSON.stringify({ objective: path, check, todos: ["Write"] })}); ${write(path, "1").code}`,
  });
  const { talk, say, all } = await talking([goal("a", "test -e a"), DONE, goal("b"), DONE], { flags });
  await say("first");
  await run(talk, "/undo");
  await say("b instead");
  const done = all("done").at(-1);
  expect([done.status, done.goal.check, done.replacedChecks]).toEqual(["ok", undefined, undefined]);
});

test("/rewind asks before it loses the user's edit, and can move the files or the conversation alone", async () => {
  const { p, talk, say, told } = await talking([write("a", "1"), DONE, write("a", "2"), DONE, DONE], { flags });
  await say("first");
  await say("second");
  p.write({ a: "mine" });
  expect(await run(talk, "/rewind 3 both")).toMatchObject({ type: "confirm", line: "/rewind 3 both force" });
  expect([p.read("a"), cardsOf(talk).length]).toEqual(["mine", 2]);
  await run(talk, "/rewind 3 files force");
  expect([p.read("a"), cardsOf(talk).length]).toEqual(["1", 2]);
  expect(await run(talk, "/rewind 1 conversation")).toMatchObject({ typed: "first" });
  expect([p.read("a"), cardsOf(talk).length]).toEqual(["1", 0]);
  await say("anew");
  expect(told()).toContain("The files were not put back");
  expect(told()).not.toMatch(/first|second/);
  expect((await run(talk, "/rewind 9")).text).toContain("no point 9");
});

test("/rewind brings back messages that a summary replaced, also for a later run", async () => {
  const long = { text: "word ".repeat(3000) };
  const { p, talk, say } = await talking([long, long, long, { text: "A summary." }], { flags });
  for (const text of ["heron", "egret", "stork"]) await say(text);
  expect(await talk.history.compact()).toBeDefined();
  await run(talk, "/rewind 2 both");
  const { id } = talk.status;
  talk.close();
  const again = await talking([DONE], { place: p, resume: { id }, flags });
  await again.say("crane");
  expect(again.told()).toMatch(/heron.*word word.*crane/);
  expect(again.told()).not.toMatch(/egret|stork|A summary/);
});

test("/review gives a fresh subagent the diff, shows its report, and tells the model", async () => {
  const replies = [write("a", "heron\n"), DONE, { text: "a:1 is wrong." }, DONE];
  const { talk, say, told, all } = await talking(replies, { flags });
  expect((await run(talk, "/review")).text).toBe("There are no changes to review.");
  await say("a private wish");
  await run(talk, "/review mind the birds");
  await talk.idle();
  expect(told()).toMatch(/mind the birds.*\+heron/);
  expect(told()).not.toContain("private wish");
  expect(all("text").at(-1).text).toBe("a:1 is wrong.");
  expect(talk.history.past()).toContainEqual({ type: "text", text: "a:1 is wrong." });
  await say("Mend it");
  expect(told()).toContain("a:1 is wrong.");
});

test("/context names what takes the most room", async () => {
  const replies = [{ code: 'return "word ".repeat(2000)', description: "Make words" }, DONE];
  const { talk, say } = await talking(replies, { flags, files: { "AGENTS.md": "Be brief." } });
  expect((await run(talk, "/context")).text).toContain("Nothing has been sent");
  await say("Go by @AGENTS.md");
  const { parts, largest } = await talk.history.context();
  expect(Object.values(parts).reduce((sum, tokens) => sum + tokens)).toBeCloseTo(talk.status.context.used);
  expect(largest[0].part).toBe("results");
  expect(parts.attached).toBeGreaterThan(0);
  expect((await run(talk, "/context")).parts[1].map(([label]) => label)).toContain("Project notes");
});
