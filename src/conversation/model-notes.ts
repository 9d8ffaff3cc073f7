// What the model is told of the user's actions. It is appended to the history, so that the cached prefix stays whole.
import type { SessionLog } from "#log/log.ts";
import { firstNames } from "#text/lists.ts";

/** Stored sessions hold other wordings after these first words. */
const PLAN_IS_ON = "Plan mode is on. ";
const PLAN = `${PLAN_IS_ON}Writes are refused. Tests and scripts run if an OS sandbox can keep the workspace read-only; the temp folder is writable. No goal or todo is needed. Look into the task, then answer with a plan whose steps are one numbered list. The user will be offered to build it.`;
const BUILD = "Plan mode is off. You can make changes again, under the rules that you were given at the start.";

/** What the model last heard is read from the history, so that it is told again after a compaction, a retry or a resume. */
export function tellPlanMode(log: SessionLog, planning: boolean): void {
  const last = log.messages.findLast(
    (message) =>
      message.type === "user" &&
      message.from &&
      !message.steering &&
      (message.text.startsWith(PLAN_IS_ON) || message.text === BUILD),
  );
  if (planning !== (last !== undefined && last.text !== BUILD))
    log.append({ type: "user", from: "host", text: planning ? PLAN : BUILD });
}

/** For a subagent, before each of its steps: passes on the steering messages that it has not had yet. */
export function steerRelay(log: SessionLog, steers: () => readonly string[] = () => []): () => void {
  let told = 0;
  return () => {
    for (const said of steers().slice(told)) {
      const text = `The user has said this to the agent that gave you your task. Where it bears on the task, it comes first:\n\n${said}`;
      log.append({ type: "user", from: "host", steering: true, text });
      told++;
    }
  };
}

export function listed(paths: readonly string[], most = 50): string {
  return firstNames(paths, most) || "folders";
}
