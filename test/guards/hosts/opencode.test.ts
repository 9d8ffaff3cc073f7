import { expect, test } from "bun:test";
import { POLICY, runExample, team } from "./team.ts";

const WORKING = [{ content: "Work", status: "in_progress" }];

async function load({ todos = WORKING, session = {}, files = {} } = {}) {
  const place = team({ ".agent/policy.yaml": `extends: [standard]\n${POLICY}`, ...files });
  const client = {
    app: { log: async () => {} },
    session: { get: async () => ({ data: session }), todo: async () => ({ data: todos }) },
  };
  const hooks = await (await runExample("OpenCode", place)).Guard({ directory: place.root, client });
  return {
    call: (tool, args) => hooks["tool.execute.before"]({ tool, sessionID: "s" }, { args }),
    ran: (tool, args, metadata) => hooks["tool.execute.after"]({ tool, args }, { metadata }),
  };
}

test("the documented plugin throws on a deny and on an ask", async () => {
  const { call } = await load();
  await expect(call("bash", { command: "npm publish" })).rejects.toThrow("Releases go through CI.");
  await expect(call("bash", { command: "make deploy" })).rejects.toThrow("nobody can be asked");
  await expect(call("bash", { command: "npm run build" })).resolves.toBeUndefined();
});

test.each([
  ["read", { filePath: ".env" }, "secrets"],
  ["write", { filePath: ".git/config" }, "-state"],
  ["edit", { filePath: "../outside/a" }, "workspace-only"],
  ["bash", { command: "touch config", workdir: ".git" }, "-state"],
  ["apply_patch", { patchText: "*** Begin Patch\n*** Add File: .env\n+A=1\n*** End Patch" }, "secrets"],
  ["webfetch", { url: "http://127.0.0.1/" }, "private-network"],
])("%s is judged by its effects", async (tool, args, rule) => {
  const { call } = await load({ files: { ".git/config": "" } });
  await expect(call(tool, args)).rejects.toThrow(rule);
});

test("the gate follows the session's todos, and names OpenCode's tool", async () => {
  const { call } = await load({ todos: [{ content: "Dropped", status: "cancelled" }] });
  const { message } = await call("write", { filePath: "a.txt" }).catch((error) => error);
  expect(message).toContain("call todowrite");
  expect(message).not.toMatch(/run_code|todo_write/);
  await expect(call("todowrite", { todos: WORKING })).resolves.toBeUndefined();
  await expect(call("read", { filePath: "a.txt" })).resolves.toBeUndefined();
});

test("a subagent needs no todos", async () => {
  const { call } = await load({ todos: [], session: { parentID: "p" } });
  await expect(call("write", { filePath: "a.txt" })).resolves.toBeUndefined();
});

test("a session that cannot be read refuses the call", async () => {
  const { call } = await load({ session: null });
  await expect(call("glob", { pattern: "*" })).rejects.toThrow("could not read");
});

test("a command has passed only with exit code 0", async () => {
  const { call, ran } = await load();
  await ran("bash", { command: "npm test" }, { exit: 1 });
  await expect(call("bash", { command: "git commit -m x" })).rejects.toThrow("test-first");
  await ran("bash", { command: "npm test" }, { exit: 0 });
  await expect(call("bash", { command: "git commit -m x" })).resolves.toBeUndefined();
});
