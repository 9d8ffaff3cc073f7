// Makes a history, whoever wrote it, fit for a wire. A message's form depends only on those before it.
import type { AssistantMessage, Image, Message, ModelCall } from "#log/entry.ts";
import type { Connection } from "./provider.ts";

/** In place of a text that is blank, which several providers reject. */
export const NOTHING = "(empty)";

export function orNothing(text: string): string {
  return text.trim() ? text : NOTHING;
}

/** Undefined unless they are a whole JSON object. */
export function argumentsOf(call: ModelCall): object | undefined {
  try {
    const value = JSON.parse(call.arguments);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

/** Whether the message has something of its own for this very model. */
export function isOwn({ native }: AssistantMessage, { wire, provider, model }: Connection): boolean {
  return native?.wire === wire && native.provider === provider && native.model === model;
}

/** With the `<think>` tags that it came with, for the model that wrote them. */
export function textFor(message: AssistantMessage, connection: Connection): string {
  if (!message.thinkTags || !isOwn(message, connection)) return message.text;
  return `<think>${message.reasoning ?? ""}</think>\n\n${message.text}`;
}

export interface IdRule {
  pattern: RegExp;
  /** In the whole history. Some providers number their calls afresh in each reply. */
  unique: boolean;
}

/**
 * Takes a history's messages in order. Renames the calls whose ids or names break the wire's rules, and their reports.
 * Drops replies with nothing in them.
 */
export function historyFitter({ pattern, unique }: IdRule): (message: Message) => Message | undefined {
  const used = new Set<string>();
  const renamed = new Map<string, string>();

  function fitCall(call: ModelCall): ModelCall {
    const fits = pattern.test(call.id) && !(unique && used.has(call.id));
    const id = fits ? call.id : freshId(used);
    used.add(id);
    renamed.set(call.id, id);
    return { ...call, id, name: call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed" };
  }

  return (message) => {
    if (message.type === "user") return message;
    if (message.type === "report") return { ...message, id: renamed.get(message.id) ?? message.id };
    if (!message.text.trim() && message.calls.length === 0) return undefined;
    return { ...message, calls: message.calls.map(fitCall) };
  };
}

/** Nine letters and digits, which is the one form that every provider takes. */
function freshId(used: ReadonlySet<string>): string {
  for (let number = used.size; ; number++) {
    const id = `call${number.toString(36).padStart(5, "0")}`;
    if (!used.has(id)) return id;
  }
}

/**
 * A position in a reply. Signed reasoning must go back in its place among the texts and calls, so slots keep those
 * places, but not the texts and calls, which a protocol or a repair may change. `fields` go back as the wire sent them.
 */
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
