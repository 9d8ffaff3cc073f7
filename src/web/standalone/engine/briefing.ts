// What the host tells the model of the user's doings. It is appended, so that the cached prefix stays whole.
import type { SessionLog } from "../../../session/log.ts";

const PLAN =
  "Plan mode is on. You can only read: writes, and commands that are not read-only, are refused. No goal or todo is needed. Look into the task, then answer with a plan.";
const BUILD = "Plan mode is off. You can make changes again, under the rules that you were given at the start.";
const MOST_NAMED = 50;

export class Briefing {
  #news: string[] = [];

  add(text: string): void {
    this.#news.push(text);
  }

  clear(): void {
    this.#news = [];
  }

  /** The mode is read from the history, so that it is told again after a compaction, a retry or a resume. */
  deliver(log: SessionLog, planning: boolean): void {
    const last = log.messages.findLast(
      (message) => message.type === "user" && message.from && (message.text === PLAN || message.text === BUILD),
    );
    if (planning !== (last?.text === PLAN)) this.add(planning ? PLAN : BUILD);
    for (const text of this.#news.splice(0)) log.append({ type: "user", from: "host", text });
  }
}

export function listed(paths: readonly string[]): string {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  return `${paths.slice(0, MOST_NAMED).join(", ") || "folders"}${more}`;
}
