// `cst-ptc/guards/dsh`: the guard chain and the discipline gate as a plugin of DeepSeek Harness.

import type { GoalPhase, Todo } from "../guard.ts";
import type { GuardState } from "../index.ts";
import { type DshConfig, dshOptions } from "./dsh-settings.ts";
import { exitCodeOf, refusal, workspaceGuards } from "./host-guard.ts";

interface Agent {
  session: { header: { cwd?: string } };
}

interface Execution {
  name: string;
  arguments: unknown;
  agent?: Agent;
}

type PreDecision = { kind: "allow" | "deny" | "ask"; reason?: string };

interface Services {
  agents: { roots(): readonly Agent[] };
  goals: { get(agent: Agent): { phase: GoalPhase } | undefined };
  sessionProjections: { snapshot(session: Agent["session"]): { values: { todos?: Todo[] | null } } };
}

interface Context {
  tools: { guard(guard: (execution: Execution) => string | undefined): unknown };
  systemPrompt: {
    section(section: { name: string; order: number; text: string }): unknown;
    variable(name: string, provide: (assembly: { agent?: Agent }) => string): unknown;
  };
  logger: { warn(format: string, value: string): void };
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
  on(
    name: "tools/pre-execute",
    listener: (execution: Execution, next: () => Promise<PreDecision>) => Promise<PreDecision>,
  ): unknown;
  on(
    name: "tools/result",
    listener: (execution: Execution, result: { isError: boolean; value?: unknown }) => void,
  ): unknown;
}

export const name = "cst-ptc-guards";

/** Goals and todos are looked up at each call instead, so that the plugin also loads where they are absent. */
export const inject = ["tools", "systemPrompt"];

/** What it registers belongs to the scope of `context`: in a preset, that preset's agents and no others. */
export function apply(context: Context, config?: DshConfig | null): void {
  const guardOf = workspaceGuards(() => dshOptions(config ?? {}));
  const guard = (agent?: Agent) =>
    guardOf(agent?.session.header.cwd ?? process.cwd(), (notice) => context.logger.warn("%s", notice));
  const check = ({ name: tool, arguments: args, agent }: Execution) =>
    guard(agent).check({ tool, args, state: stateOf(context, agent) });
  const asked = new WeakSet<Execution>();
  const admitted = new WeakSet<Execution>();

  // A guard cannot wait for a person, so the question is put one step earlier, through the harness's own approvals.
  context.on("tools/pre-execute", async (execution, next) => {
    const decision = await next();
    if (decision.kind === "deny") return decision;
    const verdict = check(execution);
    if (verdict.decision !== "ask") return decision;
    asked.add(execution);
    const reason = `The guard rule "${verdict.rule}" needs a person's approval: ${verdict.reason}`;
    return { kind: "ask", reason: [decision.reason, reason].filter(Boolean).join("\n") };
  });

  context.tools.guard((execution) => {
    const verdict = check(execution);
    const passes = verdict.decision === "allow" || (verdict.decision === "ask" && asked.has(execution));
    if (!passes) return refusal(verdict);
    admitted.add(execution);
    return undefined;
  });

  // Refused calls have results too, and have done nothing.
  context.on("tools/result", (execution, { isError, value }) => {
    if (!admitted.has(execution)) return;
    const { name: tool, arguments: args, agent } = execution;
    guard(agent).record({ tool, args }, { ok: !isError, exitCode: exitCodeOf(value) });
  });

  // The harness expands `{{…}}` in a section but not in a variable's value, and a policy's text must stay text.
  context.systemPrompt.variable("cst_ptc_guards", ({ agent }) => guard(agent).prompt);
  context.systemPrompt.section({ name, order: 50, text: "{{cst_ptc_guards}}" });
}

function stateOf(context: Context, agent: Agent | undefined): GuardState {
  if (!agent) return {};
  if (context.get("agents")?.roots().includes(agent) === false) return { agent: "sub" };
  const state: GuardState = { agent: "root" };
  const goals = context.get("goals");
  if (goals) {
    const goal = goals.get(agent);
    state.goal = goal ? { phase: goal.phase } : null;
  }
  // The list is null until it is written, and missing if no todo tool is installed.
  const todos = context.get("sessionProjections")?.snapshot(agent.session).values.todos;
  if (todos !== undefined) state.todos = todos ?? [];
  return state;
}
