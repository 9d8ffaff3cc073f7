// `cst-ptc/guards`: the guard chain, for use inside another host.
export type { Effect } from "./effect.ts";
export type { Guard, GuardedCall, GuardState } from "./guard.ts";
export { createGuard } from "./library/create-guard.ts";
export { createPlan } from "./library/create-plan.ts";
export type {
  AuditEntry,
  CallOutcome,
  CallVerdict,
  ChildOptions,
  EffectMapper,
  GuardOptions,
  Plan,
  PlanOptions,
  PlanTool,
  PolicyInput,
  ToolCall,
  ToolGuard,
} from "./library/types.ts";
export type { Verdict } from "./verdict.ts";
