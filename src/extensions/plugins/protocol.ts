// The values that several of a worker's methods take or answer with.
import { isFields } from "#guards/fields.ts";
import type { Message } from "#log/entry.ts";
import { BoundedText } from "#system/process/bounded-text.ts";

/** The form that a result must have. `read` gives undefined for one that has another. */
export interface Form<Value> {
  wanted: string;
  read(result: unknown): Value | undefined;
}

const MOST_PROSE = 8000;
const MOST_EXCERPT = 200;

export function decisionOf<Word extends string>(...words: Word[]): Form<{ decision: Word; reason: string }> {
  return {
    wanted: `{"decision": ${words.map((word) => `"${word}"`).join(" or ")}, "reason"?: text}`,
    read(result) {
      if (!isFields(result)) return undefined;
      const decision = words.find((word) => word === result.decision);
      const reason = result.reason ?? "";
      if (!decision || typeof reason !== "string") return undefined;
      return { decision, reason: bounded(reason.trim()) || "It gave no reason." };
    },
  };
}

/** For a plugin's words that reach the model or the user. */
export function bounded(prose: string): string {
  const text = new BoundedText(MOST_PROSE);
  text.add(prose);
  return text.toString();
}

export function excerpt(text: string): string {
  return text.length > MOST_EXCERPT ? `${text.slice(0, MOST_EXCERPT).toWellFormed()}…` : text;
}

/** A history in the worker protocol's own form, which stays as it is when the session log's changes. */
export function sentMessages(messages: readonly Message[], detail: "names" | "data"): object[] {
  return messages.map((message) => {
    const { text } = message;
    if (message.type === "assistant")
      return { role: "assistant", text, reasoning: message.reasoning, calls: message.calls };
    const images = message.images?.map(({ name, mediaType, data }) =>
      detail === "data" ? { name, mediaType, data } : { name, mediaType },
    );
    if (message.type === "report") return { role: "tool", id: message.id, ok: message.ok, text, images };
    return { role: message.from && !message.steering ? "host" : "user", text, images };
  });
}
