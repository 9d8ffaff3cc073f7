// A session's title, its count of messages and its time of last use.
import type { Entry, TallyEntry } from "./entry.ts";
import { LogError } from "./log.ts";

const LONGEST_FIRST_WORDS = 80;

/** What a listing shows of a session. Written into the log now and then, so that a listing reads only the log's end. */
export class Tally {
  title = "";
  /** The user's and the model's. */
  messages = 0;
  /** Undefined when the session has been used since its last tally. */
  used: string | undefined;

  constructor(entries: readonly Entry[] = []) {
    for (const entry of entries) this.take(entry);
  }

  take(entry: Entry): void {
    if (entry.type === "tally") {
      this.title = entry.title;
      this.messages = entry.messages;
      this.used = entry.used;
    } else if (entry.type === "title") {
      this.title = entry.text;
    } else {
      // Opening a session adds entries too, which does not count as using it.
      if (entry.type === "request" || entry.type === "program" || isQuestion(entry)) this.used = undefined;
      if (entry.type === "assistant" || isQuestion(entry)) this.messages++;
      if (entry.type === "user" && !entry.from)
        this.title ||= firstWords(entry.text.trim() || entry.images?.[0]?.name || "");
    }
  }

  entry(): TallyEntry {
    return { type: "tally", title: this.title, messages: this.messages, used: this.used ?? new Date().toISOString() };
  }
}

/** The user's own message, which begins a turn. */
export function isQuestion(entry: Entry): boolean {
  return entry.type === "user" && !entry.from;
}

function firstWords(text: string): string {
  const line = (text.trimStart().split("\n", 1)[0] ?? "").trim();
  return line.length > LONGEST_FIRST_WORDS ? `${line.slice(0, LONGEST_FIRST_WORDS - 1).toWellFormed()}…` : line;
}

const LONGEST_TITLE = 200;

/** A front end renames the session that it holds by appending this to its log. */
export function titleEntry(title: string): Entry {
  const text = title.replace(/\s+/g, " ").trim();
  if (text && text.length <= LONGEST_TITLE) return { type: "title", text };
  throw new LogError(`A session's title has 1 to ${LONGEST_TITLE} characters, not ${text.length}. Give another.`);
}
