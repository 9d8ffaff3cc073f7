import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { lastTold } from "#test/support/model.ts";
import { model, product, until } from "#test/support/product.ts";
import { ASK, heldReply, listening, ran, said, served, shell, write } from "./served.ts";

const PNG = btoa("\x89PNG\r\n\x1a\n0000");

test("a session is made, named, listed, read after a restart, and deleted", async () => {
  const server = await served({ replies: [{ text: "Hello." }] });
  const session = await server.session({ title: "Greeting" });
  expect((await said(session, "Hi")).done).toMatchObject({ type: "done", status: "ok", text: "Hello." });
  server.child.kill("SIGTERM");
  await server.child.exited;

  const again = await server.restart();
  const listed = { id: session.id, title: "Greeting", messages: 2, busy: false, asking: false };
  expect(await again.json("GET", "/sessions")).toMatchObject([listed]);
  const { read, path } = again.sessionAt(session.id);
  const [{ past }] = await Promise.all([read(), read()]);
  expect(past.filter(({ text }) => text).map(({ text }) => text)).toEqual(["Hi", "Hello.", "Hello."]);
  expect((await again.call("DELETE", path)).status).toBe(204);
  expect([(await again.call("GET", path)).status, await again.json("GET", "/sessions")]).toEqual([404, []]);
});

test("a change with a wrong part changes nothing, and a mode is that session's alone", async () => {
  const server = await served();
  const session = await server.session();
  expect((await server.call("PATCH", session.path, { title: " ", approval: "yolo" })).status).toBe(400);
  expect((await session.read()).status.approval).toBe("auto");
  expect((await server.json("PATCH", session.path, { approval: "ask" })).approval).toBe("ask");
  expect((await (await server.session()).read()).status.approval).toBe("auto");
  expect(server.place.exists("../config/settings.json")).toBe(false);
});

test("a new session is held to the policy as it is by then", async () => {
  const server = await served();
  server.place.policy([{ id: "later", decision: "deny", paths: ["a"] }]);
  expect((await ran(await server.session(), write("a"))).all("call")).toMatchObject([{ rule: "later" }]);
});

test("an image reaches the model under the type of its data", async () => {
  const server = await served();
  const images = [{ name: "shot", mediaType: "image/gif", data: PNG }];
  await (await (await server.session()).post("messages", { text: "", images })).text();
  expect(JSON.stringify(server.requests[0])).toContain(`data:image/png;base64,${PNG}`);
});

test("a second message waits, gets only its own events, and runs even after a failure", async () => {
  const held = heldReply(Response.json({ error: { message: "No." } }, { status: 400 }));
  const server = await served({ replies: [held.reply, { text: "Second." }] });
  const session = await server.session();
  const [first, second] = [await session.send("One"), await session.send("Two")];
  expect((await session.read()).status).toMatchObject({ busy: true, waiting: ["Two"] });
  expect((await session.post("undo")).status).toBe(409);
  held.release();
  expect((await first.ended()).done.status).toBe("error");
  const { all } = await second.ended();
  expect([all("user"), all("done")]).toMatchObject([[{ text: "Two" }], [{ status: "ok", text: "Second." }]]);
});

test("a steer reaches the model at its next step", async () => {
  const held = heldReply({ code: "return 1" });
  const server = await served({ replies: [held.reply] });
  const session = await server.session();
  const turn = await session.send("Go");
  await turn.next("request");
  await session.post("steer", { text: "Use tabs." });
  held.release();
  expect((await turn.ended()).done.status).toBe("ok");
  expect(lastTold(server.requests[1])).toContain("Use tabs.");
});

const ENDINGS = {
  cancel: async (_server, session) =>
    expect(await (await session.post("cancel")).json()).toEqual({ waiting: [{ text: "Two" }] }),
  delete: (server, session) => server.call("DELETE", session.path),
  SIGTERM: (server) => server.child.kill("SIGTERM"),
};

test.each(Object.keys(ENDINGS))("%s ends the running turn's stream and the waiting one's", async (way) => {
  const server = await served({ replies: [{ code: ASK }] });
  const session = await server.session();
  const streams = [await session.send("One"), await session.send("Two")];
  await streams[0].next("question");
  await ENDINGS[way](server, session);
  for (const stream of streams) expect((await stream.ended()).all("done")).toMatchObject([{ status: "interrupted" }]);
  expect(server.requests).toHaveLength(1);
});

test("SIGTERM takes back an open atomic, logs the end, closes followers and exits 0", async () => {
  const code = `await atomic(async () => { ${write("half")} ${shell("echo begun; sleep 60")}; });`;
  const server = await served({ replies: [{ code }], flags: ["-y"] });
  const session = await server.session();
  const follower = await session.follow();
  await session.post("messages?stream=false", { text: "Go" });
  await follower.next("progress");
  server.child.kill("SIGTERM");
  expect((await follower.ended()).all("done")).toMatchObject([{ status: "interrupted" }]);
  expect([await server.child.exited, server.place.exists("half")]).toEqual([0, false]);
  expect(server.place.read(`.agent/sessions/${session.id}.jsonl`)).toContain('"status":"interrupted"');
});

test("the queue has an end", async () => {
  const session = await (await served({ otherwise: heldReply().reply })).session();
  const statuses = [];
  for (let i = 0; i < 34; i++) statuses.push((await session.post("messages?stream=false", { text: "Go" })).status);
  expect(statuses).toEqual([...Array(33).fill(202), 429]);
});

test("an approval shows its diff, and is answered once", async () => {
  const server = await served({ replies: [{ code: write("a", "new\n") }] });
  const session = await server.session({ approval: "ask" });
  const turn = await session.send("Go");
  const { id, diffs } = await turn.next("approval");
  expect([diffs[0].path, server.place.exists("a")]).toEqual(["a", false]);
  expect(await server.json("GET", "/sessions")).toMatchObject([{ busy: true, asking: true }]);
  const answer = async (answer) => (await session.post(`approvals/${id}`, { answer })).status;
  expect([await answer("yes"), await answer("prefix"), await answer("once"), await answer("no")]).toEqual([
    400, 400, 204, 404,
  ]);
  expect([(await turn.ended()).done.status, server.place.read("a")]).toEqual(["ok", "new\n"]);
});

test("a program keeps the session's state, can be undone and redone, and the model is told of it", async () => {
  const server = await served();
  const session = await server.session();
  await ran(session, `state.n = 1; ${write("a")}`);
  expect((await ran(session, "return state.n")).result.value).toBe(1);
  expect(await (await session.post("undo")).json()).toMatchObject({ status: "done", removed: ["a"] });
  expect(await (await session.post("redo")).json()).toMatchObject({ status: "done", restored: ["a"] });
  await said(session, "Well?");
  expect(JSON.stringify(server.requests[0].messages)).toContain("The user ran a program that changed a.");
  expect((await (await session.run("return 1", "test -f missing")).ended()).done.status).toBe("unproven");
});

test("an unused session is put away, and comes back with its state and its modes", async () => {
  const server = await served({ flags: ["--idle-timeout", "0.3"] });
  const session = await server.session({ planning: true, approval: "ask" });
  await ran(session, "state.n = 7");
  await server.call("HEAD", `${session.path}/events`);
  (await session.follow()).drop();
  // Another process can take it only once the server has let go.
  await until(async () => (await server.place.cli(["sessions", "rename", session.id, "Kept"])).code === 0);
  expect((await session.read()).status).toMatchObject({ title: "Kept", planning: true, approval: "ask" });
  expect((await ran(session, "return state.n")).result.value).toBe(7);
});

test("a session that only ran programs is listed after a restart", async () => {
  const server = await served();
  const session = await server.session();
  await ran(session, write("a"));
  server.child.kill("SIGTERM");
  await server.child.exited;
  expect(await (await server.restart()).json("GET", "/sessions")).toMatchObject([{ id: session.id }]);
});

test("a session that another process holds is refused, and stays", async () => {
  const server = await served();
  const { id, path } = await server.session();
  await said(server.sessionAt(id), "Hi");
  const other = await server.restart();
  expect([(await other.call("GET", path)).status, (await other.call("DELETE", path)).status]).toEqual([409, 409]);
  expect((await said(server.sessionAt(id), "Again")).done.status).toBe("ok");
});

test("with no key, programs run and a message says what to do; a provider set up later is used", async () => {
  const place = product();
  const session = await (await listening(place, ["serve"])).session();
  expect((await ran(session, "return 1 + 1")).result.value).toBe(2);
  expect((await said(session, "Hi")).done).toMatchObject({ status: "error", error: expect.stringMatching(/setup/) });
  const providers = { mine: { base: model([{ text: "Here." }]).base, model: "m" } };
  place.write({ "../config/settings.json": JSON.stringify({ provider: "mine", providers }) });
  expect((await said(session, "Hi")).done).toMatchObject({ status: "ok", text: "Here." });
});

test("a full server puts a stored session away, and refuses rather than lose a new one", async () => {
  const server = await served();
  const [fresh, used] = [await server.session(), await server.session()];
  await ran(used, "state.kept = 1");
  const made = await Promise.all(Array.from({ length: 256 }, () => server.call("POST", "/sessions")));
  expect(made.map(({ status }) => status).filter((status) => status !== 200)).toEqual([503]);
  expect((await server.call("DELETE", fresh.path)).status).toBe(204);
  expect((await ran(used, "return state.kept")).result.value).toBe(1);
});

test("a client that only reads its turn is never asked, and the next turn can be", async () => {
  const code = `${write("a")} return ${ASK};`;
  const server = await served({ replies: [{ code }], flags: ["-A", "ask"] });
  const session = await server.session();
  const { all, done } = await (await session.stream("POST", "messages", { text: "Go" })).ended();
  expect(all("call")).toMatchObject([{ decision: "deny", reason: expect.stringContaining("nobody is here to ask") }]);
  expect([all("approval"), done.status, server.place.exists("a")]).toEqual([[], "ok", false]);
  const asked = await (await session.stream("POST", "programs", { code: ASK })).ended();
  expect([asked.all("question"), asked.result.ok]).toEqual([[], false]);

  const follower = await session.follow();
  await session.post("programs?stream=false", { code: write("a") });
  await session.post(`approvals/${(await follower.next("approval")).id}`, { answer: "once" });
  expect((await follower.next("done")).changed).toEqual(["a"]);
});

test("deleting a session in mid-command ends the command and every stream", async () => {
  const server = await served({ flags: ["-y"] });
  const session = await server.session();
  const running = await session.run(shell("echo $$; exec sleep 60"));
  const pid = Number((await running.next("progress")).text);
  const [waiting, follower] = [await session.send("Next"), await session.follow()];
  expect((await server.call("DELETE", session.path)).status).toBe(204);
  for (const turn of [running, waiting]) expect((await turn.ended()).done.status).toBe("interrupted");
  await follower.ended();
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(await server.json("GET", "/sessions")).toEqual([]);
});

test("a session whose log was removed says so, and can still be followed", async () => {
  const session = await (await served()).session();
  await said(session, "Hi");
  rmSync(join((await session.read()).status.workspace, ".agent"), { recursive: true });
  const { past } = await (await session.follow()).next("opened");
  expect(past).toEqual([{ type: "notice", text: expect.stringContaining("log was removed") }]);
});
