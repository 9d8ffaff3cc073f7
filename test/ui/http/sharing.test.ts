import { expect, test } from "bun:test";
import fc from "fast-check";
import { Semaphore } from "#platform/local/shared/semaphore.ts";
import { ASK, ran, served, shell, write } from "./served.ts";

/** Holds the workspace until the file `go` appears, which the test makes outside it. */
const holding = (server, then) =>
  shell(`echo begun; until [ -e ${server.place.outside}/go ]; do sleep 0.02; done; ${then}`);
const letGo = (server) => server.place.write({ "../outside/go": "" });
const undone = async (session) => (await (await session.post("undo")).json()).removed;

test("sessions take turns to change the workspace, reads go on, and each undoes only its own work", async () => {
  const server = await served({ flags: ["-y"], files: { old: "old" } });
  const [one, two, reader] = await Promise.all([server.session(), server.session(), server.session()]);
  const first = await one.run(holding(server, "touch one"));
  await first.next("progress");
  const second = await two.run(shell("test -e one && touch two"));
  expect((await second.next("notice")).text).toMatch(/Waiting for another session/);
  expect((await ran(reader, 'return tools.read_file({ path: "old" })')).done.status).toBe("ok");
  letGo(server);
  expect([(await first.ended()).done.changed, (await second.ended()).done.changed]).toEqual([["one"], ["two"]]);
  expect([await undone(one), server.place.exists("two"), await undone(one)]).toEqual([["one"], true, undefined]);
  expect(await undone(two)).toEqual(["two"]);
});

test("a call that waited is judged on the workspace as it has become; one that is cancelled stops waiting", async () => {
  const server = await served({ flags: ["-y"], files: { ".env": "SECRET=1" } });
  const [one, two, three] = await Promise.all([server.session(), server.session(), server.session()]);
  await (await one.run(holding(server, "mv link notes"))).next("progress");
  server.place.link(".env", "link");
  const [second, third] = [await two.run(write("notes")), await three.run(write("never"))];
  await Promise.all([second.next("notice"), third.next("notice")]);
  await three.post("cancel");
  expect((await third.ended()).done.status).toBe("interrupted");
  letGo(server);
  expect((await second.ended()).all("call")).toMatchObject([{ decision: "deny", rule: "secrets" }]);
  expect([server.place.read(".env"), server.place.exists("never")]).toEqual(["SECRET=1", false]);
});

test("a session that waits for its user holds neither the only runner nor the workspace", async () => {
  const server = await served({ flags: ["--runners", "1", "-y"] });
  const [one, two] = await Promise.all([server.session(), server.session()]);
  const asking = await one.run(`await atomic(async () => { ${write("one")} ${ASK}; throw new Error("No."); });`);
  const { id } = await asking.next("question");
  expect((await ran(two, shell("touch two"))).done.changed).toEqual(["two"]);
  await one.post(`questions/${id}`, { text: "a" });
  await asking.ended();
  expect([server.place.exists("one"), server.place.exists("two")]).toEqual([false, true]);
});

test("a program waits while the pool is full", async () => {
  const server = await served({ flags: ["--runners", "1", "-y"] });
  const [one, two] = await Promise.all([server.session(), server.session()]);
  await (await one.run(holding(server, "true"))).next("progress");
  const second = await two.run("return 2");
  expect((await second.next("notice")).text).toMatch(/free program runner/);
  letGo(server);
  expect((await second.ended()).result.value).toBe(2);
});

test("subagents, atomic and goal checks all end on a pool of one", async () => {
  const otherwise = ({ messages }) => {
    const name = JSON.stringify(messages).match(/file-\d/)[0];
    return messages.at(-1).role === "tool" ? { text: "Made." } : { code: write(name) };
  };
  const server = await served({ otherwise, flags: ["--runners", "1", "-y"] });
  const work = async (name) => {
    const task = `tools.task({ description: "Make it", prompt: "Make ${name}" })`;
    const turn = await (await server.session()).run(
      `await atomic(() => ${task});`,
      `test -e ${name} && touch ${name}.ok`,
    );
    return (await turn.ended()).done;
  };
  const names = ["file-1", "file-2", "file-3", "file-4"];
  const ends = await Promise.all(names.map(work));
  expect(ends).toMatchObject(names.map((name) => ({ status: "ok", changed: [name, `${name}.ok`] })));
});

test("what others do while a command waits to be run again is not taken for its work", async () => {
  const server = await served();
  const [one, two] = await Promise.all([server.session(), server.session({ approval: "yolo" })]);
  server.place.write({ "escape.sh": `touch one; touch ${server.place.outside}/made\n` });
  const first = await one.run(shell("sh escape.sh"));
  // With no OS sandbox, the question comes before the command.
  const { id } = await first.next("approval");
  expect((await ran(two, shell("touch two"))).done.changed).toEqual(["two"]);
  await one.post(`approvals/${id}`, { answer: "once" });
  expect((await first.ended()).done.changed).toEqual(["one"]);
});

test("sessions share one copy of an MCP server, which outlives each of them", async () => {
  const script = Bun.resolveSync("@modelcontextprotocol/server-memory/dist/index.js", import.meta.dir);
  const args = ["-c", `echo start >> "$HOME/starts"; exec "$0" "$1"`, process.execPath, script];
  const mcpServers = { notes: { command: "sh", args } };
  const server = await served({ flags: ["-y"], files: { "../config/mcp.json": JSON.stringify({ mcpServers }) } });
  for (let i = 0; i < 3; i++) {
    const session = await server.session();
    expect((await ran(session, "return tools.mcp__notes__read_graph({})")).result.ok).toBe(true);
    await server.call("DELETE", session.path);
  }
  expect(server.place.read("../home/starts")).toBe("start\n");
});

test("places are never over their count, and all who wait get one", async () => {
  const shares = async (count, owners) => {
    const places = new Semaphore(count);
    let inside = 0;
    const visit = async (ticks) => {
      const owner = {};
      await places.take(owner, new AbortController().signal);
      expect(++inside).toBeLessThanOrEqual(count);
      for (let tick = 0; tick < ticks; tick++) await Promise.resolve();
      inside--;
      places.give(owner);
    };
    await Promise.all(owners.map(visit));
    expect(places.free).toBe(count);
  };
  await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 4 }), fc.array(fc.nat(9)), shares), { seed: 1 });
});
