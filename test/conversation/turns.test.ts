import { expect, test } from "bun:test";
import { KEY, lastTold } from "../support/model.ts";
import { OPEN, until } from "../support/product.ts";
import { expectExtends, expectPaired } from "../support/sessions.ts";
import { never, talking } from "./talking.ts";

const refusal = () => Response.json({ error: { message: "no" } }, { status: 400 });

test("queued messages run in order", async () => {
  const { talk, requests } = await talking();
  for (const text of ["one", "two", "three"]) talk.send({ text });
  expect(talk.status).toMatchObject({ busy: true, waiting: ["two", "three"] });
  await talk.idle();
  expect(requests.map(lastTold)).toEqual(["one", "two", "three"]);
  expect(talk.status).toMatchObject({ busy: false, title: "one", usage: { input: 300, cachedInput: 192 } });
});

test("queued messages stay waiting after a failure, and follow a retry that works", async () => {
  const { talk, requests, say } = await talking([refusal]);
  talk.send({ text: "one" });
  await say("two");
  expect(talk.status).toMatchObject({ busy: false, waiting: ["two"] });
  talk.history.retry();
  await talk.idle();
  expect(requests.map(lastTold)).toEqual(["one", "one", "two"]);
});

test("a steer comes between steps, after the report, and begins no turn", async () => {
  const t = await talking([() => t.talk.steer("left") ?? { code: "return 1" }]);
  await t.say("go");
  expect(t.requests.map(lastTold)).toEqual(["go", "left"]);
  expectPaired(t.requests[1]);
  expect(t.all("user")[1]).toMatchObject({ text: "left", steering: true });
  expect(t.talk.history.turns()).toEqual([{ turn: 1, text: "go" }]);
});

test("a file that a steer names comes in the same request", async () => {
  const write = `${OPEN}await tools.write_file({ path: "a.txt", content: "heron" })`;
  const t = await talking([() => t.talk.steer("see @a.txt") ?? { code: write }]);
  await t.say("go");
  expect(lastTold(t.requests[1])).toEndWith("<a.txt>\nheron\n</a.txt>");
});

test("a steer that comes as the turn ends goes ahead of the queue", async () => {
  const t = await talking([() => t.talk.steer("late") ?? { text: "Over." }]);
  t.talk.send({ text: "go" });
  await t.say("queued");
  expect(t.requests.map(lastTold)).toEqual(["go", "late", "queued"]);
});

const shell = (command) => ({ code: `${OPEN}await tools.run_shell({ command: ${JSON.stringify(command)} })` });
const busy = () => new Response("", { status: 429, headers: { "retry-after": "30" } });

test.each([
  ["a busy program", { code: "while (true) {}" }, (t) => t.all("program").length],
  ["a command", shell("echo on; sleep 60"), (t) => t.all("progress").length],
  ["a retry wait", busy, (t) => t.all("retry").length],
  ["a stalled request", () => new Promise(() => {}), (t) => t.requests.length],
  ["an approval", shell("sudo true"), (t) => t.talk.guards.lastObjection()],
])("cancel ends %s, gives back what waited, and the session goes on", async (_name, reply, reached) => {
  const t = await talking([reply], { approve: (_, signal) => never(signal) });
  t.talk.send({ text: "go" });
  t.talk.send({ text: "later" });
  await until(() => reached(t));
  expect(t.talk.cancel()).toEqual([{ text: "later" }]);
  await t.say("again");
  expect(t.all("done").map(({ status }) => status)).toEqual(["interrupted", "ok"]);
  expectPaired(t.requests.at(-1));
});

test("the user's command passes no guard, has no key, is told to the model and can be undone", async () => {
  const t = await talking([], { flags: { preset: ["readonly"] }, env: { MINE: KEY } });
  t.talk.workspace.runCommand('echo "[$MINE]" | tee made.txt; exit 3');
  await t.say("and?");
  expect(t.p.read("made.txt")).toBe("[]\n");
  expect(t.all("result")[0]).toMatchObject({ ok: false, changed: ["made.txt"], output: "[]\n" });
  expect(t.told()).toContain("Exit code 3");
  expect((await t.talk.history.undo()).status).toBe("done");
  expect(t.p.exists("made.txt")).toBe(false);
  await t.say("now?");
  expect(t.told()).toContain("undone changes to made.txt");
  expectExtends(t.requests[1], t.requests[0]);
  await t.talk.history.redo();
  expect(t.p.exists("made.txt")).toBe(true);
});

test("cancel ends the user's command", async () => {
  const t = await talking();
  t.talk.workspace.runCommand("echo on; sleep 60");
  await until(() => t.all("progress").length);
  t.talk.cancel();
  await t.talk.idle();
  expect(t.all("result")[0].error.message).toBe("The user stopped it.");
});

test("retry drops the reply, from the request and from what is shown", async () => {
  const t = await talking([{ text: "First." }, { text: "Poor." }, { text: "Better." }]);
  expect(() => t.talk.history.retry()).toThrow("no message");
  await t.say("one");
  await t.say("two");
  t.talk.history.retry();
  expect(() => t.talk.history.retry()).toThrow("while the agent works");
  await t.talk.idle();
  expect(t.requests[2].messages).toEqual(t.requests[1].messages);
  expect(JSON.stringify(t.all("opened").at(-1))).not.toMatch(/Poor|two/);
  expect(t.talk.history.lastAnswer()).toBe("Better.");
});

test("compact shortens the history, and Plan mode is told again", async () => {
  const long = { text: "word ".repeat(3000) };
  const t = await talking([long, long, long]);
  expect(await t.talk.history.compact()).toBeUndefined();
  t.talk.guards.setPlanning(true);
  for (const text of ["one", "two", "three"]) await t.say(text);
  expect(await t.talk.history.compact()).toBeDefined();
  await t.say("four");
  expect(t.told().match(/Plan mode is on/g)).toHaveLength(1);
});

test("the limit of steps can be changed in mid-turn", async () => {
  const t = await talking([() => t.talk.model.setMaxSteps(1) ?? { code: "return 1" }]);
  await t.say("go");
  expect(t.all("done")[0].error).toContain("limit of 1 steps");
  expect(() => t.talk.model.setMaxSteps(0)).toThrow("whole number");
});
