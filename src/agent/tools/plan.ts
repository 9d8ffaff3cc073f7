// The tools for the goal and the todo list.
import { z } from "zod";
import type { GoalPhase } from "#guards/guard.ts";
import type { Goal } from "#log/plan.ts";
import { defineTool } from "./tool.ts";

const text = z.string().trim().min(1);

const goal = z
  .object({
    objective: z.string(),
    phase: z.enum(["active", "paused", "blocked", "complete"]),
    check: z.string().optional(),
    proven: z.boolean(),
  })
  .meta({ id: "Goal" });

function shown({ objective, phase, check, proven }: Goal): z.infer<typeof goal> {
  return { objective, phase, check, proven };
}

export const createGoal = defineTool({
  name: "create_goal",
  kind: "think",
  sets: ["before-gate", "parent-only"],
  manual: "Sets the [goal](goals.md), and opens the [gate](presets.md#the-discipline-gate).",
  description:
    "check: a command that exits 0 once it is met, run for you after your answer. todos[0] starts in_progress.",
  input: z.strictObject({ objective: text, check: z.string().trim().optional(), todos: z.array(text).optional() }),
  output: goal,
  alone: true,
  effects: [],
  run({ objective, check, todos }, { plan, notice }) {
    const created = plan.createGoal(objective, check || undefined);
    if (check && created.check !== check)
      notice(`The goal keeps the user's check, \`${created.check}\`: it cannot be replaced.`);
    if (todos) plan.setTodos(todos.map((content, i) => ({ content, status: i === 0 ? "in_progress" : "pending" })));
    return shown(created);
  },
});

export const getGoal = defineTool({
  name: "get_goal",
  kind: "think",
  sets: ["before-gate", "parent-only"],
  manual: "The goal, if there is one.",
  description: "",
  input: z.strictObject({}),
  output: goal.nullable(),
  effects: [],
  run: (_, { plan }) => plan.goal && shown(plan.goal),
});

const PHASE_AFTER = { pause: "paused", resume: "active", complete: "complete", blocked: "blocked" } as const;

export const updateGoal = defineTool({
  name: "update_goal",
  kind: "think",
  sets: ["before-gate", "parent-only"],
  manual: "Edits, pauses, resumes or ends the goal.",
  description: "complete throws if the check fails.",
  input: z
    .strictObject({
      action: z.enum(["edit", "pause", "resume", "complete", "blocked"]),
      objective: text.optional(),
      reason: z.string().optional(),
    })
    .refine(({ action, objective }) => action !== "edit" || objective, {
      path: ["objective"],
      error: 'the action "edit" needs the new objective',
    }),
  output: goal,
  alone: true,
  effects: [],
  async run({ action, objective, reason }, { plan, prove }) {
    const current = plan.goal;
    if (!current) throw new Error("There is no goal to update. Call create_goal first.");
    if (current.phase === "complete" && action !== "complete") {
      throw new Error("The goal is complete. Call create_goal with the next objective.");
    }
    if (action === "complete" && current.check) {
      await prove(current);
      return shown(plan.goal ?? current);
    }
    const phase: GoalPhase = action === "edit" ? current.phase : PHASE_AFTER[action];
    return shown(plan.setGoal({ ...current, objective: objective ?? current.objective, phase, reason }));
  },
});

const goalWithoutCheck = goal.omit({ check: true }).meta({ id: "Goal" });

/** How the goal's tools are declared where no command can run, and so no check. */
export const GOAL_TOOLS_WITHOUT_CHECK = [
  {
    ...createGoal,
    description: "todos[0] starts in_progress.",
    input: z.strictObject({ objective: text, todos: z.array(text).optional() }),
    output: goalWithoutCheck,
  },
  { ...updateGoal, description: "", output: goalWithoutCheck },
];

const todo = z.object({ content: z.string().trim().min(1), status: z.enum(["pending", "in_progress", "completed"]) });

export const todoWrite = defineTool({
  name: "todo_write",
  kind: "think",
  sets: ["before-gate", "parent-only"],
  manual: "The todo list, which the [gate](presets.md#the-discipline-gate) also asks for.",
  description: "Replaces the list.",
  input: z.strictObject({ todos: z.array(todo) }),
  alone: true,
  effects: [],
  run: ({ todos }, { plan }) => plan.setTodos(todos),
});
