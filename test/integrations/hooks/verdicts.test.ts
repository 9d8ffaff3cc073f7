import { expect, test } from "bun:test";
import { hooked } from "./hooked.ts";

const RULES = [
  { id: "payroll", decision: "deny", paths: ["private/**"], reason: "Payroll is off limits." },
  { id: "push", decision: "ask", commands: ["git push"] },
  { id: "tests", decision: "allow", commands: ["npm test"] },
  { id: "site", decision: "deny", hosts: ["blocked.example"] },
  { id: "keep", decision: "deny", tools: ["mcp__*__delete"] },
];
const files = { "private/pay.csv": "x", "src/a.ts": "x" };
const file_path = "private/pay.csv";
const patch = "*** Begin Patch\n*** Update File: src/a.ts\n*** Move to: private/a\n@@\n-x\n+y\n*** End Patch\n";

const CASES = {
  "claude-code": [
    ["deny", "Edit", { file_path }],
    ["deny", "NotebookEdit", { notebook_path: "private/a.ipynb" }],
    ["deny", "Glob", { pattern: "private/*.csv" }],
    ["deny", "WebFetch", { url: "https://blocked.example/a", prompt: "Read" }],
    ["deny", "mcp__files__read_file", { path: file_path }],
    ["ask", "Grep", { pattern: "x" }],
    [null, "Grep", { pattern: "x", path: "src" }],
    [null, "Grep", { pattern: "x", glob: "*.ts" }],
    ["ask", "Grep", { pattern: "x", glob: "**/*.csv" }],
    [null, "Glob", { pattern: "**/*.ts" }],
    ["ask", "Write", { file_path: ".claude/settings.json" }],
    ["allow", "Bash", { command: "npm test" }],
    [null, "Bash", { command: "npm test && make" }],
    [null, "Bash", { command: "npm test > out.txt" }],
    [null, "Bash", { command: "npm test", dangerouslyDisableSandbox: true }],
    [null, "Bash", { command: "ls" }],
    [null, "constructor", {}],
    ["deny", "PowerShell", { command: "cat private/pay.csv" }],
    [null, "PowerShell", { command: "npm test" }],
    ["deny", "LSP", { operation: "hover", filePath: file_path }],
    ["deny", "ReadMcpResourceTool", { server: "files", uri: "file:///elsewhere/.env" }],
    ["deny", "Glob", { pattern: "*", path: "~/notes" }],
    ["deny", "Glob", { pattern: "~/notes/*" }],
    [null, "Grep", { pattern: "x", glob: "*.{ts,tsx}" }],
    ["ask", "Grep", { pattern: "x", glob: "*.{ts,csv}" }],
  ],
  codex: [
    ["deny", "Bash", { command: `apply_patch <<'EOF'\n${patch}EOF` }],
    ["deny", "Bash", { command: `cd src && apply_patch <<'EOF'\n${patch.replace("private", "../private")}EOF` }],
    ["deny", "apply_patch", { command: patch }],
    ["deny", "shell", { command: ["bash", "-lc", "cat pay.csv"], workdir: "private" }],
    ["deny", "Bash", { command: "git push" }],
    [null, "Bash", { command: "npm test" }],
  ],
  gemini: [
    ["deny", "replace", { file_path }],
    ["deny", "read_many_files", { include: ["src/a.ts", "private/*.csv"] }],
    ["deny", "web_fetch", { prompt: "Sum up https://blocked.example." }],
    ["deny", "run_shell_command", { command: "git push" }],
    ["deny", "mcp_db_delete", {}, { mcp_context: { server_name: "db", tool_name: "delete" } }],
    ["deny", "web_fetch", { prompt: "Sum up `https://blocked.example` now" }],
    ["deny", "web_fetch", { prompt: "Sum up https://blocked.example!" }],
    ["allow", "run_shell_command", { command: "npm test" }],
    [null, "run_shell_command", { command: "npm test", additional_permissions: { network: true } }],
    [null, "read_file", { file_path: "src/a.ts" }],
  ],
  cursor: [
    ["deny", "Delete", { file_path }],
    ["deny", "ReadLints", { paths: [file_path] }],
    ["deny", "MCP:delete", {}],
    ["deny", "Shell", { command: "git push" }],
    ["ask", undefined, undefined, { hook_event_name: "beforeShellExecution", command: "git push" }],
    ["deny", undefined, undefined, { hook_event_name: "beforeReadFile", file_path }],
    [null, "Shell", { command: "make" }],
  ],
};

test.each(Object.keys(CASES))("one policy decides the tools of %s", async (name) => {
  const host = hooked(name, { files });
  host.policy(RULES);
  const decided = await Promise.all(CASES[name].map(async ([, ...call]) => [await host.decision(...call), ...call]));
  expect(decided).toEqual(CASES[name]);
});

test("a tools rule may use our name for a tool, or the host's", async () => {
  const host = hooked("claude-code");
  host.policy([{ id: "no", decision: "deny", tools: ["write_file", "WebSearch"] }]);
  expect(await host.decision("Write", { file_path: "a" })).toBe("deny");
  expect(await host.decision("WebSearch", { query: "a" })).toBe("deny");
});

test("a workspace's policy holds from a subfolder, and allows only once it is trusted", async () => {
  const policy = { ".git/HEAD": "", ".agent/policy.json": JSON.stringify({ rules: RULES }) };
  const host = hooked("claude-code", { files: { ...files, ...policy, "top.txt": "" } });
  const inSrc = { cwd: host.path("src") };
  expect(await host.decision("Bash", { command: "cat ../private/pay.csv" }, inSrc)).toBe("deny");
  expect(await host.decision("Read", { file_path: host.path("top.txt") }, inSrc)).toBe(null);
  expect(await host.decision("Bash", { command: "npm test" })).toBe(null);
  await host.cli(["trust", "-y"]);
  expect(await host.decision("Bash", { command: "npm test" })).toBe("allow");
});

test("a session keeps its workspace when a command runs elsewhere", async () => {
  const host = hooked("codex", { files: { ...files, ".agent/policy.json": JSON.stringify({ rules: RULES }) } });
  await host.send({ hook_event_name: "SessionStart" });
  const out = await host.before("Bash", { command: `cat ${host.path(file_path)}` }, { cwd: host.tmp });
  expect(out.hookSpecificOutput.permissionDecisionReason).toContain("Payroll");
});

test("every failure exits 2, with a reason", async () => {
  const host = hooked("codex");
  const call = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
  const faults = [
    { tool_name: 7 },
    { tool_input: {} },
    { session_id: null },
    { cwd: host.path("gone") },
    { hook_event_name: "BeforeTool" },
    { tool_name: "apply_patch" },
  ];
  const ended = await Promise.all(faults.map((fault) => host.raw({ ...call, ...fault })));
  host.write({ "../data/hooks": "a file in the folder's place" });
  ended.push(await host.raw(call), await host.cli(["guard", "hook", "nobody"]));
  for (const { code, stdout, stderr } of ended) expect([code, stdout, stderr !== ""]).toEqual([2, "", true]);
});

test("the log shows the latest decisions as plain text, and no file's contents", async () => {
  const host = hooked("claude-code");
  host.policy(RULES);
  await host.before("Write", { file_path: "a", content: "the contents" });
  await host.before("Bash", { command: "git push '\x1b[2J\nforged'" });
  const { stdout, stderr } = await host.cli(["guard", "log", "1"]);
  expect(stdout).toMatch(/^\S+ {2}ask +claude-code {2}Bash {2}git push '\^\[\[2J forged'\n.*\[push\]\n$/);
  expect(stderr).toContain("last 1 of 2");
  const { events, stdout: json } = await host.json(["guard", "log"]);
  expect(events.map(({ decision }) => decision)).toEqual(["pass", "ask"]);
  expect(json).not.toContain("the contents");
});

test("an edit to the policy holds at the next call", async () => {
  const host = hooked("claude-code");
  for (const decision of ["ask", "ask", "deny"]) {
    host.policy([{ id: "make", decision, commands: ["make"] }]);
    expect(await host.decision("Bash", { command: "make" })).toBe(decision);
  }
});
