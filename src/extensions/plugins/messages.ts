import type { Message } from "#log/entry.ts";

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
