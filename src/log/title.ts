import type { Entry } from "./entry.ts";
import { LogError } from "./log.ts";

const LONGEST_TITLE = 200;

/** A front end renames the session that it holds by appending this to its log. */
export function titleEntry(title: string): Entry {
  const text = title.replace(/\s+/g, " ").trim();
  if (text && text.length <= LONGEST_TITLE) return { type: "title", text };
  throw new LogError(`A session's title has 1 to ${LONGEST_TITLE} characters, not ${text.length}. Give another.`);
}
