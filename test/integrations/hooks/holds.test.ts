import { expect, test } from "bun:test";
import { localPath } from "#integrations/hooks/hosts/cursor.ts";
import { hooked } from "./hooked.ts";

const PAYROLL = { id: "payroll", decision: "deny", paths: ["private/**"] };

/** Each case is a decision and then the call. */
async function expectDecisions(host, cases) {
  expect(await Promise.all(cases.map(async ([, ...call]) => [await host.decision(...call), ...call]))).toEqual(cases);
}

test("a path is judged as Gemini CLI will read it", async () => {
  const host = hooked("gemini", { files: { "private/pay.csv": "x", "src/a b.ts": "x" } });
  host.policy([PAYROLL]);
  await expectDecisions(host, [
    ["deny", "write_file", { file_path: "@.gemini/settings.json" }],
    ["deny", "write_file", { file_path: "%2egemini/settings.json" }],
    ["deny", "read_file", { file_path: "@/priv\0ate/pay.csv" }],
    ["deny", "replace", { file_path: "src/%252e%252e/private/pay.csv", old_string: "x" }],
    ["deny", "replace", { file_path: "pay.csv", old_string: "x" }],
    ["deny", "grep_search", { pattern: "x", dir_path: "priv%61te" }],
    [null, "read_file", { file_path: "@src/a%20b.ts" }],
    [null, "write_file", { file_path: "100%.txt" }],
  ]);
});

test("Cursor's drive paths are read as such only on Windows", () => {
  expect(["/c:/work", "/C%3A/work", "/cats"].map((path) => localPath(path, "win32"))).toEqual([
    "c:/work",
    "C:/work",
    "/cats",
  ]);
  expect(localPath("/c:/work", "linux")).toBe("/c:/work");
});

test("Claude Code's Grep counts dot-files, and a skill's inline command is judged", async () => {
  const host = hooked("claude-code", { files: { ".env": "TOKEN=x" } });
  expect(await host.decision("Grep", { pattern: "TOKEN" })).toBe("ask");
  const out = await host.before("Bash", { command: "sudo ls" }, { hook_event_name: "PreSkillShellCommand" });
  expect(out.hookSpecificOutput).toMatchObject({ hookEventName: "PreSkillShellCommand", permissionDecision: "deny" });
});

test("Codex may not open a shell or an interpreter, since what it types there is not seen", async () => {
  const host = hooked("codex");
  const held = ["bash -i", "env python3", "python3 -i a.py", "psql shop", "docker exec -it web sh"];
  held.push("cat | python3", "cat - | tee log | node", "(grep -v x) | psql shop");
  const free = ["python3 a.py -i", "node --version", "echo 1 | python3", "psql -c 'select 1'"];
  free.push("cat a.py | python3", "ls | grep py | python3", "cat < a.py | python3", "cat | python3 < a.py");
  const cases = (decision, lines) => lines.map((command) => [decision, "Bash", { command }]);
  await expectDecisions(host, [...cases("deny", held), ...cases(null, free)]);
});

test("a host uses its own plans, memory, skills and saved outputs, and nothing else of its folder", async () => {
  const host = hooked("claude-code");
  const at = (name) => ({ file_path: `${host.home}/.claude/${name}` });
  await expectDecisions(host, [
    [null, "Write", at("projects/-ws/memory/MEMORY.md")],
    [null, "Read", at("projects/-ws/s/tool-results/a.txt")],
    [null, "Read", { file_path: `${host.tmp}/claude-0/-ws/s/tasks/a.output` }],
    [null, "Bash", { command: "cat ~/.claude/skills/pdf/SKILL.md" }],
    ["deny", "Write", at("skills/pdf/SKILL.md")],
    ["deny", "Read", at("skills/pdf/.env")],
    ["deny", "Read", at(".credentials.json")],
  ]);
});

test("a closed gate does not hold a plan", async () => {
  const host = hooked("claude-code", { flags: ["--preset", "discipline"] });
  expect(await host.decision("Write", { file_path: `${host.home}/.claude/plans/a.md` })).toBe(null);
});

test("a locked sandbox does not stop a host's commands, and still keeps nearer roots out", async () => {
  const host = hooked("claude-code", {
    files: { "more.yaml": "roots: [../outside]" },
    flags: ["--policy", "more.yaml"],
  });
  host.policy("lock: [sandbox]");
  await expectDecisions(host, [
    [null, "Bash", { command: "mkdir build" }],
    ["deny", "Write", { file_path: `${host.outside}/a` }],
  ]);
});
