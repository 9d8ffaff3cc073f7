import type { SessionContext } from "#agent/context/session-context.ts";
import type { Approver } from "#agent/dispatch/approver.ts";
import type { Emit } from "#agent/events.ts";
import type { SessionLog } from "#log/log.ts";
import type { Plan } from "#log/plan.ts";
import type { BackgroundJobs } from "#system/process/background-jobs.ts";
import type { Platform, SessionSettings, StoredLog } from "../platform.ts";

/** What can change while a session is open. */
export interface Revision {
  settings: SessionSettings;
  /** Plan mode. */
  planning?: boolean;
  /** The user cannot be asked for now. */
  away?: boolean;
}

export interface SessionOptions extends Revision {
  /** The session closes it. */
  stored: StoredLog;
  /** A `run` has programs and no model, so it has no prompt either. */
  kind: "chat" | "run";
  /** Left out when nobody can be asked. */
  approver?: Approver;
  emit: Emit;
  /** The steering messages of the running turn, with those that still wait for its next step. */
  steers?(): readonly string[];
  /** The session's background jobs differ. */
  onJobs?(): void;
  /** Whether the end of a job starts a turn. */
  wakes?(): boolean;
}

/** The limit of a turn that nobody watches, and of a subagent, unless the user gives one. */
export const UNATTENDED_STEPS = 500;
/** Stands for no limit. It is the most that the setting takes. */
export const UNLIMITED_STEPS = 1_000_000;

export function stepLimit({
  settings,
  approver,
  away,
}: Pick<SessionOptions, "settings" | "approver" | "away">): number {
  return settings.tuning.maxSteps ?? (approver && !away ? UNLIMITED_STEPS : UNATTENDED_STEPS);
}

/** What a session's programs and subagents are built from. */
export interface SessionParts {
  platform: Platform;
  /** A revision changes them in place. */
  options: SessionOptions;
  log: SessionLog;
  plan: Plan;
  jobs: BackgroundJobs;
  /** The session's own, or a subagent's. All of them count against one token budget. */
  newContext(log: SessionLog, plan: Plan, emit: Emit): SessionContext;
}
