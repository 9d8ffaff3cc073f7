// Which provider a run uses when no flag or variable names one.

import { DEFAULT_PROVIDER, type ProviderPreset } from "#model/providers/presets.ts";
import type { Environment } from "#system/process/environment.ts";
import type { GivenBase } from "./base-variables.ts";
import type { Settings } from "./settings.ts";

/** The name of a server that is known only by its base. */
export const CUSTOM_PROVIDER = "custom";

interface ProviderChoice {
  /** Undefined for a server that is known only by its base. */
  provider?: string;
  /** Several providers have a key in the environment, and `provider` is only the default. */
  undecided?: boolean;
}

interface ProviderInputs {
  given?: GivenBase;
  /** The provider in settings.json. */
  last?: string;
  env: Environment;
  providers: Settings["providers"];
  /** Where the default provider would get its key, at the base in force. */
  defaultKeyFrom(): string | undefined;
}

export function chooseProvider(inputs: ProviderInputs): ProviderChoice {
  if (inputs.given) return { provider: providerAt(inputs.given, inputs) };
  return inputs.last ? { provider: inputs.last } : providerByKey(inputs);
}

/** A key in the environment does not pick the provider here, since that would send it to somebody else's server. */
function providerAt(
  { from, base }: GivenBase,
  { last, env, providers, defaultKeyFrom }: ProviderInputs,
): string | undefined {
  const names = [...(last ? [last] : []), ...providers.keys()];
  const owner = names.find((name) => providers.get(name)?.base === base);
  if (owner || last) return owner ?? last;
  // OpenAI's two variables belong together.
  if (from.startsWith("OPENAI_") && env.OPENAI_API_KEY) return "openai";
  const { origin, hostname } = new URL(base);
  const sameHost = names.find(
    (name) => origin.startsWith("https:") && providers.get(name)?.base.startsWith(`${origin}/`),
  );
  if (sameHost) return sameHost;
  // A gateway that is given MiniMax's key, and MiniMax's other hosts, go on getting its default model.
  const keyFrom = from === "API_BASE_URL" ? undefined : defaultKeyFrom();
  const hasOwnKey = keyFrom !== undefined && !["--api-key", "CST_API_KEY"].includes(keyFrom);
  return hasOwnKey || /(^|\.)minimaxi?\.\w+$/.test(hostname) ? DEFAULT_PROVIDER : undefined;
}

function providerByKey({ env, providers, defaultKeyFrom }: ProviderInputs): ProviderChoice {
  const keyed = keyedProviders(providers, env);
  const keyFrom = defaultKeyFrom();
  // A key that was given or saved for the default provider must not go to another.
  if (keyFrom && !keyed.some(({ variable }) => variable === keyFrom)) return { provider: DEFAULT_PROVIDER };
  if (keyed.length > 1) return { provider: DEFAULT_PROVIDER, undecided: true };
  return { provider: keyed[0]?.provider ?? (env.OLLAMA_HOST?.trim() ? "ollama" : DEFAULT_PROVIDER) };
}

/** The providers with a key in the environment. Of those that share a variable, only the first. */
export function keyedProviders(
  providers: Settings["providers"],
  env: Environment,
): { provider: string; variable: string }[] {
  const keyed = [...providers].flatMap(([provider, preset]) => {
    const variable = variablesOf(preset).find((name) => env[name]?.trim());
    return variable ? [{ provider, variable }] : [];
  });
  return keyed.filter((entry) => entry === keyed.find(({ variable }) => variable === entry.variable));
}

export function variablesOf({ keyVariable, otherKey }: ProviderPreset): string[] {
  return [keyVariable, otherKey?.variable].filter((name) => name !== undefined);
}
