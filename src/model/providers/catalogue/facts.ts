// What the model catalogue says of one model. The generator writes these, and `modelFacts` reads them.
import type { Effort, Price, Wire } from "../provider.ts";

export type Maker =
  "anthropic" | "openai" | "google" | "deepseek" | "minimax" | "moonshot" | "zai" | "qwen" | "xai" | "mistral";

export interface ModelFacts {
  /** Who trained it, whoever serves it. */
  maker?: Maker;
  /** In tokens. */
  contextWindow?: number;
  /** The most tokens in one reply. */
  maxOutput?: number;
  price?: Price;
  images?: true;
  reasons?: true;
  /** The model's own word for each of our efforts. Absent when it takes no such word. */
  efforts?: Record<Effort, string>;
  /** On Anthropic's wire it takes `thinking: adaptive` and an effort. Other models that reason take a token budget. */
  adaptiveThinking?: true;
  /** Chat Completions refuses it, or refuses it tools together with an effort. */
  needsResponses?: true;
  /** Every earlier reply must carry `reasoning_content`, even an empty one. */
  needsReasoningContent?: true;
  /** What this provider's server wants for the model. Absent when the model was found by its name alone. */
  server?: ServerFacts;
}

interface ServerFacts {
  /** Absent when the provider's preferred API is none of ours. */
  wire?: Wire;
  /** How thinking is asked for on the chat wire, such as "deepseek", "zai", "qwen" or "openrouter". */
  thinkingFormat?: string;
  maxTokensField?: string;
  /** On the chat wire it caches only at Anthropic's `cache_control` markers. */
  cacheMarkers?: true;
}

/**
 * A model's name without what a gateway or a cloud adds: `us.anthropic.claude-opus-4-5-20251101-v1:0` and
 * `anthropic/claude-opus-4.5:nitro` are both `claude-opus-4-5`.
 */
export function plainName(model: string): string {
  return model
    .toLowerCase()
    .replace(/^.*\//, "")
    .replace(/^(?:[a-z-]+\.)+(?=[a-z])/, "")
    .replace(/:(?=[\d.]+b\b)/, "-")
    .replace(/(?:-v?\d)?:\d$|[:@[].*/, "")
    .replace(/-20\d\d-?\d\d-?\d\d$/, "")
    .replaceAll(".", "-");
}
