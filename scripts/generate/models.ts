// The model catalogue, from the lists of @earendil-works/pi-ai. To renew it, update that package.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Maker, type ModelFacts, plainName } from "#model/providers/catalogue/facts.ts";
import type { Effort, Price, Rates, Wire } from "#model/providers/provider.ts";
import { emit, ROOT } from "./emit.ts";

const DATA = join(ROOT, "node_modules/@earendil-works/pi-ai/dist/providers/data");

// A model's name alone is looked for in this order.
const MAKERS_LISTS = ["anthropic", "openai", "google", "deepseek", "minimax", "moonshotai", "zai", "xai", "meta"];
const OTHER_LISTS = [
  ...["openrouter", "amazon-bedrock", "azure", "google-vertex", "mistral", "groq", "qwen-token-plan"],
  ...["minimax-cn", "moonshotai-cn", "together", "fireworks", "cerebras", "vercel-ai-gateway"],
];
/** Hosts that the lists do not name. */
const MORE_HOSTS = [["api.minimax.cn", "minimax-cn"]];

const MAKERS: readonly [RegExp, Maker][] = [
  [/^claude/, "anthropic"],
  [/^(gpt|o\d|codex|chat-latest)/, "openai"],
  [/^(gemini|gemma|deep-research)/, "google"],
  [/^deepseek/, "deepseek"],
  [/^minimax/, "minimax"],
  [/^kimi/, "moonshot"],
  [/^glm/, "zai"],
  [/^qwen/, "qwen"],
  [/^grok/, "xai"],
  [/^[a-z]+(stral|xtral)/, "mistral"],
];
/** GPT-5.4 and all after it, and the Codex and Pro models. */
const NEEDS_RESPONSES = /^gpt-(5-([4-9]|\d\d)\b|[6-9]|\d\d|daybreak)|^(gpt|o\d).*-(codex|pro)\b/;

const WIRES: Readonly<Record<string, Wire>> = {
  "anthropic-messages": "anthropic",
  "openai-completions": "chat",
  "openai-responses": "responses",
  "azure-openai-responses": "responses",
};

/** For each of our efforts, the source's levels that can stand for it, the best first. */
const LEVELS: Readonly<Record<Effort, readonly string[]>> = {
  low: ["low", "medium", "high", "xhigh", "max"],
  medium: ["medium", "high", "low", "xhigh", "max"],
  high: ["high", "xhigh", "max", "medium", "low"],
  max: ["max", "xhigh", "high", "medium", "low"],
};

const rates = z.object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() });
const listedModel = z.object({
  id: z.string(),
  api: z.string(),
  baseUrl: z.string(),
  reasoning: z.boolean(),
  input: z.array(z.string()),
  contextWindow: z.number(),
  maxTokens: z.number(),
  cost: rates.extend({ tiers: z.array(rates.extend({ inputTokensAbove: z.number() })).optional() }),
  thinkingLevelMap: z.record(z.string(), z.string().nullable()).default({}),
  compat: z
    .object({
      forceAdaptiveThinking: z.boolean(),
      supportsReasoningEffort: z.boolean(),
      requiresReasoningContentOnAssistantMessages: z.boolean(),
      thinkingFormat: z.string(),
      maxTokensField: z.string(),
      cacheControlFormat: z.string(),
    })
    .partial()
    .default({}),
});
type ListedModel = z.infer<typeof listedModel>;

/** The shortest id first, so that a plain name finds the model itself before a variant such as `:batch`. */
function readList(name: string): ListedModel[] {
  const byApi: Record<string, Record<string, { type: string }>> = JSON.parse(
    readFileSync(join(DATA, `${name}.json`), "utf8"),
  );
  return Object.values(byApi)
    .flatMap((models) => Object.values(models))
    .filter(({ type }) => type === "chat")
    .map((model) => listedModel.parse(model))
    .sort((a, b) => a.id.length - b.id.length);
}

function factsOf(model: ListedModel): ModelFacts {
  const { compat } = model;
  const name = plainName(model.id);
  // Bedrock's list leaves out how a model thinks.
  const original = originals.get(name) ?? model;
  const maker = MAKERS.find(([pattern]) => pattern.test(name))?.[1];
  return {
    maker,
    contextWindow: model.contextWindow,
    maxOutput: model.maxTokens,
    price: priceOf(model),
    images: model.input.includes("image") || undefined,
    reasons: model.reasoning || undefined,
    efforts: effortsOf(
      Object.keys(model.thinkingLevelMap).length > 0
        ? model
        : { ...model, thinkingLevelMap: original.thinkingLevelMap },
    ),
    adaptiveThinking: compat.forceAdaptiveThinking || original.compat.forceAdaptiveThinking || undefined,
    needsResponses: NEEDS_RESPONSES.test(name) || undefined,
    needsReasoningContent: compat.requiresReasoningContentOnAssistantMessages || undefined,
    server: {
      wire: WIRES[model.api],
      thinkingFormat: compat.thinkingFormat,
      maxTokensField: compat.maxTokensField,
      cacheMarkers: compat.cacheControlFormat === "anthropic" || undefined,
    },
  };
}

/** The source writes 0 for a price that it does not know, as with a router or a subscription. */
function priceOf({ cost }: ListedModel): Price | undefined {
  if (cost.input <= 0 && cost.output <= 0) return undefined;
  const tiers = cost.tiers?.map((tier) => ({ above: tier.inputTokensAbove, ...ratesOf(tier) }));
  return { ...ratesOf(cost), tiers: tiers?.sort((a, b) => a.above - b.above) };
}

function ratesOf({ input, output, cacheRead, cacheWrite }: z.infer<typeof rates>): Rates {
  return { input, output, cachedInput: cacheRead || undefined, cacheWrite: cacheWrite || undefined };
}

/** In the source, null rules a level out, and the two levels above `high` exist only where they are named. */
function effortsOf({ reasoning, compat, thinkingLevelMap }: ListedModel): ModelFacts["efforts"] {
  if (!reasoning || compat.supportsReasoningEffort === false) return undefined;
  const words: Record<string, string | null> = { low: "low", medium: "medium", high: "high", ...thinkingLevelMap };
  const [low, medium, high, max] = Object.values(LEVELS).map((levels) =>
    levels.map((level) => words[level]).find(Boolean),
  );
  return low && medium && high && max ? { low, medium, high, max } : undefined;
}

const originals = new Map(["anthropic", "openai"].flatMap(readList).map((model) => [plainName(model.id), model]));
const lists = [...MAKERS_LISTS, ...OTHER_LISTS].map((name) => ({ name, models: readList(name) }));
const texts = lists.map(({ name, models }) => {
  const lines = models.map((model) => [model.id.toLowerCase(), plainName(model.id), JSON.stringify(factsOf(model))]);
  return [name, `\n${lines.map((line) => line.join("\t")).join("\n")}\n`];
});
const hosts = new Map(
  lists.flatMap(({ name, models }) => models.map(({ baseUrl }) => [URL.parse(baseUrl)?.hostname, name] as const)),
);
hosts.delete(undefined);

emit(
  "src/model/providers/catalogue/generated/models.ts",
  `export const MAKERS_LISTS: readonly string[] = ${JSON.stringify(MAKERS_LISTS)};

export const LIST_BY_HOST: ReadonlyMap<string, string> = new Map(${JSON.stringify([...hosts, ...MORE_HOSTS])});

export const LISTS: ReadonlyMap<string, string> = new Map(${JSON.stringify(texts, null, 2)});`,
);
