import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { OPEN } from "../support/product.ts";
import { talking } from "./talking.ts";

test("a session in which nothing was said leaves nothing", async () => {
  const { p, talk } = await talking();
  talk.history.rename("Empty");
  await talk.sessions.create();
  expect(p.exists(".agent")).toBe(false);
  talk.goal.set("Something");
  talk.close();
  expect(readdirSync(p.path(".agent/sessions")).filter((name) => name.endsWith(".jsonl"))).toEqual([]);
});

test("a session that is opened again shows its past, its title and its usage", async () => {
  const t = await talking([{ text: "Looking.", code: `${OPEN}return 42` }, { text: "Found." }]);
  t.talk.history.rename("Named");
  await t.say("go");
  const { id } = t.talk.status;
  await t.talk.sessions.create();
  expect(t.talk.status).toMatchObject({ title: "", goal: null });
  await t.talk.sessions.open(id.slice(0, -1));
  const past = t.all("opened").at(-1).past;
  const shown = past.map(({ type }) => type).filter((type) => !["request", "usage", "goal", "todos"].includes(type));
  expect(shown).toEqual(["user", "text", "program", "call", "result", "text", "done"]);
  expect(past.find(({ type }) => type === "result").value).toBe(42);
  expect(t.talk.status).toMatchObject({ id, title: "Named", usage: { input: 200 }, goal: { objective: "Finish" } });
});

test("a session that cannot be opened leaves the present one in place", async () => {
  const t = await talking();
  await t.say("one");
  await expect(t.talk.sessions.open("nothing")).rejects.toThrow();
  await t.say("two");
  expect(t.told()).toContain("one");
});

test("a fork goes on from a turn, and deleting it starts a new session", async () => {
  const t = await talking();
  await expect(t.talk.sessions.fork()).rejects.toThrow("nothing to fork");
  await t.say("one");
  await t.say("two");
  const fork = await t.talk.sessions.fork(1);
  await t.say("other");
  expect(t.talk.history.turns().map(({ text }) => text)).toEqual(["one", "other"]);
  expect(await t.talk.sessions.list()).toHaveLength(2);
  expect(await t.talk.sessions.delete()).toBe(fork);
  expect((await t.talk.sessions.list()).map(({ title }) => title)).toEqual(["one"]);
  expect(t.talk.status.id).not.toBe(fork);
});

test("an export goes over no file", async () => {
  const t = await talking([], { files: { "a.md": "mine" } });
  await t.say("hello");
  expect(readFileSync(t.talk.sessions.exportTo(), "utf8")).toContain("hello");
  expect(() => t.talk.sessions.exportTo("a.md")).toThrow("exists");
  expect(t.p.read("a.md")).toBe("mine");
});

test("the user's goal is told, checked, paused and cleared, for good", async () => {
  const write = 'await tools.todo_write({ todos: [{ content: "x", status: "in_progress" }] });';
  const t = await talking([{ code: `${write} await tools.write_file({ path: "a", content: "" })` }]);
  t.talk.goal.set("Make a", "test -f a");
  t.talk.goal.pause();
  expect(t.talk.status.goal.phase).toBe("paused");
  t.talk.goal.pause(false);
  await t.say("go");
  expect(t.told()).toContain("test -f a");
  expect(t.talk.status.goal).toMatchObject({ proven: true, checkBy: "user" });
  t.talk.goal.clear();
  t.talk.close();
  const again = await talking([], { place: t.p, resume: "last" });
  expect(again.talk.status).toMatchObject({ id: t.talk.status.id, goal: null });
});

test("a session keeps the presets that it was given last", async () => {
  const t = await talking([], { flags: { preset: ["readonly"] } });
  await t.say("go");
  await t.talk.config.setPresets(["basic"]);
  await t.talk.config.setPresets(["readonly"]);
  t.talk.close();
  const again = await talking([], { place: t.p });
  await again.talk.sessions.open(t.talk.status.id);
  expect(again.talk.status.presets).toEqual(["readonly"]);
});

test("a stored session whose lines cannot be read is not taken for an empty one", async () => {
  const t = await talking();
  await t.say("go");
  t.talk.close();
  const log = `.agent/sessions/${t.talk.status.id}.jsonl`;
  t.p.write({ [log]: `${t.p.read(log).split("\n")[0]}\nall that is left\n` });
  (await talking([], { place: t.p, resume: { id: t.talk.status.id } })).talk.close();
  expect(t.p.read(log)).toContain("all that is left");
});
