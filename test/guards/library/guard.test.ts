import { expect, test } from "bun:test";
import fc from "fast-check";
import { createGuard } from "#guards/index.ts";
import { scratch } from "#test/support/scratch.ts";

const shell = (command) => ({ tool: "run_shell", args: { command } });
const write = (path) => ({ tool: "write_file", args: { path } });
const read = (path) => ({ tool: "read_file", args: { path } });
const PASSED = { ok: true, exitCode: 0 };
const GREEN = { id: "green", decision: "deny", commands: "git commit", unless: { passed: "make" } };
const NO_LEAK = { id: "no-leak", decision: "deny", tools: "web_search", after: { read: "internal/**" } };

function guarded(options = {}, files = {}) {
  const folders = scratch(files);
  const guard = createGuard({ workspace: folders.root, ...options });
  return { ...folders, guard, decide: (call) => guard.check(call).decision };
}

test.each([
  ["ask", "ask,ask,ask,ask,deny"],
  ["auto", "allow,ask,ask,ask,deny"],
  ["yolo", "allow,allow,allow,allow,deny"],
  ["host", "allow,allow,allow,ask,deny"],
])("the approval %s settles only what no rule refuses", (approval, expected) => {
  const { decide } = guarded({ approval });
  expect([write("a"), shell("make"), { tool: "constructor" }, shell("sudo ls"), read(".env")].map(decide).join()).toBe(
    expected,
  );
});

test("a policy that locks approval overrides yolo, and says so", () => {
  const { guard, decide } = guarded({ approval: "yolo", policy: { lock: "approval" } });
  expect(decide(shell("make"))).toBe("ask");
  expect(guard.notices).toEqual(["the policy option locks approval, so yolo is ignored."]);
});

test("a host's sandbox lets commands run, but is not counted on to hide secrets", () => {
  const { decide } = guarded({ sandboxed: true }, { ".env": "KEY=1" });
  expect([shell("make"), shell("grep -r KEY .")].map(decide)).toEqual(["allow", "ask"]);
});

test.each([
  [shell("npm test"), true],
  [shell("npm test src/a.ts"), true],
  [shell("npm test && make"), false],
  [shell("npm test > out.txt"), false],
  [shell("ls"), false],
  [write("docs/a.md"), true],
  [write("a.md"), false],
  [{ tool: "deploy" }, true],
  [{ tool: "get_goal" }, false],
])("%j is wholly covered by allow rules: %p", (call, explicit) => {
  const rules = [
    { id: "tests", decision: "allow", commands: "npm test" },
    { id: "docs", decision: "allow", paths: "docs/**" },
    { id: "deploy", decision: "allow", tools: "deploy" },
    { id: "noted", decision: "warn", commands: "ls" },
  ];
  const { guard } = guarded({ approval: "host", policy: { rules } });
  expect(guard.check(call)).toMatchObject({ decision: "allow", explicit });
});

const fail = () => {
  throw new Error("bug");
};

test.each([
  ["a mapper that throws", { tools: { save: fail } }],
  ["a mapper that returns nothing", { tools: { save: () => undefined } }],
  ["a misspelt effect", { tools: { save: () => [{ kind: "wirte", path: "a" }] } }],
  ["an effect with no path", { tools: { save: ({ file }) => [{ kind: "write", path: file }] } }],
  ["a guard that throws", { guards: [fail] }],
  ["an async guard", { guards: [async () => fail()] }],
  ["a misspelt verdict", { guards: [() => ({ decision: "block" })] }],
  ["a state that throws", { state: fail }],
  ["an async state", { state: async () => ({ goal: null }) }],
  ["an audit that throws", { audit: fail }],
])("%s denies the call", (_, options) => {
  expect(guarded({ approval: "yolo", ...options }).decide({ tool: "save" })).toBe("deny");
});

test("check and record never throw, whatever they are given", () => {
  const { guard } = guarded();
  const calls = fc.record({ tool: fc.constantFrom("run_shell", "apply_patch", "mcp__a__b"), args: fc.anything() });
  const property = fc.property(fc.oneof(fc.anything(), calls), fc.anything(), (call, outcome) => {
    guard.record(call, outcome);
    expect(["ask", "deny"]).toContain(guard.check(call).decision);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  [{ presets: "basic" }, 'There is no option "presets". Did you mean "preset"?'],
  [{ preset: "disciplin" }, 'Did you mean "discipline"?'],
  [{ approval: "never" }, 'Give "ask", "auto", "yolo" or "host".'],
  [{ guards: fail }, "Give a list of functions."],
  [{ workspace: "/no/such/folder" }, "Give an existing one."],
  [{ policy: "none.yaml" }, "none.yaml does not exist"],
  [{ policy: { rule: [] } }, 'In the policy option: unknown key "rule". Did you mean "rules"?'],
  [{ policy: { rules: [{ ...GREEN, unless: fail }] } }, "unless is a function"],
  [{ policy: { rules: [{ ...GREEN, examples: { match: "ls" } }] } }, "does not match its example"],
])("the options %j are refused with a cure", (options, message) => {
  expect(() => guarded(options)).toThrow(message);
});

test("a policy's path, and an object's extends, start from the workspace", () => {
  const files = { "team.yaml": "rules:\r\n  - { id: team, decision: deny, commands: ls }\r\n" };
  for (const policy of ["team.yaml", { extends: "./team.yaml" }]) {
    const { guard, path } = guarded({ policy }, files);
    expect(guard.check(shell("ls"))).toMatchObject({ rule: "team", origin: `${path("team.yaml")}:2` });
  }
});

test("the audit hears of each verdict, with its warnings", () => {
  const trail = [];
  const rules = [{ id: "noted", decision: "warn", commands: "cat" }];
  const { guard } = guarded({ policy: { rules }, audit: (entry) => trail.push(entry) });
  guard.child({}).check(shell("cat .env"));
  expect(trail).toMatchObject([{ ...shell("cat .env"), decision: "deny", warnings: [{ rule: "noted" }] }]);
});

test("a pass holds until a file that is not ignored changes, or the command fails", () => {
  const { guard, decide, write } = guarded({ approval: "host", policy: { rules: [GREEN] } }, { ".gitignore": "out/" });
  const after = (step) => {
    step();
    return decide(shell("git commit"));
  };
  expect(after(() => guard.record(shell("make || true"), PASSED))).toBe("deny");
  expect(after(() => guard.record(shell("make"), { ok: true }))).toBe("deny");
  expect(after(() => guard.record(shell("make"), PASSED))).toBe("allow");
  expect(after(() => write({ "out/a.o": "" }))).toBe("allow");
  expect(after(() => write({ "src/a.c": "" }))).toBe("deny");
  expect(after(() => guard.record(shell("make"), PASSED))).toBe("allow");
  expect(after(() => guard.record(shell("make"), { ok: true, exitCode: 2 }))).toBe("deny");
});

test.each([[read("internal/a")], [shell("grep -r x .")], [{ tool: "grep", args: { pattern: "x" } }]])(
  "%j wakes a rule that waits for a read, even in a child made later",
  (call) => {
    const { guard } = guarded({ approval: "host" }, { "internal/a": "x" });
    const search = () => guard.child({ policy: { rules: [NO_LEAK] } }).check({ tool: "web_search" }).decision;
    expect(search()).toBe("allow");
    guard.record(call, { ok: false });
    expect(search()).toBe("deny");
  },
);

test("a test file that the agent made stays its own to change", () => {
  const { guard, decide, write: save } = guarded({ preset: "verified" }, { "old.test.js": "" });
  expect(decide(write("new.test.js"))).toBe("allow");
  save({ "new.test.js": "" });
  guard.record(write("new.test.js"), { ok: true });
  expect([write("new.test.js"), write("old.test.js")].map(decide)).toEqual(["allow", "deny"]);
});

test("a child cannot loosen its parent, and leaves it as it was", () => {
  const { guard, decide, outside } = guarded({ guards: [({ tool }) => tool === "skill" && { decision: "deny" }] });
  const rules = [
    { id: "all", decision: "allow", paths: ".env", commands: "make" },
    { id: "no-ls", decision: "deny", commands: "ls" },
  ];
  const child = guard.child({ policy: { roots: outside, rules } });
  const calls = [read(".env"), shell("make"), write(`${outside}/a`), { tool: "skill" }, shell("ls")];
  expect(calls.map((call) => child.check(call).decision).join()).toBe("deny,ask,deny,deny,deny");
  expect(decide(shell("ls"))).toBe("allow");
  expect(() => guard.child({ approval: "yolo" })).toThrow('There is no option "approval"');
});

test("the gate speaks of run_code only to a host that has it", () => {
  const said = (directCalls) => {
    const { guard } = guarded({ preset: "discipline", policy: { prompt: "Be brief." }, directCalls });
    return [guard.prompt, guard.check({ ...read("a"), state: { goal: null } }).reason];
  };
  expect(said(false)).toEqual([expect.stringContaining("tools.create_goal"), expect.stringContaining("run_code")]);
  expect(said(true).join()).not.toMatch(/run_code|tools\./);
  expect(said(true)[0]).toMatch(/create_goal.*Be brief\./s);
});
