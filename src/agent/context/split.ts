// Which part of a history a compaction summarises, and which it keeps word for word.
import type { Message } from "#log/entry.ts";
import { RATIOS } from "./context.ts";
import { historyTokens, messageTokens } from "./estimate.ts";
import { noteName, notesAllowance, notesIn } from "./notes.ts";

export interface Split {
  /** The messages from here on stay where they are. */
  dropped: number;
  /** What to summarise. */
  older: Message[];
  /** Dropped messages that come back as they were. */
  notes: Message[];
  request?: Message;
}

export const SUMMARY_HEADING = "Earlier messages were replaced by this summary.";

// Shares of the room for messages.
const LONGEST_REQUEST = 0.25;
const LAST_STEP = 0.5;

/** When the older steps are a smaller share than this, only summarising the last one too can help. */
const LEAST_GAIN = 0.25;

/** Undefined when there is nothing new to summarise. Between turns, a long last request is summarised too. */
export function splitHistory(
  messages: readonly Message[],
  room: number,
  inTurn: boolean,
  keepRatio = RATIOS.keep,
): Split | undefined {
  const last = messages.findLast((message) => message.type === "user" && !message.from);
  const request = last && (inTurn || messageTokens(last) <= room * LONGEST_REQUEST) ? last : undefined;
  const isNew = (message: Message): boolean =>
    message !== request && !(message.type === "user" && message.from && isCarried(message));
  const all = historyTokens(messages.filter(isNew));
  if (all === 0) return undefined;
  const recent = recentStart(messages, room, keepRatio);
  const gain = historyTokens(messages.slice(0, recent).filter(isNew));
  const dropped = gain >= all * LEAST_GAIN ? recent : messages.length;
  const gone = messages.slice(0, dropped);
  return {
    dropped,
    older: gone.filter((message) => !noteName(message)),
    notes: lastingNotes(messages, gone, room),
    request: gone.find((message) => message === request),
  };
}

function isCarried(message: Message): boolean {
  return noteName(message) !== undefined || message.text.startsWith(SUMMARY_HEADING);
}

/** Never at a report, which would part it from its call. */
function recentStart(messages: readonly Message[], room: number, keepRatio: number): number {
  // A history that is compacted early keeps less: with the usual ratio, a third of itself.
  const allowance = Math.min(room, (historyTokens(messages) * 4) / 3) * keepRatio;
  let start = messages.length;
  let tokens = 0;
  let hasStep = false;
  for (const [at, message] of [...messages.entries()].reverse()) {
    tokens += messageTokens(message);
    if (tokens > (hasStep ? allowance : room * LAST_STEP)) break;
    if (message.type === "report") continue;
    start = at;
    hasStep ||= !noteName(message);
  }
  return start;
}

/** A note for which there is no room comes back when work next reaches its folder. */
function lastingNotes(messages: readonly Message[], gone: readonly Message[], room: number): Message[] {
  const lasting: Message[] = [];
  let left = notesAllowance(room);
  for (const note of notesIn(messages).values()) {
    if (!gone.includes(note) || messageTokens(note) > left) continue;
    left -= messageTokens(note);
    lasting.push(note);
  }
  return lasting;
}
