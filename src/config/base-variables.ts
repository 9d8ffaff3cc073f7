// The flag and the variables that say where the API is.
import { ConfigError } from "#guards/config/config-error.ts";
import { PROVIDER_PRESETS, type ProviderPreset } from "#model/providers/presets.ts";
import type { Environment } from "#system/process/environment.ts";
import { BASE_WANTED, tidyBase } from "./base.ts";
import { firstGiven, type Sources } from "./choice.ts";

export interface GivenBase {
  from: string;
  base: string;
}

export class WrongBase extends ConfigError {}

interface VendorVariable {
  /** The first that is set counts. */
  names: readonly string[];
  toBase(value: string, env: Environment): string;
}

/** The variables that each vendor's own clients read. */
const VENDOR_VARIABLES: ReadonlyMap<string, VendorVariable> = new Map<string, VendorVariable>([
  ["anthropic", { names: ["ANTHROPIC_BASE_URL"], toBase: (url) => endingIn("/v1", url) }],
  ["ollama", { names: ["OLLAMA_HOST"], toBase: (host) => endingIn("/v1", ollamaUrl(host)) }],
  [
    "azure",
    {
      names: ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL"],
      toBase: (url) => endingIn("/openai/v1", url.replace(/\/openai(\/deployments\/.*|\/?)$/, "")),
    },
  ],
  [
    "bedrock",
    {
      names: ["AWS_REGION", "AWS_DEFAULT_REGION"],
      toBase: (region) => `https://bedrock-mantle.${region}.api.aws/anthropic/v1`,
    },
  ],
  ["vertex", { names: ["GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT"], toBase: vertexBase }],
]);

export function firstBase(sources: Sources): GivenBase | undefined {
  const given = firstGiven(sources);
  return given && checked(given.from, given.value, given.value);
}

/** The provider's base by its vendor's variable. A base in settings.json comes before that. */
export function vendorBase(provider: string, { base }: ProviderPreset, env: Environment): GivenBase | undefined {
  const variable = base === PROVIDER_PRESETS.get(provider)?.base ? VENDOR_VARIABLES.get(provider) : undefined;
  const given = variable && firstGiven(Object.fromEntries(variable.names.map((name) => [name, env[name]])));
  return given && checked(given.from, given.value, variable.toBase(given.value, env));
}

export function vendorVariable(provider: string): string | undefined {
  return VENDOR_VARIABLES.get(provider)?.names[0];
}

function checked(from: string, value: string, url: string): GivenBase {
  const base = tidyBase(url);
  if (base) return { from, base };
  if (value.includes("@")) throw new WrongBase(`${from} holds a password. Take it out, and use --api-key.`);
  const cure = url.startsWith(value) ? `Give ${BASE_WANTED}.` : "No address can be made of it: correct it.";
  throw new WrongBase(`${from} cannot be "${value.replace(/\?.*/s, "?…")}". ${cure}`);
}

function endingIn(route: string, url: string): string {
  const base = tidyBase(url) ?? url;
  return base.endsWith(route) ? base : base + route;
}

/** Ollama takes `host`, `:port`, `host:port` or a URL. A server that listens on every address is reached on loopback. */
function ollamaUrl(host: string): string {
  const [, scheme, name = "", port, path] = /^(\w+:\/\/)?(\[.*\]|[^:/]*)(:\d+)?(.*)$/s.exec(host) ?? [];
  const reachable = ["", "0.0.0.0", "[::]"].includes(name) ? "127.0.0.1" : name;
  return `${scheme ?? "http://"}${reachable}${port ?? (scheme ? "" : ":11434")}${path}`;
}

function vertexBase(project: string, env: Environment): string {
  const location = env.GOOGLE_CLOUD_LOCATION?.trim() || "global";
  const regional = ["us", "eu"].includes(location) ? `aiplatform.${location}.rep` : `${location}-aiplatform`;
  const host = location === "global" ? "aiplatform" : regional;
  return `https://${host}.googleapis.com/v1/projects/${project}/locations/${location}/endpoints/openapi`;
}
