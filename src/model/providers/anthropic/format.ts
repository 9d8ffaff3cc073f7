// Anthropic's Messages API.

import type { Image, Message } from "#log/entry.ts";
import type { ModelFacts } from "../catalogue/facts.ts";
import { modelFacts } from "../catalogue/lookup.ts";
import { cacheKey } from "../digest.ts";
import { argumentsOf, NOTHING, type Part, partsOf, slotsIn } from "../history.ts";
import { bearerHeader } from "../http.ts";
import type { Connection, Effort, ModelRequest } from "../provider.ts";
import type { WireFormat } from "../stream-reply.ts";
import { vendorOf } from "../vendor.ts";
import { AnthropicReader } from "./reader.ts";

const CACHE_MARKER = { type: "ephemeral" };

const BUDGETS: Record<Effort, number> = { low: 2048, medium: 8192, high: 16_384, max: 24_000 };
const SMALLEST_BUDGET = 1024;

/** `max_tokens` is required. This is for a model that the catalogue lacks. */
const USUAL_OUTPUT = 16_384;
const MOST_OUTPUT = 64_000;
/** Some servers refuse a request whose input and `max_tokens` together exceed the window. */
const OUTPUT_SHARE = 0.16;

export function anthropicFormat(connection: Connection): WireFormat {
  const facts = modelFacts(connection) ?? {};
  const vendor = vendorOf(connection);
  const needsSignatures = facts.maker === "anthropic" || (!facts.maker && vendor === "anthropic");
  return {
    path: "/messages",
    // A page holds 20 models unless told otherwise.
    modelsPath: "/models?limit=1000",
    auth,
    headers,
    fields: (request) => fields(connection, facts, request),
    list: "messages",
    ids: { pattern: /^[\w-]{1,64}$/, unique: true },
    items: (messages, start) => anthropicMessages(connection, messages, start !== undefined),
    // These models refuse a history without their reasoning, so it is never taken out.
    unsigned: vendor === "deepseek" || facts.needsReasoningContent ? () => undefined : unsigned,
    reader: (current, draft) => new AnthropicReader(current, draft, needsSignatures),
  };
}

function auth(connection: Connection): Record<string, string> {
  const { key, bearer } = connection;
  return { "anthropic-version": "2023-06-01", ...(key && !bearer ? { "x-api-key": key } : bearerHeader(connection)) };
}

function headers({ messages }: ModelRequest): Record<string, string> {
  const uploaded = messages.some((message) => message.type !== "assistant" && message.images?.some((i) => i.fileId));
  return uploaded ? { "anthropic-beta": "files-api-2025-04-14" } : {};
}

function fields(connection: Connection, facts: ModelFacts, request: ModelRequest): object {
  const { system, messages, tools } = request;
  const maxTokens = connection.maxTokens ?? defaultMaxTokens(facts);
  const offered = tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters }));
  return {
    model: connection.model,
    stream: true,
    max_tokens: maxTokens,
    ...thinking(connection, facts, messages, maxTokens),
    ...(vendorOf(connection) === "openrouter" && { session_id: cacheKey(request) }),
    // At the top level, it marks the last block. A marker inside the messages would have to move, and so rewrite them.
    cache_control: CACHE_MARKER,
    ...(offered.length > 0 && { tools: offered }),
    // This marker keeps the system prompt cached through a compaction, and into the next session.
    ...(system.trim() && { system: [{ type: "text", text: system, cache_control: CACHE_MARKER }] }),
  };
}

function defaultMaxTokens({ maxOutput, contextWindow }: ModelFacts): number {
  if (!maxOutput || !contextWindow) return USUAL_OUTPUT;
  return Math.min(maxOutput, Math.floor(contextWindow * OUTPUT_SHARE), MOST_OUTPUT);
}

function thinking(connection: Connection, facts: ModelFacts, messages: readonly Message[], maxTokens: number): object {
  const effort = facts.efforts?.[connection.effort] ?? connection.effort;
  if (vendorOf(connection) === "deepseek") return { output_config: { effort } };
  if (facts.adaptiveThinking)
    return { thinking: { type: "adaptive", display: "summarized" }, output_config: { effort } };
  if (facts.maker !== "anthropic" || !facts.reasons) return {};
  const budget = Math.min(BUDGETS[connection.effort], Math.floor(maxTokens * 0.75));
  if (budget < SMALLEST_BUDGET || beganWithoutThinking(connection, messages)) return {};
  return { thinking: { type: "enabled", budget_tokens: budget } };
}

/** With a thinking budget, the turn's first reply must start with signed thinking. One by another model does not. */
function beganWithoutThinking(connection: Connection, messages: readonly Message[]): boolean {
  const asked = messages.findLastIndex((message, i) => message.type === "user" && messages[i - 1]?.type !== "report");
  const first = messages[asked + 1];
  return first?.type === "assistant" && partsOf(first, connection)[0]?.type !== "reasoning";
}

function unsigned(data: unknown): { data: unknown } | undefined {
  const slots = slotsIn(data);
  const signed = slots.some(
    ({ type, fields = {} }) =>
      type === "reasoning" && ("data" in fields || ("signature" in fields && fields.signature)),
  );
  return signed ? { data: slots.filter(({ type }) => type !== "reasoning") } : undefined;
}

interface Turn {
  role: "user" | "assistant";
  content: object[];
}

/** Roles alternate, so reports and the user's messages that follow them share one turn. */
function anthropicMessages(connection: Connection, messages: readonly Message[], atStart: boolean): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    const role = message.type === "assistant" ? "assistant" : "user";
    const content = blocksOf(connection, message);
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else turns.push({ role, content });
  }
  if (atStart && turns[0]?.role === "assistant") turns.unshift({ role: "user", content: textAndImages("") });
  return turns;
}

function blocksOf(connection: Connection, message: Message): object[] {
  if (message.type === "assistant") return partsOf(message, connection).map(partBlock);
  const content = textAndImages(message.text, message.images);
  if (message.type === "user") return content;
  return [{ type: "tool_result", tool_use_id: message.id, content, ...(message.ok === false && { is_error: true }) }];
}

function partBlock(part: Part): object {
  if (part.type === "reasoning") return part.fields;
  if (part.type === "text") return { type: "text", text: part.text };
  return { type: "tool_use", id: part.call.id, name: part.call.name, input: argumentsOf(part.call) ?? {} };
}

function textAndImages(text: string, images: readonly Image[] = []): object[] {
  const blocks = [...(text.trim() ? [{ type: "text", text }] : []), ...images.map(imageBlock)];
  return blocks.length > 0 ? blocks : [{ type: "text", text: NOTHING }];
}

function imageBlock({ fileId, mediaType, data }: Image): object {
  const source = fileId ? { type: "file", file_id: fileId } : { type: "base64", media_type: mediaType, data };
  return { type: "image", source };
}
