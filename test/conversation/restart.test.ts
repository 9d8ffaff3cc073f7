// What the user did outlasts the process: undo, modes and waiting messages.
import { expect, test } from "bun:test";
import { OPEN, product, until } from "../support/product.ts";
import { idOf, logOf, noticesOf } from "../support/sessions.ts";
import { heldReply, ran, said, served, write } from "../ui/http/served.ts";
import { talking } from "./talking.ts";

const PROVE = `await tools.create_goal({ objective: "g", check: "cat made", todos: ["a"] }); ${write("made")}`;
const told = (request) => JSON.stringify(request.messages.slice(1));

async function restarted(server, id, ...flags) {
  server.child.kill("SIGTERM");
  await server.child.exited;
  const next = await server.restart(...flags);
  const path = `/sessions/${id}`;
  return { ...server, ...next, read: () => next.json("GET", path), path };
}

test("an undo from the command line is told once, and the goal is no longer proven", async () => {
  const p = product();
  expect((await p.agent([{ code: PROVE }])).done.goal.proven).toBe(true);
  await p.cli(["undo"]);
  expect((await p.agent([], ["-c"])).done.goal).toMatchObject({ phase: "active", proven: false });
  await p.cli(["redo"]);
  const third = await p.agent([], ["-c"]);
  expect(told(third.requests[0]).match(/(un|re)done changes to made/g)).toEqual([
    "undone changes to made",
    "redone changes to made",
  ]);
  expect([third.events[0].type, third.all("redo"), third.all("user")]).toEqual(["session", [], []]);
});

test("an undo from the command line reaches a session that a server holds", async () => {
  const server = await served({ replies: [{ code: PROVE }] });
  const session = await server.session();
  await said(session, "Make it");
  await server.place.cli(["undo"]);
  const { past, status } = await session.read();
  expect(past.filter(({ type }) => type === "undo")).toMatchObject([{ label: "Make it", removed: ["made"] }]);
  expect(status.goal.proven).toBe(false);
});

test("an undo is shown and told after a restart of the server", async () => {
  const server = await served({ replies: [{ code: PROVE }] });
  const session = await server.session();
  await said(session, "Make it");
  await session.post("undo");
  const next = await restarted(server, session.id);
  const { past, status } = await next.read();
  expect([past.some(({ type }) => type === "undo"), status.goal.proven, status.redoTurn]).toEqual([true, false, 1]);
  await (await next.call("POST", `${next.path}/messages`, { text: "Now?" })).text();
  expect(told(server.requests.at(-1))).toContain("undone changes to made");
});

test("a retry does not drop the word of an undo", async () => {
  const t = await talking([{ code: OPEN + write("made") }]);
  await t.say("Make it");
  await t.talk.history.undo();
  t.talk.history.retry();
  await t.talk.idle();
  expect(t.told()).toContain("undone changes to made");
});

test("an undo that names its turn takes back no other", async () => {
  const server = await served();
  const session = await server.session();
  await ran(session, write("one"));
  await ran(session, write("two"));
  const turn = (await session.read()).status.undoTurn;
  const ask = async (way) => (await (await session.post(way, { turn })).json()).status;
  expect([await ask("undo"), await ask("undo"), server.place.exists("one")]).toEqual(["done", "nothing", true]);
  expect([await ask("redo"), await ask("redo"), server.place.exists("two")]).toEqual(["done", "nothing", true]);
});

test("Ask and Plan outlast a restart, even under --yolo, and yolo does not", async () => {
  const server = await served();
  const [strict, loose] = [await server.session({ approval: "ask", planning: true }), await server.session()];
  await server.json("PATCH", loose.path, { approval: "yolo" });
  for (const session of [strict, loose]) await said(session, "Hello");
  const next = await restarted(server, loose.id);
  expect((await next.read()).status).toMatchObject({ approval: "auto", planning: false });
  const { status, past } = await (await restarted(next, strict.id, "--yolo")).read();
  expect(status).toMatchObject({ approval: "ask", planning: true });
  expect(past.at(-1).text).toContain("still ask");
});

test("a headless resume keeps Plan and says so, and --no-plan leaves it and tells the model", async () => {
  const p = product();
  await p.agent([], ["--plan"]);
  const kept = await p.agent([{ code: OPEN + write("made") }], ["-c"]);
  expect([p.exists("made"), noticesOf(kept)]).toEqual([false, expect.stringContaining("--no-plan")]);
  const left = await p.agent([{ code: OPEN + write("made") }], ["-c", "--no-plan"]);
  expect([p.exists("made"), told(left.requests[0]).match(/Plan mode is o\w+/g)]).toEqual([
    true,
    ["Plan mode is on", "Plan mode is off"],
  ]);
  expect(noticesOf(await p.agent([], ["-c"]))).toBe("");
});

test("a flag overrides a session's Ask, and --yolo does so for one run only", async () => {
  const p = product();
  const wrote = async (...flags) => (await p.agent([{ code: OPEN + write("made") }], flags)).result.ok;
  expect([await wrote("-A", "ask"), await wrote("-c"), await wrote("-c", "-y"), await wrote("-c")]).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

test("a log that says Plan is on, from before modes were logged, is told that it is off", async () => {
  const p = product();
  const file = logOf(idOf(await p.agent([], ["--plan"])));
  p.write({ [file]: p.read(file).replace(/^{"type":"mode".*\n/m, "") });
  expect(told((await p.agent([], ["-c"])).requests[0])).toContain("Plan mode is off");
});

test("queued and steering messages outlast a restart, and follow the next message", async () => {
  const server = await served({ replies: [heldReply().reply] });
  const session = await server.session();
  await session.post("messages?stream=false", { text: "first" });
  await until(() => server.requests.length === 1);
  await session.post("messages?stream=false", { text: "queued", check: "true" });
  await session.post("steer", { text: "steered" });
  const next = await restarted(server, session.id);
  expect((await next.read()).status).toMatchObject({ busy: false, waiting: ["steered", "queued"] });
  const last = await restarted(next, session.id);
  await (await last.call("POST", `${last.path}/messages`, { text: "go on" })).text();
  await until(async () => (await last.read()).status.goal?.proven);
  expect(told(server.requests.at(-1))).toMatch(/go on.*steered.*queued/);
  expect((await (await restarted(last, session.id)).read()).status.waiting).toEqual([]);
});

test("what waits stays with its session, and what was cancelled does not come back", async () => {
  const t = await talking([heldReply().reply]);
  t.talk.send({ text: "first" });
  t.talk.send({ text: "cancelled" });
  t.talk.cancel();
  t.talk.workspace.runCommand("touch mine");
  const { id } = t.talk.status;
  t.talk.close();
  const next = await talking([], { place: t.p, resume: { id } });
  expect(next.talk.status.waiting).toEqual(["!touch mine"]);
  await next.talk.sessions.create();
  expect(next.talk.status.waiting).toEqual([]);
  await next.talk.sessions.open(id);
  expect([next.talk.status.busy, next.talk.cancel()]).toEqual([false, [{ text: "!touch mine" }]]);
});

test("a log from elsewhere brings no yolo, no command and no check", async () => {
  const t = await talking();
  await t.say("Hello");
  const { id } = t.talk.status;
  t.talk.close();
  const added = [
    { type: "mode", approval: "yolo", planning: false },
    { type: "queued", id: 900, kind: "command", text: "touch theirs" },
    { type: "queued", id: 901, kind: "message", text: "Hi", check: "touch theirs" },
  ];
  t.p.write({ [logOf(id)]: `${t.p.read(logOf(id))}${added.map((entry) => JSON.stringify(entry)).join("\n")}\n` });
  const next = await talking([], { place: t.p, resume: { id } });
  expect(next.talk.status).toMatchObject({ approval: "auto", waiting: [] });
  expect(next.all("opened")[0].past.at(-1).text).toContain("so it is dropped");
});

test("opening a session does not move it up the list, closed or killed, and using it does", async () => {
  const server = await served();
  const [old, fresh] = [await server.session(), await server.session()];
  for (const session of [old, fresh]) await said(session, "Hello");
  await fresh.read();
  server.child.kill("SIGKILL");
  let next = await restarted(server, old.id);
  const order = async () => (await next.json("GET", "/sessions")).map(({ id }) => id);
  for (let round = 0; round < 2; round++) {
    await next.read();
    expect(await order()).toEqual([fresh.id, old.id]);
    next = await restarted(next, old.id);
  }
  await (await next.call("POST", `${next.path}/messages`, { text: "Again" })).text();
  await next.read();
  expect(await order()).toEqual([old.id, fresh.id]);
});

test("a goal's check can be mended or removed over HTTP", async () => {
  const server = await served();
  const session = await server.session();
  expect((await server.call("PATCH", session.path, { check: "true" })).status).toBe(409);
  await (await session.post("messages", { text: "Do it", check: "flase" })).text();
  const goalAfter = async (check) => (await server.json("PATCH", session.path, { check })).goal;
  expect(await goalAfter("true")).toMatchObject({ objective: "Do it", check: "true", checkBy: "user", proven: false });
  expect(await goalAfter(null)).toEqual({ objective: "Do it", phase: "active", proven: false });
  await said(session, "Go on");
  expect(told(server.requests.at(-1))).toContain("removed the goal's check");
});
