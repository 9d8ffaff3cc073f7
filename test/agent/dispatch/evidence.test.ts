import { expect, test } from "bun:test";
import { product } from "#test/support/product.ts";

const TRIED =
  'const tried = (call) => call.then(() => "ran", (e) => e.code); const sh = (command) => tools.run_shell({ command });';

test.each([
  ["sh check.sh", "ran"],
  ["cd . && sh check.sh 2>&1", "ran"],
  ["sh check.sh", "ran", "echo x > build/out; git add -A"],
  ["sh check.sh | tail", "denied"],
  ["sh check.sh || true", "denied"],
  ["sh check.sh --only a", "denied"],
  ["cd build && sh check.sh", "denied"],
  ["sh check.sh && touch a", "denied"],
  ["sh check.sh", "denied", "sh edit.sh"],
])("after `%s` a commit is %s", async (...[line, expected, later = "true"]) => {
  const p = product({ "check.sh": "", "build/check.sh": "", "edit.sh": "echo >> a", ".gitignore": "build\n" });
  p.policy([{ id: "green", decision: "deny", commands: ["git commit"], unless: { passed: "sh check.sh" } }]);
  const code = `${TRIED} await sh("git init -q"); await sh("${line}"); await sh("${later}"); return await tried(sh("git commit --dry-run"))`;
  expect(await p.value(code, ["-y"])).toBe(expected);
});

test.each([
  ['tools.read_file({ path: "internal/a" })', "denied"],
  ['tools.grep({ pattern: "plan" })', "denied"],
  ['sh("cat internal/a; false")', "denied"],
  ['sh("grep -r plan .")', "denied"],
  ['tools.grep({ pattern: "absent" })', "ran"],
  ['tools.list_dir({ path: "internal" })', "ran"],
])("after %s, a rule that waits for such a read leaves a write %s", async (call, expected) => {
  const p = product({ "internal/a": "the plan" });
  p.policy([{ id: "no-leak", decision: "deny", tools: ["write_file"], after: { read: "internal/**" } }]);
  expect(
    await p.value(`${TRIED} await ${call}; return await tried(tools.write_file({ path: "b", content: "" }))`, ["-y"]),
  ).toBe(expected);
});

test("a rule that waits for a tool sleeps until its call, and stays awake in the resumed session", async () => {
  const p = product();
  p.policy([{ id: "tainted", decision: "deny", tools: ["write_file"], after: { tool: "list_*" } }]);
  const write = 'await tried(tools.write_file({ path: "b", content: "" }))';
  expect(
    await p.value(`${TRIED} return [${write}, await tools.list_dir({}) && ${write}]`, ["-y", "--preset", "basic"]),
  ).toEqual(["ran", "denied"]);
  const { results } = await p.agent([{ code: `${TRIED} return ${write}` }], ["-y", "--preset", "basic"]);
  expect(results.at(-1).value).toBe("ran");
  await p.agent([{ code: "await tools.list_dir({})" }], ["-y", "--preset", "basic"]);
  expect(
    (await p.agent([{ code: `${TRIED} return ${write}` }], ["-y", "--preset", "basic", "-c"])).results.at(-1).value,
  ).toBe("denied");
});
