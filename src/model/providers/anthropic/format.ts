// Anthropic's Messages API.
import type { Message } from "#log/entry.ts";
import { cacheKey } from "../cache-key.ts";
import type { ModelFacts } from "../catalogue/facts.ts";
import { modelFacts } from "../catalogue/lookup.ts";
import { vendorOf } from "../dialect.ts";
import { partsOf, slotsIn } from "../layout.ts";
import type { Connection, Effort, ModelRequest } from "../provider.ts";
import type { WireFormat } from "../stream-reply.ts";
import { anthropicMessages } from "./messages.ts";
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
    headers,
    fields: (request) => fields(connection, facts, request),
    list: "messages",
    ids: { pattern: /^[\w-]{1,64}$/, unique: true },
    items: (messages, start) => anthropicMessages(connection, messages, start !== undefined),
    // Such a model refuses a history without its reasoning, so it cannot be binding it to a prefix.
    unsigned: vendor === "deepseek" || facts.needsReasoningContent ? () => undefined : unsigned,
    reader: (current, draft) => new AnthropicReader(current, draft, needsSignatures),
  };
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
    // This one lasts through a compaction, and into the next session.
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

/** With a budget, a run of calls must open with signed thinking, which another model's cannot, nor one that lost it. */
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
