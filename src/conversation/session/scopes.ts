// Which scopes of policy a session's prompt speaks of, and which its calls are judged by.
import { isBuiltin, type Scope } from "#guards/policy/policy.ts";
import type { SessionSettings } from "../platform.ts";

type Settings = Pick<SessionSettings, "scopes" | "tuning">;

const PLAN_REASON = "Plan mode is read-only. Describe the change in your plan instead.";
const PLAN_MODE: Scope = {
  origin: "Plan mode",
  readOnly: PLAN_REASON,
  // Memory steers later sessions, so writing it is a change too.
  policy: {
    rules: [{ id: "readonly", decision: "deny", tools: ["memory_set", "memory_delete"], reason: PLAN_REASON }],
  },
};

/** For the system prompt, which Plan mode leaves as it is. Without `create_goal`, no goal or todo is required. */
export function baseScopes({ scopes, tuning }: Settings): readonly Scope[] {
  return tuning.tools.includes("create_goal") ? scopes : scopes.map(withoutGate);
}

/** For judging calls. Plan mode refuses changes, requires no goal or todo, and keeps every rule. */
export function scopesInForce(settings: Settings, planning = false): readonly Scope[] {
  if (!planning) return baseScopes(settings);
  return [...settings.scopes.map(withoutGate), PLAN_MODE];
}

/** The built-in presets among `scopes`, without those that another of them extends. */
export function presetNames(scopes: readonly Scope[]): string[] {
  const extended = scopes.filter(isBuiltin).flatMap(({ policy }) => policy.extends ?? []);
  const names = scopes.filter(isBuiltin).map(({ origin }) => origin.replace("preset ", ""));
  return names.filter((name) => !extended.includes(name));
}

function withoutGate(scope: Scope): Scope {
  const { discipline } = scope.policy;
  if (!discipline) return scope;
  return { ...scope, policy: { ...scope.policy, discipline: { requireCheck: discipline.requireCheck } } };
}
