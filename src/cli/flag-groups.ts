// Flags that several commands read together.
import type { FlagName } from "./flags.ts";

type Group = readonly FlagName[];

export const POLICY_FLAGS: Group = ["workspace", "preset", "policy", "protect", "no-workspace-config"];
export const GUARD_FLAGS: Group = [...POLICY_FLAGS, "approval", "yolo", "confirm"];
export const PROVIDER_FLAGS: Group = ["provider", "api-base", "wire", "api-key"];
const MODEL_FLAGS: Group = [
  ...PROVIDER_FLAGS,
  "model",
  "effort",
  "protocol",
  "max-steps",
  "token-budget",
  "cost-budget",
];
export const PROGRAM_FLAGS: Group = [
  "tools",
  "typecheck",
  "program-timeout",
  "program-memory",
  "program-calls",
  "program-value-size",
];
export const AGENT_FLAGS: Group = [...GUARD_FLAGS, ...MODEL_FLAGS, ...PROGRAM_FLAGS];
export const LISTEN_FLAGS: Group = ["port", "bind", "allow-host"];
/** Outside a session, they only borrow the presets of a stored one. */
export const RESUME_FLAGS: Group = ["continue", "new", "resume"];

/** With no command. */
export const SESSION_FLAGS: Group = [
  "headless",
  "plain",
  "json",
  "prompt",
  "image",
  "output-schema",
  "check",
  ...RESUME_FLAGS,
  "plan",
  "no-plan",
  "list-sessions",
  "ask-key",
  "demo-ctl",
  ...AGENT_FLAGS,
];

/** What `eval` hands on to each of its trials as given. */
export const TRIAL_FLAGS: readonly FlagName[] = [
  ...(["policy", "approval", "confirm", "protect", "tools", "typecheck"] as const),
  ...(["max-steps", "token-budget", "cost-budget"] as const),
  ...(["program-timeout", "program-memory", "program-calls", "program-value-size"] as const),
];

export const EVAL_FLAGS: readonly FlagName[] = [
  ...(["models", "protocols", "presets", "repeat", "out", "jobs", "shard", "time-limit", "min-pass"] as const),
  ...(["scripted", "baseline-only", "model", "protocol", "preset", "effort", "yolo"] as const),
  ...PROVIDER_FLAGS,
  ...TRIAL_FLAGS,
];
