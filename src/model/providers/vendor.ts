// Tells whose server a connection reaches, since some need special handling for every model.
import type { Connection } from "./provider.ts";

const DOMAINS = {
  anthropic: ["api.anthropic.com"],
  azure: ["openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"],
  deepseek: ["api.deepseek.com"],
  gemini: ["generativelanguage.googleapis.com"],
  kimi: ["api.moonshot.ai", "api.moonshot.cn"],
  lmstudio: [],
  mistral: ["mistral.ai"],
  ollama: ["ollama.com"],
  openai: ["api.openai.com"],
  openrouter: ["openrouter.ai"],
  vertex: ["aiplatform.googleapis.com"],
  xai: ["api.x.ai"],
} as const;

export type Vendor = keyof typeof DOMAINS;

const VENDORS = Object.keys(DOMAINS) as Vendor[];

/** By the base's host, or else by the provider's name, since a proxy may stand in front of the vendor. */
export function vendorOf({ provider, base }: Pick<Connection, "provider" | "base">): Vendor | undefined {
  return vendorAt(base) ?? VENDORS.find((vendor) => vendor === provider);
}

/** By the host alone. */
export function vendorAt(base: string): Vendor | undefined {
  const host = `.${URL.parse(base)?.hostname}`;
  return VENDORS.find((vendor) => DOMAINS[vendor].some((domain) => host.endsWith(`.${domain}`)));
}

export function isDeepSeek(connection: Connection): boolean {
  return vendorOf(connection) === "deepseek";
}
