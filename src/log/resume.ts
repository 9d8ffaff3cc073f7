// What comes back, besides the messages, when a session goes on.
import { join, relative, sep } from "node:path";
import type { Entry } from "./entry.ts";
import type { SessionLog } from "./log.ts";
import type { Marks } from "./marks.ts";
import type { Goal } from "./plan.ts";
import { repair } from "./repair.ts";

export interface Resumption {
  log: SessionLog;
  past: readonly Entry[];
  marks: Pick<Marks, "has">;
  workspace: string;
  notice(text: string): void;
}

/** Brings the log up to now, and gives the goal that still stands. */
export function resume(resumption: Resumption): Goal | undefined {
  const { log, past, workspace } = resumption;
  repair(log, past);
  restoreEvidence(resumption);
  log.append({ type: "resumed", time: new Date().toISOString(), workspace });
  if (past.findLast((entry) => entry.type === "todos")?.todos.length) log.append({ type: "todos", todos: [] });
  return restoreGoal(resumption);
}

/** Notes what this process adds to the log that a later one must be able to trust. */
export function markTrusted(entry: Entry, marks: Marks, workspace: string): void {
  if (entry.type === "session" && entry.presets.length > 0) marks.add("presets", entry.presets);
  if (entry.type === "goal" && entry.goal.checkBy === "user") marks.add("check", entry.goal.check);
  if (entry.type === "queued") marks.addQueued(entry);
  if (entry.type === "evidence") for (const path of entry.made) marks.add("made", relative(workspace, path));
}

/** Files may have changed meanwhile, so no pass is kept. Paths follow a workspace that was moved. */
function restoreEvidence({ log, past, marks, workspace }: Resumption): void {
  if (!log.evidence) return;
  const before = past.findLast((entry) => entry.type === "session" || entry.type === "resumed")?.workspace ?? workspace;
  const moved = (path: string): string =>
    path.startsWith(before + sep) ? join(workspace, path.slice(before.length)) : path;
  const made = log.evidence.made.map(moved).filter((path) => marks.has("made", relative(workspace, path)));
  log.append({ type: "evidence", passed: [], read: log.evidence.read.map(moved), made, called: log.evidence.called });
}

function restoreGoal({ log, past, marks, notice }: Resumption): Goal | undefined {
  const last = past.findLast(({ type }) => type === "goal" || type === "goal_cleared");
  const stored = last?.type === "goal" ? last.goal : undefined;
  if (stored?.checkBy !== "user" || marks.has("check", stored.check)) return stored;
  notice(
    `Nothing on this machine shows that you gave this session's check, \`${stored.check}\`. It is guarded like a command of the model's; give it with --check to make it yours.`,
  );
  const goal: Goal = { ...stored, checkBy: "model" };
  log.append({ type: "goal", goal });
  return goal;
}
