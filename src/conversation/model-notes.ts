// What the model is told of the user's actions. It is appended to the history, so that the cached prefix stays whole.
import type { SessionLog } from "#log/log.ts";

const PLAN =
  "Plan mode is on. You can only read: writes, and commands that are not read-only, are refused. No goal or todo is needed. Look into the task, then answer with a plan.";
const BUILD = "Plan mode is off. You can make changes again, under the rules that you were given at the start.";

/** What the model last heard is read from the history, so that it is told again after a compaction, a retry or a resume. */
export function tellPlanMode(log: SessionLog, planning: boolean): void {
  const last = log.messages.findLast(
    (message) => message.type === "user" && message.from && (message.text === PLAN || message.text === BUILD),
  );
  if (planning !== (last?.text === PLAN)) log.append({ type: "user", from: "host", text: planning ? PLAN : BUILD });
}

export function listed(paths: readonly string[], most = 50): string {
  const more = paths.length > most ? ` and ${paths.length - most} more` : "";
  return `${paths.slice(0, most).join(", ") || "folders"}${more}`;
}
