// Goal and todo tools for a host that has none, with the names and arguments of the agent's.
import { z } from "zod";
import { conform } from "../calls/read-call.ts";
import type { GoalPhase, Todo } from "../guard.ts";
import type { Plan, PlanOptions, PlanTool } from "./types.ts";
import { checkOptions, PLAN_OPTIONS } from "./validation.ts";

interface Goal {
  objective: string;
  phase: GoalPhase;
  check?: string;
  /** True only once its check has been seen to pass. */
  proven: boolean;
  reason?: string;
}

interface PlanState {
  goal: Goal | null;
  todos: readonly Todo[];
}

const LONGEST_OUTPUT = 4000;
const PHASE_AFTER = { pause: "paused", resume: "active", complete: "complete", blocked: "blocked" } as const;

const text = z.string().trim().min(1);
const creation = z.strictObject({
  objective: text.describe("The end condition, in a form that can be verified."),
  check: z.string().trim().optional().describe("A command that exits 0 once the objective is met."),
  todos: z.array(text).optional().describe("The steps. The first starts in_progress."),
});
const update = z.strictObject({
  action: z.enum(["edit", "pause", "resume", "complete", "blocked"]),
  objective: text.optional().describe("The new objective, for edit."),
  reason: z.string().optional().describe("Why it is blocked or paused."),
});
const todoList = z.strictObject({
  todos: z.array(z.object({ content: text, status: z.enum(["pending", "in_progress", "completed"]) })),
});

/** Make one for each conversation. */
export function createPlan(options: PlanOptions = {}): Plan {
  checkOptions(options, PLAN_OPTIONS);
  const plan: PlanState = { goal: null, todos: [] };
  const offered = options.runCheck ? creation : creation.omit({ check: true });
  return {
    state: () => structuredClone(plan),
    tools: [
      tool("create_goal", "Set the goal of this work, before starting on it.", offered, (args) => create(plan, args)),
      tool("get_goal", "Get the current goal, or null.", z.strictObject({}), () => plan.goal),
      tool("update_goal", "Change the goal. complete fails if the goal's check does.", update, (args) =>
        change(plan, args, options),
      ),
      tool("todo_write", "Replace the todo list. Keep the todo you are on in_progress.", todoList, ({ todos }) => {
        plan.todos = todos;
        return { todos };
      }),
    ],
  };
}

function tool<Args>(name: string, description: string, input: z.ZodType<Args>, run: (args: Args) => unknown): PlanTool {
  const { $schema: _, ...parameters } = z.toJSONSchema(input, { io: "input" });
  return {
    name,
    description,
    parameters,
    run: async (args) => structuredClone(await run(conform(input, args ?? {}, "args"))),
  };
}

/** An unmet check stays, unless another is given. */
function create(plan: PlanState, { objective, check, todos }: z.infer<typeof creation>): Goal {
  const unmet = plan.goal?.proven ? undefined : plan.goal?.check;
  plan.goal = { objective, phase: "active", check: check || unmet, proven: false };
  if (todos) plan.todos = todos.map((content, i) => ({ content, status: i === 0 ? "in_progress" : "pending" }));
  return plan.goal;
}

async function change(plan: PlanState, args: z.infer<typeof update>, { runCheck }: PlanOptions): Promise<Goal> {
  const { action, objective, reason } = args;
  const { goal } = plan;
  if (!goal) throw new Error("There is no goal to update. Call create_goal first.");
  if (goal.phase === "complete" && action !== "complete") {
    throw new Error("The goal is complete. Call create_goal with the next objective.");
  }
  if (action === "edit" && !objective) throw new Error('The action "edit" needs the new objective.');
  const proven = action === "complete" && (await prove(goal, runCheck));
  if (plan.goal !== goal) throw new Error("The goal changed while its check ran. Call update_goal again.");
  const phase = action === "edit" ? goal.phase : PHASE_AFTER[action];
  plan.goal = { ...goal, objective: objective ?? goal.objective, phase, proven, reason };
  return plan.goal;
}

/** False when there is nothing to run. Throws when the check fails. */
async function prove({ check }: Goal, runCheck: PlanOptions["runCheck"]): Promise<boolean> {
  if (!check || !runCheck) return false;
  const { exitCode, output = "" } = await runCheck(check);
  if (exitCode === 0) return true;
  const cut = output.length > LONGEST_OUTPUT ? `[only the last ${LONGEST_OUTPUT} characters are shown]\n` : "";
  const failure = `The check \`${check}\` exited with ${exitCode}. Make it pass, or use the action "blocked" and say why.`;
  throw new Error(`${failure}\n${cut}${output.slice(-LONGEST_OUTPUT)}`.trimEnd());
}
