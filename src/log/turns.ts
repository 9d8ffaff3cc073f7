import type { Entry, UserMessage } from "./entry.ts";
import type { SessionLog } from "./log.ts";
import { isQuestion } from "./tally.ts";

export interface StoredTurn {
  question: UserMessage;
  /** Its entries are those from `start` up to, and not including, `end`. */
  start: number;
  end: number;
}

/** The turns that stand, which leaves out those whose reply was dropped. */
export function turnsOf(entries: readonly Entry[]): StoredTurn[] {
  const turns: StoredTurn[] = [];
  let shownAt: number | undefined;
  entries.forEach((entry, at) => {
    if (entry.type === "event" && entry.event.type === "user") shownAt = at;
    if (entry.type === "resumed") shownAt = undefined;
    if (entry.type === "rewind" && entry.step === undefined) turns.pop();
    if (entry.type !== "user" || entry.from) return;
    // A turn clears the todos and sets the user's check just before its question is logged.
    let start = shownAt ?? at;
    while (shownAt === undefined && (entries[start - 1]?.type === "goal" || entries[start - 1]?.type === "todos"))
      start--;
    shownAt = undefined;
    const before = turns.at(-1);
    if (before) before.end = Math.min(before.end, start);
    turns.push({ question: entry, start, end: entries.length });
  });
  return turns;
}

/**
 * Takes the last question and all that followed out of the conversation, and gives the question, to be asked again.
 * Undefined when there is none, or a summary has taken its place. Call it between turns. Files stay as they are.
 */
export function dropLastReply(log: SessionLog): UserMessage | undefined {
  const kept = log.messages.findLastIndex(isQuestion);
  const question = log.messages[kept];
  if (question?.type !== "user") return undefined;
  log.append({ type: "rewind", kept });
  return question;
}
