import { expect, test } from "bun:test";
import { gateOf, gatePrompt } from "#guards/discipline.ts";
import { presetScopes } from "#guards/policy/scopes.ts";
import { command, guarded, read, write } from "../support/chain.ts";

const active = { phase: "active" };
const todos = (...statuses) => statuses.map((status) => ({ content: "a", status }));
const closed = { goal: null, todos: [] };
const gated = (discipline?) => guarded({ presets: ["discipline"], policy: { discipline } });

test.each([
  ["nothing seeded", closed, /no goal \(call create_goal.*; no todo list \(call todo_write/],
  ["no todos", { goal: active, todos: [] }, /^Discipline gate: no todo list/],
  ["pending todos", { goal: active, todos: todos("completed", "pending") }, /no todo is in_progress/],
  ["completed todos", { goal: active, todos: todos("completed") }, /every todo is completed/],
  ["a paused goal", { goal: { phase: "paused" }, todos: todos("in_progress") }, /goal is "paused".*resume/],
  ["a blocked goal", { goal: { phase: "blocked" }, todos: todos("in_progress") }, /goal is "blocked".*resume/],
  ["a complete goal", { goal: { phase: "complete" }, todos: todos("in_progress") }, /goal is "complete".*create_goal/],
])("with %s the gate refuses, says what to do, and names the call to repeat", (_, state, advice) => {
  const { decision, reason } = gated().judge(write("a"), { tool: "write_file", state, mode: "yolo" });
  expect(decision).toBe("deny");
  expect(reason).toMatch(advice);
  expect(reason).toEndWith('then call "write_file".');
});

test.each([
  ["a goal and a todo in progress", { goal: active, todos: todos("completed", "in_progress") }],
  ["a subagent", { ...closed, agent: "sub" }],
  ["a host with neither service", {}],
  ["a host with todos only", { todos: todos("in_progress") }],
  ["a host with goals only", { goal: active }],
])("the gate is open for %s", (_, state) => {
  expect(gated().judge(write("a"), { state }).decision).toBe("allow");
});

test("the tools that open the gate pass it", () => {
  const g = gated();
  for (const tool of ["run_code", "create_goal", "get_goal", "update_goal", "todo_write", "ask_user", "skill"]) {
    expect(g.judge([], { tool, state: closed }).decision).toBe("allow");
  }
});

test("standard gates changes, discipline gates reads too, and together the wider gate holds", () => {
  const decisions = (...presets) =>
    [read("a"), write("a"), command("make")].map(
      (effect) => guarded({ presets }).judge(effect, { state: closed }).decision,
    );
  expect(decisions("standard")).toEqual(["allow", "deny", "deny"]);
  expect(decisions("standard", "discipline")).toEqual(["deny", "deny", "deny"]);
});

test.each([
  [{ requireGoal: false }, { goal: null, todos: todos("in_progress") }],
  [{ requireTodo: false }, { goal: active, todos: [] }],
  [{ requireActiveTodo: false }, { goal: active, todos: todos("pending") }],
  [{ bootstrapTools: ["some_tool"] }, closed],
])("the setting %j opens what it names", (settings, state) => {
  expect([gated(), gated(settings)].map((g) => g.judge(write("a"), { state }).decision)).toEqual(["deny", "allow"]);
});

test("run_code passes even when bootstrapTools leaves it out", () => {
  expect(gated({ bootstrapTools: [] }).judge([], { tool: "run_code", state: closed }).decision).toBe("allow");
});

test("a policy that requires a goal has a gate without a preset, and one that only relaxes has none", () => {
  const decision = (discipline) => guarded({ policy: { discipline } }).judge(write("a"), { state: closed }).decision;
  expect([decision({ requireGoal: true }), decision({ requireTodo: false })]).toEqual(["deny", "allow"]);
});

test("the prompt gives the line that opens the gate, unless sectionText replaces it", () => {
  const prompt = (discipline) =>
    gatePrompt(gateOf([{ origin: "", policy: { discipline } }, ...presetScopes(["standard"])]));
  expect(prompt({})).toContain("await tools.create_goal({ objective:");
  expect(prompt({ sectionText: "Plan first." })).toBe("Plan first.");
});
