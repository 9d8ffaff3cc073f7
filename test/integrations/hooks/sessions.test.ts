import { expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { literalWords, shellLine } from "#guards/shell/quoting.ts";
import { hooked } from "./hooked.ts";

const flags = ["--preset", "discipline"];
const WRITE = ["Write", { file_path: "a" }];
const bash = (command) => ["Bash", { command }];
const COMMIT_RULE = { id: "tested", decision: "deny", commands: ["git commit"], unless: { passed: ["npm test"] } };

test("the gate follows Claude Code's tasks, and lets its questions and subagents through", async () => {
  const host = hooked("claude-code", { flags });
  expect(await host.decision("AskUserQuestion", {})).toBe(null);
  expect(await host.decision(...WRITE, { agent_id: "a" })).toBe(null);
  await host.before("TaskCreate", { subject: "a" });
  expect(await host.decision(...WRITE)).toBe("deny");
  await host.before("TaskUpdate", { taskId: "1", status: "in_progress" });
  expect(await host.decision(...WRITE)).toBe(null);
  await host.before("TaskUpdate", { taskId: "1", status: "completed" });
  expect(await host.decision(...WRITE)).toBe("deny");
});

test.each([
  ["codex", "Bash", "update_plan", { plan: [{ step: "a", status: "in_progress" }] }],
  ["gemini", "run_shell_command", "write_todos", { todos: [{ description: "a", status: "in_progress" }] }],
])(
  "the gate of %s opens for its own todo tool, and names that only once it is seen to be on offer",
  async (name, shell, tool, input) => {
    const host = hooked(name, { flags });
    const refusal = JSON.stringify(await host.before(shell, { command: "make" }));
    expect(refusal).toContain("guard todo");
    expect(refusal).not.toMatch(new RegExp(`run_code|${tool}`));
    await host.before(tool, input);
    expect(await host.decision(shell, { command: "make" })).toBe(null);
    await host.before(tool, JSON.parse(JSON.stringify(input).replace("in_progress", "completed")));
    expect(JSON.stringify(await host.before(shell, { command: "make" }))).toContain(tool);
  },
);

test("guard todo opens the gate only as a command of its own", async () => {
  const host = hooked("codex", { flags });
  const tails = ["a; make", "a && make", "a\nmake", '"$(make)"', "`make`", "a > b", "a | sh"];
  const lines = [
    ...tails.map((tail) => `cst-ptc guard todo ${tail}`),
    "./cst-ptc guard todo a",
    "PATH=. cst-ptc guard todo a",
  ];
  expect(await Promise.all(lines.map((line) => host.decision(...bash(line))))).toEqual(lines.map(() => "deny"));
  expect(await host.decision(...bash(`cst-ptc guard todo "Mend it; then test" 'Say $so'`))).toBe(null);
  expect(await host.decision(...bash("make"))).toBe(null);
  expect((await host.cli(["guard", "todo", "a"])).code).toBe(0);
  expect((await host.cli(["guard", "goal"])).code).toBe(2);
});

test("quoted words are read back as they were", () => {
  const words = fc.array(fc.string({ unit: "binary-ascii" }));
  fc.assert(
    fc.property(words, (given) => Bun.deepEquals(literalWords(shellLine(given)), given)),
    { seed: 1 },
  );
});

test("parallel hooks lose nothing, an id stays in its folder, and old sessions go", async () => {
  const host = hooked("claude-code", { flags });
  const folder = join(host.data, "hooks", "sessions");
  const update = (taskId, status, session_id) => host.before("TaskUpdate", { taskId, status }, { session_id });
  await update("1", "pending", "old");
  utimesSync(join(folder, readdirSync(folder)[0]), 0, 0);
  const id = "../../../escape";
  await Promise.all([..."123456"].map((task) => update(task, task === "3" ? "in_progress" : "pending", id)));
  expect(await host.decision(...WRITE, { session_id: id })).toBe(null);
  expect(readdirSync(folder)).toEqual([expect.stringMatching(/^[\da-f]+\.jsonl$/)]);
});

test.each([
  ["claude-code", "Bash", { tool_response: { stdout: "" } }, { hook_event_name: "PostToolUseFailure" }],
  ["cursor", "Shell", { tool_output: '{"exitCode":0}' }, { tool_output: '{"exitCode":1}' }],
  ["codex", "Bash", { tool_use_id: "good" }, { tool_use_id: "bad", tool_response: '{"exit_code":0}' }],
  [
    "gemini",
    "run_shell_command",
    { tool_response: { llmContent: "Output: ok" } },
    { tool_response: { llmContent: "Output: no\nExit Code: 1" } },
  ],
])("in %s, a pass lifts a rule until a file changes", async (name, shell, passing, failing) => {
  const line = (id, exit_code) => JSON.stringify({ payload: { item: { type: "CommandExecution", id, exit_code } } });
  const host = hooked(name, { files: { "../tmp/transcript": `${line("good", 0)}\n${line("bad", 1)}\n` } });
  host.policy([COMMIT_RULE]);
  const ran = (how) =>
    host.after(shell, { command: "npm test" }, { ...how, transcript_path: join(host.tmp, "transcript") });
  const commit = () => host.decision(shell, { command: "git commit -m a" });
  await ran(failing);
  expect(await commit()).toBe("deny");
  await ran(passing);
  expect(await commit()).toBe(null);
  host.write({ changed: "x" });
  expect(await commit()).toBe("deny");
});

test("a read wakes an after.read rule", async () => {
  const host = hooked("claude-code", { files: { "private/a": "x" } });
  host.policy([{ id: "leak", decision: "deny", hosts: ["*"], after: { read: ["private/**"] } }]);
  const fetch = () => host.decision("WebFetch", { url: "https://site.example" });
  expect(await fetch()).toBe(null);
  await host.after("Read", { file_path: "private/a" });
  expect(await fetch()).toBe("deny");
});

test("a tool's call wakes an after.tool rule, under the name that the policy gives the tool", async () => {
  const host = hooked("claude-code");
  host.policy([{ id: "tainted", decision: "deny", commands: ["make"], after: { tool: "web_fetch" } }]);
  expect(await host.decision(...bash("make"))).toBe(null);
  await host.before("WebFetch", { url: "https://site.example" });
  await host.after("WebFetch", { url: "https://site.example" });
  expect(await host.decision(...bash("make"))).toBe("deny");
});

test("a failing check sends the model back three times, and a passing one completes the goal", async () => {
  const host = hooked("claude-code", { flags });
  expect(await host.stop()).toBe(null);
  await host.before(...bash('cst-ptc guard goal Finish --check "cat done"'));
  await host.before(...bash("cst-ptc guard todo Work"));
  for (const stop_hook_active of [false, true, true])
    expect(await host.stop({ stop_hook_active })).toEqual({
      decision: "block",
      reason: expect.stringContaining("No such file"),
    });
  expect(await host.stop({ stop_hook_active: true })).toEqual({ systemMessage: expect.stringContaining("not proven") });
  expect((await host.stop()).decision).toBe("block");
  host.write({ done: "" });
  expect(await host.stop()).toBe(null);
  expect(JSON.stringify(await host.before(...WRITE))).toContain("the goal is complete");
});

test("a check that the policy denies is not run", async () => {
  const host = hooked("codex");
  host.policy([{ id: "no", decision: "deny", commands: ["touch"] }]);
  await host.before(...bash('cst-ptc guard goal Finish --check "touch a"'));
  expect(await host.stop()).toEqual({ systemMessage: expect.stringContaining("could not run") });
  expect(host.exists("a")).toBe(false);
});

test.each([
  ["claude-code", "TaskStop"],
  ["claude-code", "StructuredOutput"],
  ["gemini", "update_topic"],
  ["gemini", "complete_task"],
])("a closed gate does not hold %s's %s, which does no work", async (name, tool) => {
  expect(await hooked(name, { flags: ["--preset", "discipline"] }).decision(tool, {})).toBe(null);
});

test("guard todo opens the gate when its error output is joined to its output", async () => {
  const host = hooked("claude-code", { flags: ["--preset", "discipline"] });
  expect(await host.decision("Bash", { command: 'cst-ptc guard todo "Mend it" 2>&1' })).toBe(null);
  expect(await host.decision("Write", { file_path: "a" })).toBe(null);
});

test("a session that the released version recorded keeps its todos and its goal", async () => {
  const state = `
{"version":1,"type":"todos","todos":[{"id":"own-0","content":"Work","status":"in_progress"}]}
{"version":1,"type":"goal","goal":{"objective":"Finish","check":"cat done","phase":"active"}}`;
  const files = { "../data/hooks/sessions/e8027742e1a68ac1e864d68cefabe51b.jsonl": state };
  const host = hooked("claude-code", { flags, files });
  expect(await host.decision(...WRITE)).toBe(null);
  expect((await host.stop()).reason).toContain("`cat done` failed");
});
