// The built-in providers, and the wire and context window that a model gets when the user names none.
import { modelFacts } from "./catalogue/lookup.ts";
import type { Connection, Wire } from "./provider.ts";
import { vendorAt } from "./vendor.ts";

type Extras =
  | "headers"
  | "extraBody"
  | "maxTokens"
  | "maxTokensField"
  | "proxy"
  | "retries"
  | "uploadImages"
  | "uploadExpiryHours"
  | "uploadCleanupDays"
  | "price"
  | "bearer"
  | "chatgptPlan"
  | "server";

/** A `{name}` in the base stands for a part that differs by account, such as a region. */
export interface ProviderPreset extends Pick<Connection, "wire" | "base" | Extras> {
  model?: string;
  /** The default model at any base but the provider's own. */
  modelElsewhere?: string;
  /** For every model, or by a model's name. */
  contextWindow?: number | Readonly<Record<string, number>>;
  /** With neither a variable nor a command, the provider works without a key. */
  keyVariable?: string;
  /** A second variable that the vendor's own clients read. */
  otherKey?: { variable: string; bearer?: boolean };
  keyCommand?: string;
  keyCommandSeconds?: number;
  /** The same vendor in another region or plan. A key works at only one of the two. */
  counterpart?: string;
  /** The user named the wire, so no model changes it. */
  fixedWire?: boolean;
}

export const DEFAULT_PROVIDER = "minimax";

const MINIMAX = {
  wire: "chat",
  model: "MiniMax-M2.7",
  keyVariable: "MINIMAX_API_KEY",
  maxTokensField: "max_completion_tokens",
} as const;
const KIMI = { wire: "chat", model: "kimi-k2.7-code", keyVariable: "MOONSHOT_API_KEY" } as const;
const ZAI = { wire: "chat", model: "glm-5.3", keyVariable: "ZAI_API_KEY" } as const;
const QWEN = { wire: "chat", model: "qwen3.8-max", keyVariable: "DASHSCOPE_API_KEY" } as const;

/** These were built in from the first release. A later name may already belong to a provider of the user's own. */
const FIRST: Record<string, ProviderPreset> = {
  minimax: { ...MINIMAX, base: "https://api.minimax.cn/v1", counterpart: "minimax-global" },
  deepseek: {
    wire: "chat",
    base: "https://api.deepseek.com/v1",
    model: "deepseek-flash",
    keyVariable: "DEEPSEEK_API_KEY",
  },
  // Other servers are reached under this name, and many have only Chat Completions and older models.
  openai: {
    wire: "chat",
    base: "https://api.openai.com/v1",
    model: "gpt-6.2-sol",
    modelElsewhere: "gpt-4.1-mini",
    keyVariable: "OPENAI_API_KEY",
    maxTokensField: "max_completion_tokens",
  },
  anthropic: {
    wire: "anthropic",
    base: "https://api.anthropic.com/v1",
    model: "claude-sonnet-5-5",
    keyVariable: "ANTHROPIC_API_KEY",
    otherKey: { variable: "ANTHROPIC_AUTH_TOKEN", bearer: true },
  },
  openrouter: {
    wire: "chat",
    base: "https://openrouter.ai/api/v1",
    model: "anthropic/claude-sonnet-5.5",
    keyVariable: "OPENROUTER_API_KEY",
  },
  gemini: {
    wire: "chat",
    base: "https://generativelanguage.googleapis.com/v1beta/openai",
    model: "gemini-3.8-flash",
    keyVariable: "GEMINI_API_KEY",
    otherKey: { variable: "GOOGLE_API_KEY" },
  },
  ollama: { wire: "chat", base: "http://localhost:11434/v1", model: "gpt-oss:20b", server: "ollama" },
  // Started with one model, it answers to any name.
  "llama.cpp": { wire: "chat", base: "http://localhost:8080/v1", model: "default", server: "llama.cpp" },
};

const LATER: Record<string, ProviderPreset> = {
  lmstudio: { wire: "chat", base: "http://localhost:1234/v1", server: "lmstudio" },
  vllm: { wire: "chat", base: "http://localhost:8000/v1", server: "vllm" },
  "minimax-global": { ...MINIMAX, base: "https://api.minimax.io/v1", counterpart: "minimax" },
  kimi: { ...KIMI, base: "https://api.moonshot.ai/v1", counterpart: "kimi-cn" },
  "kimi-cn": { ...KIMI, base: "https://api.moonshot.cn/v1", counterpart: "kimi" },
  zai: { ...ZAI, base: "https://api.z.ai/api/paas/v4", counterpart: "zai-coding" },
  "zai-coding": { ...ZAI, base: "https://api.z.ai/api/coding/paas/v4", counterpart: "zai" },
  qwen: { ...QWEN, base: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", counterpart: "qwen-cn" },
  "qwen-cn": { ...QWEN, base: "https://dashscope.aliyuncs.com/compatible-mode/v1", counterpart: "qwen" },
  xai: { wire: "responses", base: "https://api.x.ai/v1", model: "grok-4.7", keyVariable: "XAI_API_KEY" },
  groq: {
    wire: "chat",
    base: "https://api.groq.com/openai/v1",
    model: "openai/gpt-oss-120b",
    keyVariable: "GROQ_API_KEY",
    maxTokensField: "max_completion_tokens",
  },
  mistral: {
    wire: "chat",
    base: "https://api.mistral.ai/v1",
    model: "mistral-medium-latest",
    keyVariable: "MISTRAL_API_KEY",
  },
  // The model is a deployment's name, which is the model's own unless its maker chose another.
  azure: {
    wire: "responses",
    base: "https://{resource}.openai.azure.com/openai/v1",
    model: "gpt-6.2-sol",
    keyVariable: "AZURE_OPENAI_API_KEY",
    maxTokensField: "max_completion_tokens",
  },
  bedrock: {
    wire: "anthropic",
    base: "https://bedrock-mantle.{region}.api.aws/anthropic/v1",
    model: "anthropic.claude-sonnet-5-5",
    keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
    bearer: true,
  },
  vertex: {
    wire: "chat",
    base: "https://aiplatform.googleapis.com/v1/projects/{project}/locations/global/endpoints/openapi",
    model: "google/gemini-3.8-flash",
    keyCommand: "gcloud auth print-access-token",
  },
  // A plan's models have a smaller window than the same models have with a key.
  chatgpt: {
    wire: "responses",
    base: "https://api.openai.com/v1",
    model: "gpt-6.2-sol",
    contextWindow: 272_000,
    chatgptPlan: true,
  },
};

export const PROVIDER_PRESETS: ReadonlyMap<string, ProviderPreset> = new Map(Object.entries({ ...FIRST, ...LATER }));

/**
 * What an entry in settings.json starts from. One with a base of its own may be older than the built-in provider of
 * its name, so it keeps the default wire, and gets the vendor's key only at the vendor's domain.
 */
export function presetUnder(name: string, base: string | undefined): ProviderPreset | undefined {
  const preset = PROVIDER_PRESETS.get(name);
  if (!preset || !base || !Object.hasOwn(LATER, name)) return preset;
  // An entry called chatgpt with a base of its own is meant for an API key.
  if (preset.chatgptPlan) return undefined;
  if (!preset.server && domainOf(base) !== domainOf(preset.base)) return undefined;
  return preset.wire === "anthropic" && base.endsWith("/anthropic/v1") ? preset : { ...preset, wire: "chat" };
}

function domainOf(base: string): string | undefined {
  return URL.parse(base)?.hostname.split(".").slice(-2).join(".");
}

/** Undefined when neither the user nor the catalogue says. */
export function windowOf(provider: string, preset: ProviderPreset, model: string): number | undefined {
  const { contextWindow = {}, base } = preset;
  if (typeof contextWindow === "number") return contextWindow;
  if (Object.hasOwn(contextWindow, model)) return contextWindow[model];
  return preset.server ? undefined : modelFacts({ provider, base, model })?.contextWindow;
}

/** The smaller of the configured window and the one that a local server has stated. */
export function windowInUse(
  configured: number | undefined,
  { serverWindow }: Pick<Connection, "serverWindow">,
): number | undefined {
  return configured && serverWindow ? Math.min(configured, serverWindow) : (configured ?? serverWindow);
}

/** `wire` is the preset's. Responses replaces Chat Completions at OpenAI itself, and for the models that need it. */
export function defaultWire(preset: Pick<Connection, "provider" | "wire" | "base" | "model">): Wire {
  if (preset.wire !== "chat") return preset.wire;
  if (vendorAt(preset.base) === "openai") return "responses";
  const facts = modelFacts(preset);
  // A router that lists the model on Chat Completions translates for it.
  return facts?.needsResponses && facts.server?.wire !== "chat" ? "responses" : "chat";
}
