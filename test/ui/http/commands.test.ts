import { expect, test } from "bun:test";
import { ran, served, write } from "./served.ts";

const command = async (session, line) => (await session.post("commands", { line })).json();

test("commands are listed and give data; a confirmation names the line that goes ahead", async () => {
  const server = await served();
  const session = await server.session();
  const listed = await server.json("GET", `${session.path}/commands`);
  expect(listed).toContainEqual({ name: "todo", help: "Show the todos", whileBusy: true });
  expect((await command(session, "/status")).rows).toContainEqual(["Approval", "auto"]);
  await ran(session, write("a.txt"));
  server.place.write({ "a.txt": "mine" });
  expect(await command(session, "/undo")).toMatchObject({ type: "confirm", line: "/undo force" });
  await command(session, "/undo force");
  expect(server.place.exists("a.txt")).toBe(false);
  expect(await command(session, "/health is down")).toEqual({ type: "send", draft: { text: "/health is down" } });
  expect((await command(session, "/agents stop 1")).text).toBe("Subagent #1 is not running.");
  expect((await session.post("commands", { line: "undo" })).status).toBe(400);
});

test("a caller cannot go past the server's flags or locks", async () => {
  const server = await served({ files: { "../config/policy.yaml": "lock: [approval]" } });
  const session = await server.session();
  const lines = ["/tools default", "/max-steps 999", "/plugins trust"];
  for (const line of [...lines, "/export out.md"]) {
    expect((await command(session, line)).text).toContain("cannot be used here");
  }
  expect((await command(session, "/preset standard")).text).toContain("started with --preset basic, which stays");
  for (const line of ["/yolo", "/approval yolo"])
    expect((await command(session, line)).text).toContain("locks approval");
  expect((await session.read()).status).toMatchObject({ approval: "auto", presets: ["basic"] });
});

test("a caller can see the diff, choose the model, add a preset and start a session", async () => {
  const server = await served();
  const session = await server.session();
  await ran(session, write("a.txt"));
  expect((await command(session, "/diff")).files).toMatchObject([{ path: "a.txt", kind: "create" }]);
  await command(session, "/model other");
  await command(session, "/preset basic readonly");
  const { status } = await session.read();
  expect(status).toMatchObject({ model: "other", presets: ["basic", "readonly"] });
  const created = (await command(session, "/new")).session;
  expect(created).not.toBe(status.id);
  expect((await server.sessionAt(created).read()).status.id).toBe(created);
});
