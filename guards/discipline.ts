// The discipline gate (no call, or no change, without an active goal and a todo in progress), its wording, and the
// guard on a goal's check.
import { toolsIn } from "./builtin-tools.ts";
import type { GoalPhase, Guard, GuardState, Todo } from "./guard.ts";
import type { Discipline, Scope } from "./policy/policy.ts";
import type { Verdict } from "./verdict.ts";

/** The tools that open the gate, or that do no work. `run_code` always passes: refusing it would leave no way in. */
const BOOTSTRAP_TOOLS = [...toolsIn("before-gate"), "ask_user_question", "present"];

/** A command counts as a change unless the guards know that it only reads, which they cannot know of a project's own code. */
const HELD_CHANGES = "write, test, build, script or other command beyond plain reads (ls, git diff)";

export interface Gate extends Required<Omit<Discipline, "sectionText">>, Pick<Discipline, "sectionText"> {
  origin: string;
}

/** The gate that `scopes` ask for, if any. The widest gate wins; for each other setting, the farthest scope does. */
export function gateOf(scopes: readonly Scope[]): Gate | undefined {
  const setting = <Key extends keyof Discipline>(key: Key): Discipline[Key] =>
    scopes.map(({ policy }) => policy.discipline?.[key]).find((value) => value !== undefined);
  const owner =
    scopes.find(({ policy }) => policy.discipline?.gate === "all") ??
    scopes.find(({ policy }) => policy.discipline?.gate) ??
    scopes.find(({ policy }) => policy.discipline?.requireGoal || policy.discipline?.requireTodo);
  if (!owner) return undefined;
  return {
    origin: owner.origin,
    gate: owner.policy.discipline?.gate ?? "all",
    requireGoal: setting("requireGoal") ?? true,
    requireTodo: setting("requireTodo") ?? true,
    requireActiveTodo: setting("requireActiveTodo") ?? true,
    requireCheck: setting("requireCheck") ?? false,
    bootstrapTools: setting("bootstrapTools") ?? BOOTSTRAP_TOOLS,
    sectionText: setting("sectionText"),
  };
}

function openingCall({ requireCheck }: Gate): string {
  return `await tools.create_goal({ objective: "…", ${requireCheck ? 'check: "…", ' : ""}todos: ["…"] })`;
}

/** The gate's paragraph in the system prompt. It gives the line that opens it, so that no round trip is lost. */
export function gatePrompt(gate: Gate, commands = true): string {
  if (gate.sectionText !== undefined) return gate.sectionText;
  const needs = [gate.requireGoal && "an active goal", gate.requireTodo && "a todo in_progress"].filter(Boolean);
  if (needs.length === 0) return "";
  const held = gate.gate === "all" ? "call" : commands ? HELD_CHANGES : "write";
  const onChecks = commands ? " Give a check if a command can prove the goal." : "";
  return `Any ${held} needs ${needs.join(" and ")}. Before the first in each user turn, in the same program:
${openingCall(gate)}
One todo will do, and neither needs closing.${onChecks}`;
}

export function disciplineGuard(gate: Gate): Guard {
  const exempt = new Set(["run_code", ...gate.bootstrapTools]);
  return ({ tool, changes, state }) => {
    // A subagent cannot set a goal, so the gate would hold it for ever.
    if (exempt.has(tool) || state.agent === "sub" || (gate.gate === "changes" && !changes)) return undefined;
    const goal = gate.requireGoal ? goalGap(state.goal) : undefined;
    const todos = gate.requireTodo ? todoGap(state.todos, gate.requireActiveTodo) : undefined;
    if (!goal && !todos) return undefined;
    const seed = goal
      ? openingCall(gate)
      : 'await tools.todo_write({ todos: [{ content: "…", status: "in_progress" }] })';
    const gaps = [goal, todos].filter(Boolean).join("; ");
    return {
      decision: "deny",
      rule: "discipline",
      origin: gate.origin,
      reason: `Discipline gate: ${gaps}. Seed it inside run_code with ${seed}, then call "${tool}".`,
    };
  };
}

const HOW_TO_ACTIVATE: Record<Exclude<GoalPhase, "active">, string> = {
  paused: 'call update_goal with action "resume"',
  blocked: 'call update_goal with action "resume" once the obstacle is gone',
  complete: "call create_goal with the next objective",
};

/** A host with no goals (`undefined`) could never meet the requirement, so it is waived. The same goes for todos. */
function goalGap(goal: GuardState["goal"]): string | undefined {
  if (goal === undefined || goal?.phase === "active") return undefined;
  if (goal === null) return "no goal (call create_goal with the verifiable end condition)";
  return `goal is "${goal.phase}" (${HOW_TO_ACTIVATE[goal.phase]})`;
}

function todoGap(todos: readonly Todo[] | undefined, needsActive: boolean): string | undefined {
  if (todos === undefined) return undefined;
  if (todos.length === 0) return "no todo list (call todo_write with the complete task list)";
  if (!needsActive || todos.some(({ status }) => status === "in_progress")) return undefined;
  return todos.every(({ status }) => status === "completed")
    ? "every todo is completed (call todo_write with the remaining work in_progress)"
    : "no todo is in_progress (call todo_write to mark the one you are working on)";
}

/** Refuses to pause a goal whose check the user set and, where a scope requires a check, to create a goal without one. */
export function goalGuard(checkRequiredBy: Scope | undefined): Guard {
  return ({ tool, args, state: { goal } }) => {
    if (tool !== "update_goal" && tool !== "create_goal") return undefined;
    const given = new Map(Object.entries(args ?? {}));
    const unmet = goal?.phase === "complete" ? undefined : goal?.check;
    if (tool === "update_goal" && given.get("action") === "pause" && unmet && goal?.checkBy === "user") {
      const reason = `The user's check, \`${unmet}\`, cannot be paused. Make it pass, or use the action "blocked" and say why.`;
      return { decision: "deny", rule: "users-check", reason };
    }
    if (tool === "create_goal" && checkRequiredBy && !given.get("check") && !unmet) {
      const reason =
        "The goal needs a check. Call create_goal with check: a command that exits 0 only once the objective is met.";
      return { decision: "deny", rule: "check-required", origin: checkRequiredBy.origin, reason };
    }
    return undefined;
  };
}

/** The gate's text names `run_code`. With `directCalls`, it is worded for a model that calls tools one by one. */
export function promptOf(scopes: readonly Scope[], directCalls: boolean): string {
  const gate = gateOf(scopes);
  const opening = gate && (directCalls ? directPrompt(gate) : gatePrompt(gate));
  return [opening, ...scopes.map(({ policy }) => policy.prompt)].filter(Boolean).join("\n\n");
}

export function directReason({ rule, reason }: Verdict): string {
  return rule === "discipline" ? reason.replace(/Seed it inside run_code with .*, then call/, "Then call") : reason;
}

function directPrompt(gate: Gate): string {
  if (gate.sectionText !== undefined) return gate.sectionText;
  const steps = [
    gate.requireGoal && `set an active goal${gate.requireCheck ? " with a check" : ""} (create_goal)`,
    gate.requireTodo && "mark a todo in_progress (todo_write)",
  ].filter(Boolean);
  if (steps.length === 0) return "";
  const held = gate.gate === "all" ? "other tool call" : HELD_CHANGES;
  return `First ${steps.join(" and ")}. Until then, any ${held} is refused.`;
}
