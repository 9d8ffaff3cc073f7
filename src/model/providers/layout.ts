// Signed reasoning must go back in its place among a reply's texts and calls. A layout keeps those places,
// but not the texts and calls themselves, which a protocol or a repair may change.
import type { AssistantMessage, ModelCall } from "#log/entry.ts";
import { isOwn, textFor } from "./history.ts";
import type { Connection } from "./provider.ts";

/** `fields` are the wire's own. They go back as they came. */
export type Slot =
  | { type: "reasoning"; fields: object }
  | { type: "text"; length: number; fields?: object }
  | { type: "call"; fields?: object };

export type Part =
  | { type: "reasoning"; fields: object }
  | { type: "text"; text: string; fields?: object }
  | { type: "call"; call: ModelCall; fields?: object };

/** From a reply's `native.data`. */
export function slotsIn(data: unknown): Slot[] {
  return Array.isArray(data) ? data : [];
}

/** The message's parts, in the order that they were written. Another model's message has no reasoning among them. */
export function partsOf(message: AssistantMessage, connection: Connection): Part[] {
  const slots = isOwn(message, connection) ? slotsIn(message.native?.data) : [];
  const lastText = slots.findLast((slot) => slot.type === "text");
  const calls = [...message.calls];
  let rest = textFor(message, connection);
  const parts: Part[] = [];
  for (const slot of slots) {
    if (slot.type === "reasoning") parts.push(slot);
    if (slot.type === "call") parts.push(...calls.splice(0, 1).map((call) => ({ ...slot, call })));
    if (slot.type !== "text") continue;
    const text = slot === lastText ? rest : rest.slice(0, slot.length);
    rest = rest.slice(text.length);
    parts.push({ ...slot, text });
  }
  parts.push({ type: "text", text: rest }, ...calls.map((call): Part => ({ type: "call", call })));
  const filled = parts.filter((part) => part.type !== "text" || part.text.trim());
  // Reasoning that led to nothing, as in a cut reply, is rejected.
  return filled.slice(0, filled.findLastIndex((part) => part.type !== "reasoning") + 1);
}
