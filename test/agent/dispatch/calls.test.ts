import { expect, test } from "bun:test";
import { jsonLines } from "#test/support/executable.ts";
import { OPEN, product } from "#test/support/product.ts";

const caught = (call) => `return await ${call}.then(() => "ran", (e) => [e.code, e.message])`;

test.each([
  ["tools.read_file({ path: 42 })", /path: expected string.*It takes one object, \{ path, offset\?/],
  ['tools.read_file("a.txt")', /expected object/],
  ['tools.read_file({ path: "a", ofset: 1 })', /ofset/],
  ['tools.todo_write({ todos: [{ content: "a", status: "doing" }] })', /todos\.0\.status.*in_progress/],
])("%s is invalid, and the error names the field", async (call, message) => {
  const [code, text] = await product().value(caught(call));
  expect([code, text]).toEqual(["invalid", expect.stringMatching(message)]);
});

test("a null option counts as left out", async () => {
  expect(await product({ a: "x" }).value('return await tools.read_file({ path: "a", limit: null })')).toBe("x");
});

test("a call is judged when its turn comes: after the gate has opened, and after a link has appeared", async () => {
  const p = product();
  const statuses = await p.value(
    `const calls = [
      tools.create_goal({ objective: "g", todos: ["a"] }),
      tools.run_shell({ command: "ln -s ../out" + "$(echo side) door" }),
      tools.write_file({ path: "door/x", content: "x" }),
    ];
    return (await Promise.allSettled(calls)).map((c) => c.reason?.rule ?? c.status);`,
    ["--preset", "discipline", "-y"],
  );
  expect([statuses, p.exists("../outside/x")]).toEqual([["fulfilled", "fulfilled", "workspace-only"], false]);
});

test("arguments that change after the call are not the ones that run", async () => {
  const p = product();
  await p.value(
    'const a = { path: "a", content: "x" }; const call = tools.write_file(a); a.path = ".env"; await call;',
  );
  expect([p.exists("a"), p.exists(".env")]).toEqual([true, false]);
});

test("a read sees the changes issued before it, and none after", async () => {
  const put = (content) => `tools.write_file({ path: "a", content: "${content}" })`;
  const get = 'tools.read_file({ path: "a" })';
  const seen = await product({ a: "0" }).value(
    `return await Promise.all([${get}, ${put(1)}, ${get}, ${put(2)}, ${get}])`,
  );
  expect(seen.filter((value) => typeof value === "string")).toEqual(["0", "1", "2"]);
});

test("with nobody to ask, a question is a refusal that names what would permit it", async () => {
  const p = product();
  const { code, result } = await p.run('await tools.write_file({ path: "a", content: "x" })', ["-A", "ask"]);
  expect([code, result.error.kind, p.exists("a")]).toEqual([1, "denied", false]);
  expect(result.error.message).toMatch(/nobody is here.*-y/);
});

test("ask_user with nobody there tells the model to decide", async () => {
  expect(await product().value(caught('tools.ask_user({ question: "Which?" })'))).toEqual([
    "failed",
    expect.stringContaining("Decide for yourself"),
  ]);
});

test("every call is in the log, with its verdict, and the log is hidden from git", async () => {
  const p = product();
  const code = `${OPEN}await tools.read_file({ path: ".env" }).catch(() => {});
    await tools.write_file({ path: "big", content: "x".repeat(1e5) });`;
  const { all } = await p.run(code);
  const log = p.read(`.agent/sessions/${all("session")[0].id}.jsonl`);
  const entries = jsonLines(log);
  expect(entries[0]).toMatchObject({ type: "session", version: 2 });
  expect(
    entries.filter(({ type }) => type === "call").map(({ tool, decision, rule }) => [tool, decision, rule]),
  ).toEqual([
    ["create_goal", "allow", "mode"],
    ["read_file", "deny", "secrets"],
    ["write_file", "allow", "mode"],
  ]);
  expect(log.length).toBeLessThan(20_000);
  const status = Bun.spawnSync(["sh", "-c", "git init -q && git status --porcelain"], { cwd: p.root, env: p.env });
  expect(status.stdout.toString()).toBe("?? big\n");
});

test("a command's exit code is in its call, and the text view shows one that is not 0", async () => {
  const code = 'await tools.run_shell({ command: "exit 3" })';
  expect((await product().run(code, ["-y"])).calls[0].exitCode).toBe(3);
  expect((await product().cli(["run", "-", "-y"], { stdin: code })).stderr).toContain("exit 3  run_shell");
});
