// Replaces the older part of a history with a summary. Nothing changes until the summary is complete, and shorter.
import { type Image, type Message, MOST_IMAGES, type UserMessage } from "#log/entry.ts";
import type { Goal, Plan } from "#log/plan.ts";
import { isQuestion } from "#log/tally.ts";
import { ProviderError } from "#model/providers/provider.ts";
import { type CompactionCause, type Compactor, RATIOS } from "./context.ts";
import { noteName, notesAllowance, notesIn } from "./notes.ts";
import { type Summariser, summarise } from "./summarise.ts";
import type { Meter } from "./tokens.ts";
import { historyTokens, IMAGE_TOKENS, messageTokens, textTokens } from "./tokens.ts";

export interface Compaction extends Summariser {
  cause: CompactionCause;
  compactor?(): Compactor | undefined;
  /** Infinite when it is unknown. */
  window: number;
  meter: Meter;
  plan: Plan;
  /** The goal was set in a turn that has ended. */
  goalIsEarlier: boolean;
  /** The files changed in the session, the latest last. */
  changed: readonly string[];
}

/** The most by which the provider's count is taken to exceed the estimate. */
const MOST_SCALE = 2;
// Shares of the window.
const KEPT_IMAGES = 0.2;
const CHANGED_FILES = 0.05;

export async function compact(job: Compaction): Promise<boolean> {
  const { log, meter, emit, cause, signal } = job;
  const before = Math.max(meter.used(), meter.estimated());
  const window = windowByEstimate(job);
  const room = Math.max(window - meter.fixed(), 0);
  const split = splitHistory(log.messages, room, cause !== "user", job.compaction.keepRatio);
  if (!split) return false;
  const giveUp = (reason: string): false => {
    emit({ type: "notice", text: `The history was not compacted, and is as it was. ${reason}` });
    return false;
  };
  let summary: string;
  try {
    summary = await summaryOf(job, split.older, window);
  } catch (error) {
    if (signal.aborted || !(error instanceof ProviderError)) throw error;
    return giveUp(error.message);
  }
  signal.throwIfAborted();
  const messages = [...split.notes, summaryMessage(job, split, summary, window), ...split.said];
  if (historyTokens(messages) >= historyTokens(log.messages.slice(0, split.dropped)))
    return giveUp("The summary was no shorter.");
  log.append({ type: "compaction", dropped: split.dropped, messages });
  emit({ type: "compaction", before, after: meter.used() });
  return true;
}

function summaryOf(job: Compaction, messages: readonly Message[], window: number): Promise<string> {
  const { cause, signal } = job;
  const compactor = job.compactor?.();
  if (!compactor) return summarise(job, messages, window);
  return compactor({ cause, messages, window: Number.isFinite(job.window) ? job.window : undefined }, signal);
}

/** Sizes here are estimates, so the window is made smaller by as much as the provider counts more. */
function windowByEstimate({ window, meter }: Compaction): number {
  const estimated = meter.estimated();
  // With no known window, assume that the history fits.
  if (!Number.isFinite(window)) return estimated * 2;
  return window / Math.min(Math.max(meter.used() / estimated, 1), MOST_SCALE);
}

function summaryMessage(job: Compaction, { older, said }: Split, summary: string, window: number): UserMessage {
  const { goal, todos } = job.plan;
  const seen = older.flatMap((message) => (said.includes(message) ? [] : imagesOf(message)));
  const most = job.compaction.images === "keep" ? Math.floor((window * KEPT_IMAGES) / IMAGE_TOKENS) : 0;
  const images = latest(seen, Math.min(most, MOST_IMAGES));
  const sections = [
    SUMMARY_HEADING,
    summary,
    goal && goalText(goal, job.goalIsEarlier),
    todos.length > 0 && `Todos:\n${todos.map(({ status, content }) => `- [${status}] ${content}`).join("\n")}`,
    job.changed.length > 0 && changedText(job.changed, window * CHANGED_FILES),
    images.length > 0 && `Images kept: ${namesOf(images)}`,
    seen.length > images.length && `Images no longer shown: ${namesOf(seen.slice(0, seen.length - images.length))}`,
    said.length > 0 && "The user's latest request follows. The summary covers any work already done on it.",
  ];
  const text = sections.filter(Boolean).join("\n\n");
  return { type: "user", from: "host", text, images: images.length > 0 ? images : undefined };
}

function goalText({ objective, phase, check, reason }: Goal, isEarlier: boolean): string {
  if (isEarlier && phase === "complete") return "";
  const heading = isEarlier
    ? "From an earlier turn, and not the present task unless the user returns to it, a goal"
    : "Goal";
  const lines = [`${heading} (${phase}): ${objective}`, check && `Its check: ${check}`, reason && `Reason: ${reason}`];
  return lines.filter(Boolean).join("\n");
}

function changedText(changed: readonly string[], tokens: number): string {
  let left = tokens;
  let count = 0;
  for (const path of changed.toReversed()) {
    left -= textTokens(path) + 1;
    if (left < 0) break;
    count++;
  }
  const more = count < changed.length ? `\n(and ${changed.length - count} earlier ones)` : "";
  return `Files changed:\n${latest(changed, count).join("\n")}${more}`;
}

function imagesOf(message: Message): Image[] {
  return message.type === "assistant" ? [] : (message.images ?? []);
}

function namesOf(images: readonly Image[]): string {
  return [...new Set(images.map(({ name }) => name))].join(", ");
}

function latest<Item>(items: readonly Item[], count: number): Item[] {
  return items.slice(Math.max(items.length - count, 0));
}

interface Split {
  /** The messages from here on stay where they are. */
  dropped: number;
  /** What to summarise. */
  older: Message[];
  /** Dropped messages that come back as they were. */
  notes: Message[];
  /** The same for the last request, and the steering messages after it. */
  said: Message[];
}

const SUMMARY_HEADING = "Earlier messages were replaced by this summary.";

// Shares of the room for messages.
const LONGEST_REQUEST = 0.25;
const LAST_STEP = 0.5;

/** When the older steps are a smaller share than this, only summarising the last one too can help. */
const LEAST_GAIN = 0.25;

/** Undefined when there is nothing new to summarise. Between turns, a long last request is summarised too. */
function splitHistory(
  messages: readonly Message[],
  room: number,
  inTurn: boolean,
  keepRatio = RATIOS.keep,
): Split | undefined {
  const asked = messages.findLastIndex(isQuestion);
  const inLastTurn = messages
    .slice(Math.max(asked, 0))
    .filter((message) => message.type === "user" && (!message.from || message.steering));
  const said = inTurn || historyTokens(inLastTurn) <= room * LONGEST_REQUEST ? inLastTurn : [];
  const isNew = (message: Message): boolean =>
    !said.includes(message) && !(message.type === "user" && message.from && isNoteOrSummary(message));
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
    said: gone.filter((message) => said.includes(message)),
  };
}

function isNoteOrSummary(message: Message): boolean {
  return noteName(message) !== undefined || message.text.startsWith(SUMMARY_HEADING);
}

/** Where the messages that are kept word for word begin. Never at a report, which must stay with its call. */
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
