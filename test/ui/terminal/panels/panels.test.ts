import { expect, test } from "bun:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import { plain } from "#test/support/transcript.ts";
import { createLook } from "#ui/terminal/look.ts";
import { PlanLine, TodoPanel } from "#ui/terminal/panels/plan.ts";
import { Sidebar } from "#ui/terminal/panels/sidebar.ts";
import { StatusLine } from "#ui/terminal/panels/status-line.ts";
import { WaitingLine } from "#ui/terminal/panels/waiting-line.ts";

const STATUS = {
  waiting: [],
  model: "deepseek-chat",
  presets: ["standard"],
  planning: false,
  approval: "auto",
  sandbox: "bwrap",
  context: { used: 32_000, window: 128_000 },
  usage: { input: 120_000, cachedInput: 90_000, output: 3400 },
  goal: { objective: "Fix the parser", phase: "active", check: "npm test", checkBy: "user", proven: false },
  todos: [
    { content: "Read it", status: "completed" },
    { content: "Mend it", status: "in_progress" },
  ],
};

const lines = (Panel, width, more = {}, env = {}) =>
  new Panel(createLook(env), () => ({ ...STATUS, ...more })).render(width);
const shown = (...args) => plain(lines(...args));

test("the sidebar has the goal, its check and the todos", () => {
  expect(shown(Sidebar, 36, { busy: true })).toMatch(
    /active\n.*Fix the parser[\s\S]*yours\n.*npm test[\s\S]*1\/2\n.*✓ Read it\n.*● Mend it/,
  );
});

test("a goal that is complete without proof is only claimed", () => {
  expect(shown(Sidebar, 36, { goal: { ...STATUS.goal, phase: "complete" } })).toContain("claimed");
});

test("the plan line keeps the check in sight beside a long goal, and is absent without a plan", () => {
  const goal = { ...STATUS.goal, objective: "long ".repeat(40) };
  expect(shown(PlanLine, 60, { goal, busy: true })).toMatch(/long.*… · check npm test · active\n Todos 1\/2 ● Mend it/);
  expect(lines(PlanLine, 60, { goal: null, todos: [] })).toEqual([]);
});

test("queued messages are listed, and the rest counted", () => {
  expect(lines(WaitingLine, 60)).toEqual([]);
  expect(shown(WaitingLine, 60, { waiting: ["a", "b", "c", "d", "e"] })).toMatch(/› a\n.*› b\n.*› c {2}and 2 more/);
});

test("the status line sheds the least important parts first", () => {
  expect(shown(StatusLine, 160)).toMatch(/standard · auto · bwrap \(can read.* ctx 25% · ↑120k ↓3\.4k · cache 75%/);
  expect(shown(StatusLine, 60)).toMatch(/^ Build · deepseek-chat · standard · auto · bwrap +ctx 25%$/);
  expect(shown(StatusLine, 60, { model: "x".repeat(80), sandbox: "none" })).toContain("auto · no sandbox");
});

test("cache hits that the provider did not report are unknown, not zero", () => {
  const usage = { input: 10, cachedInput: 0, output: 1, cacheUnknown: true };
  expect(shown(StatusLine, 160, { usage })).toContain("cache unknown");
});

test("the cost outlasts the tokens in a narrow status line, and one that is not known says so", () => {
  const usage = { input: 10, cachedInput: 0, output: 1, cost: 1.5, costPartial: true };
  expect(shown(StatusLine, 60, { usage })).toEndWith("ctx 25% · $1.50+");
  expect(shown(StatusLine, 160)).toEndWith("cost unknown");
});

test("no panel is too wide, or passes an escape sequence on", () => {
  const words = "汉字\x1b]2;x\x07\n".repeat(9);
  const goal = { ...STATUS.goal, objective: words, check: words, reason: words };
  const status = { goal, model: words, waiting: [words], todos: [{ content: words, status: "pending" }] };
  for (const Panel of [Sidebar, PlanLine, TodoPanel, WaitingLine, StatusLine]) {
    for (const width of [1, 9, 36, 61]) {
      const drawn = lines(Panel, width, status, { LANG: "zh_CN.UTF-8" });
      expect(Math.max(...drawn.map(visibleWidth))).toBeLessThanOrEqual(width);
      expect(drawn.join()).not.toContain("\x1b]");
    }
  }
});

test("between turns a goal with no check is not shown as active", () => {
  const goal = { objective: "Commit it", phase: "active", proven: false };
  const todos = [{ content: "Commit", status: "in_progress" }];
  expect(shown(PlanLine, 60, { goal, todos, busy: true })).toContain("active");
  expect(lines(PlanLine, 60, { goal, todos, busy: false })).toEqual([]);
  expect(lines(PlanLine, 60, { goal, todos: [], busy: true })).toEqual([]);
  expect(shown(Sidebar, 36, { goal, todos, busy: false })).toContain("Goal · no check");
});

test("between turns no todo is in progress, and a list that was never ticked has no count", () => {
  expect(shown(PlanLine, 60, { busy: false, todos: [{ content: "Mend it", status: "in_progress" }] })).toEndWith(
    " Todos ○ Mend it",
  );
});
