// How one server and model depart from OpenAI's Chat Completions.
import type { ModelFacts } from "../catalogue/facts.ts";
import { modelFacts } from "../catalogue/lookup.ts";
import type { Connection } from "../provider.ts";
import { type Vendor, vendorAt, vendorOf } from "../vendor.ts";

export interface ChatDialect {
  vendor?: Vendor;
  maxTokensField: string;
  /** The fields that ask for reasoning. */
  reasoning(withTools: boolean): object;
  /** The field that takes a cache key. Many servers reject one that they do not know. */
  cacheKeyField?: string;
  /** Nothing is cached without Anthropic's `cache_control`. */
  cacheMarkers: boolean;
  idPattern: RegExp;
  /** A user's message may follow only the assistant's. */
  alternates: boolean;
  /** Every reply must have `reasoning_content`, whoever wrote it. */
  needsReasoningContent: boolean;
  /** A reply's first call must have a thought signature. */
  needsSignatures: boolean;
}

// These rules are in the chat templates of open weights, which go by names that no catalogue lists.
const MISTRAL_WEIGHTS = /(mi[sx]|dev|code|magi|pix|mini)s?tral/i;
const GEMMA_WEIGHTS = /gemma/i;

/** By the catalogue's `thinkingFormat`. */
const THINKING_ON: Readonly<Record<string, object>> = {
  deepseek: { thinking: { type: "enabled" } },
  zai: { thinking: { type: "enabled", clear_thinking: false } },
  qwen: { enable_thinking: true },
};

export function chatDialect(connection: Connection): ChatDialect {
  const { model } = connection;
  const facts = modelFacts(connection) ?? {};
  const vendor = vendorOf(connection);
  const mistral = vendor === "mistral" || MISTRAL_WEIGHTS.test(model);
  return {
    vendor,
    maxTokensField: connection.maxTokensField ?? maxTokensField(facts, vendor),
    reasoning: (withTools) => reasoningFields(connection, facts, vendor, withTools),
    cacheKeyField: cacheKeyField(connection, vendor),
    // The prefix is OpenRouter's own, so it also holds for a model that is newer than the catalogue.
    cacheMarkers: vendor === "openrouter" && (facts.server?.cacheMarkers ?? /^~?anthropic\//.test(model)),
    idPattern: mistral ? /^[a-z\d]{9}$/i : idPattern(facts, vendor),
    alternates: mistral || GEMMA_WEIGHTS.test(model),
    needsReasoningContent: vendor === "deepseek" || Boolean(facts.needsReasoningContent && vendor !== "mistral"),
    needsSignatures: vendor === "gemini" || (vendor === "vertex" && facts.maker === "google"),
  };
}

function maxTokensField({ server, maker, reasons }: ModelFacts, vendor: Vendor | undefined): string {
  if (server?.maxTokensField) return server.maxTokensField;
  if (vendor === "ollama" || vendor === "lmstudio") return "max_tokens";
  return vendor === "openai" || (maker === "openai" && reasons) ? "max_completion_tokens" : "max_tokens";
}

function reasoningFields({ effort }: Connection, facts: ModelFacts, vendor: Vendor | undefined, withTools: boolean) {
  const { server, maker } = facts;
  const word = facts.efforts?.[effort].toLowerCase();
  // OpenRouter takes an effort for any model, and drops it where it does not apply.
  if (vendor === "openrouter") return { reasoning: { effort: word ?? (effort === "max" ? "high" : effort) } };
  if (facts.needsResponses && withTools) return {};
  const thinking = facts.reasons && THINKING_ON[server?.thinkingFormat ?? ""];
  if (vendor === "deepseek") return { ...thinking, reasoning_effort: word ?? effort };
  // Other makers' efforts are known only for the servers that list the model, and for the wire that they list it on.
  const takesEffort = maker === "openai" || maker === "google" || (server && server.wire !== "anthropic");
  return { ...thinking, reasoning_effort: takesEffort ? word : undefined };
}

function cacheKeyField({ base }: Connection, vendor: Vendor | undefined): string | undefined {
  if (vendor === "openrouter") return "session_id";
  // Through OPENAI_BASE_URL, the provider called openai may be any server.
  const known = vendor === "openai" ? vendorAt(base) : vendor;
  return known && ["openai", "azure", "mistral", "kimi"].includes(known) ? "prompt_cache_key" : undefined;
}

function idPattern({ maker }: ModelFacts, vendor: Vendor | undefined): RegExp {
  if (maker === "openai" || vendor === "openai" || vendor === "azure") return /^.{1,40}$/;
  return maker === "anthropic" ? /^[\w-]+$/ : /./;
}
