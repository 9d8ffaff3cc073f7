// OpenAI's Chat Completions, with the departures from it that compatible servers make.

import type { AssistantMessage, Image, Message } from "#log/entry.ts";
import { cacheKey } from "../digest.ts";
import { dataUrl, isOwn, orNothing, textFor } from "../history.ts";
import { bearerHeader } from "../http.ts";
import type { Connection, ModelRequest } from "../provider.ts";
import type { WireFormat } from "../stream-reply.ts";
import { type ChatDialect, chatDialect } from "./dialect.ts";
import { type ChatNative, ChatReader } from "./reader.ts";

const CACHE_MARKER = { type: "ephemeral" };

export function chatFormat(connection: Connection): WireFormat {
  const dialect = chatDialect(connection);
  return {
    path: "/chat/completions",
    auth: bearerHeader,
    headers: (request): Record<string, string> =>
      dialect.vendor === "xai" ? { "x-grok-conv-id": cacheKey(request) } : {},
    fields: (request) => fields(connection, dialect, request),
    list: "messages",
    ids: { pattern: dialect.idPattern, unique: false },
    items: (messages, start) => [
      ...(start?.system ? [systemMessage(dialect, start.system)] : []),
      ...chatMessages(connection, dialect, messages),
    ],
    unsigned,
    reader: (current, draft) => new ChatReader(current, draft),
  };
}

function fields({ model, maxTokens }: Connection, dialect: ChatDialect, request: ModelRequest): object {
  const { tools } = request;
  return {
    model,
    stream: true,
    // Mistral rejects the field, and reports usage without it.
    ...(dialect.vendor !== "mistral" && { stream_options: { include_usage: true } }),
    [dialect.maxTokensField]: maxTokens,
    ...dialect.reasoning(tools.length > 0),
    ...(dialect.cacheKeyField && { [dialect.cacheKeyField]: cacheKey(request) }),
    // At the top level, it marks the last message.
    ...(dialect.cacheMarkers && { cache_control: CACHE_MARKER }),
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
  };
}

/** Its marker keeps the system prompt cached through a compaction, and into the next session. */
function systemMessage({ cacheMarkers }: ChatDialect, text: string): object {
  return { role: "system", content: cacheMarkers ? [{ type: "text", text, cache_control: CACHE_MARKER }] : text };
}

/** Signatures come in OpenRouter's details and in Gemini's extras. Plain reasoning goes back after any prefix. */
function unsigned(data: unknown): { data: null } | undefined {
  const { details, extra, callExtras }: ChatNative = data ?? {};
  const signed = details?.some(({ type, signature }) => signature || type === "reasoning.encrypted");
  return signed || extra || callExtras ? { data: null } : undefined;
}

/** Gemini refuses a call without a signature. This one is its word for a call that it did not write. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

interface ChatMessage {
  role: "user" | "assistant" | "tool";
  [field: string]: unknown;
}

function chatMessages(connection: Connection, dialect: ChatDialect, messages: readonly Message[]): ChatMessage[] {
  const sent: ChatMessage[] = [];
  const addUser = (text: string, images: readonly Image[] = []): void => {
    const outOfTurn = sent.length > 0 && sent.at(-1)?.role !== "assistant";
    if (outOfTurn && dialect.alternates) sent.push({ role: "assistant", content: "Noted." });
    sent.push({ role: "user", content: userContent(dialect, text, images) });
  };
  // A tool's message cannot hold images, and nothing may come between the reports of one reply.
  const waiting: Image[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.type === "user") addUser(message.text, message.images);
    if (message.type === "assistant") sent.push(assistantMessage(connection, dialect, message));
    if (message.type !== "report") continue;
    sent.push({ role: "tool", tool_call_id: message.id, content: orNothing(message.text) });
    waiting.push(...(message.images ?? []));
    if (waiting.length === 0 || messages[index + 1]?.type === "report") continue;
    const names = waiting.map(({ name }) => name).join(", ");
    addUser(`The images from the results above: ${names}`, waiting.splice(0));
  }
  return sent;
}

function userContent(dialect: ChatDialect, text: string, images: readonly Image[]): string | object[] {
  if (images.length === 0) return orNothing(text);
  return [...(text.trim() ? [{ type: "text", text }] : []), ...images.map((image) => imagePart(dialect, image))];
}

function imagePart({ vendor }: ChatDialect, image: Image): object {
  if (!image.fileId) return { type: "image_url", image_url: { url: dataUrl(image) } };
  if (vendor === "deepseek") return { type: "file", file_id: image.fileId };
  return { type: "file", file: { file_id: image.fileId } };
}

function assistantMessage(connection: Connection, dialect: ChatDialect, message: AssistantMessage): ChatMessage {
  const native: ChatNative = (isOwn(message, connection) && message.native?.data) || {};
  const calls = message.calls.map(({ id, ...call }, index) => ({
    id,
    type: "function",
    function: call,
    extra_content: native.callExtras?.[index] ?? (dialect.needsSignatures && index === 0 ? UNSIGNED : undefined),
  }));
  return {
    role: "assistant",
    content: textFor(message, connection),
    ...(dialect.needsReasoningContent && { reasoning_content: "" }),
    ...reasoningFields(native, message.reasoning),
    extra_content: native.extra,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

/** A server takes reasoning back in the field that it sent it in, and many reject any other. */
function reasoningFields({ details, field }: ChatNative, reasoning = ""): object {
  if (details) return { reasoning_details: details };
  return field ? { [field]: reasoning } : {};
}
