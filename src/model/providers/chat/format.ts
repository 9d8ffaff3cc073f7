// OpenAI's Chat Completions, with the departures from it that compatible servers make.
import { cacheKey } from "../cache-key.ts";
import type { Connection, ModelRequest } from "../provider.ts";
import type { WireFormat } from "../stream-reply.ts";
import { type ChatDialect, chatDialect } from "./dialect.ts";
import { chatMessages } from "./messages.ts";
import { type ChatNative, ChatReader } from "./reader.ts";

const CACHE_MARKER = { type: "ephemeral" };

export function chatFormat(connection: Connection): WireFormat {
  const dialect = chatDialect(connection);
  return {
    path: "/chat/completions",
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
