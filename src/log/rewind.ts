// The earlier points of a session, and taking its messages back to one of them.
import { callSummary } from "#text/call-summary.ts";
import type { Entry, Message } from "./entry.ts";
import type { SessionLog } from "./log.ts";
import { isQuestion } from "./tally.ts";

/** The moment before a message of the user's, or before the reply that held a program. */
export interface RewindPoint {
  /** The message, or what the program was for. */
  text: string;
  /** Counted from 1. */
  turn: number;
  /** For a program: how many of the turn's requests came before its own. */
  step?: number;
  /** The number of log entries before it. */
  index: number;
}

/** Oldest first, without those that were already taken back. */
export function rewindPoints(entries: readonly Entry[]): RewindPoint[] {
  let points: RewindPoint[] = [];
  let turn = 0;
  let steps = 0;
  /** The last request, until a program has become its point. */
  let request: Pick<RewindPoint, "step" | "index"> | undefined;
  /** The point of a program that has no description, until its first call names it. */
  let unnamed: { program: string; point: RewindPoint } | undefined;
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "user" && isQuestion(entry)) {
      points.push({ text: entry.text, turn: ++turn, index });
      steps = 0;
    } else if (entry.type === "request" && !entry.purpose) {
      request = { step: steps++, index };
    } else if (entry.type === "program" && request) {
      const point = { text: entry.description.trim() || entry.code, turn, ...request };
      points.push(point);
      unnamed = entry.description.trim() ? undefined : { program: entry.id, point };
      request = undefined;
    } else if (entry.type === "call" && entry.program === unnamed?.program) {
      unnamed.point.text = callSummary(entry.tool, entry.args).replace(/^create_goal /, "");
      unnamed = undefined;
    } else if (entry.type === "done" || entry.type === "resumed") {
      request = undefined;
    } else if (entry.type === "rewind") {
      const firstDropped = entry.step ?? -1;
      points = points.filter((point) => point.turn < turn || (point.step ?? -1) < firstDropped);
      if (entry.step === undefined) turn = Math.max(0, turn - 1);
    }
  }
  return points;
}

/** Call it between turns. `entries` are all of the log's. Messages that a summary has replaced since come back. */
export function rewindMessages(log: SessionLog, entries: readonly Entry[], point: RewindPoint): void {
  const wanted = log.messagesAfter(entries.slice(0, point.index));
  const isSame = (message: Message, at: number): boolean =>
    JSON.stringify(message) === JSON.stringify(log.messages[at]);
  const differs = wanted.findIndex((message, at) => !isSame(message, at));
  const kept = differs < 0 ? wanted.length : differs;
  const turns = rewindPoints(entries).at(-1)?.turn ?? 0;
  for (let turn = turns; turn > point.turn; turn--) log.append({ type: "rewind", kept });
  log.append({ type: "rewind", kept, step: point.step });
  if (differs >= 0) log.append({ type: "repair", kept, messages: wanted.slice(kept) });
}
