// Which provider, base, model, effort and key a run uses.
import { ConfigError } from "#guards/config/config-error.ts";
import {
  DEFAULT_PROVIDER,
  defaultWire,
  PROVIDER_PRESETS,
  type ProviderPreset,
  windowOf,
} from "#model/providers/presets.ts";
import { type Connection, type Effort, WIRES } from "#model/providers/provider.ts";
import type { Environment } from "#system/process/environment.ts";
import { blanksIn } from "./base.ts";
import { firstBase, type GivenBase, vendorBase, vendorVariable, WrongBase } from "./base-variables.ts";
import { chooseWord } from "./choice.ts";
import { keysInFile } from "./credentials.ts";
import { credentialVariables, expandHeaders, writtenCredentials } from "./headers.ts";
import { findKey, type KeySource, keyRenewal, readKey } from "./key-source.ts";
import { CUSTOM_PROVIDER, chooseProvider, keyedProviders, variablesOf } from "./provider-choice.ts";
import { type Settings, setting } from "./settings.ts";

export interface ConnectionFlags {
  provider?: string;
  wire?: string;
  model?: string;
  effort?: string;
  "api-base"?: string;
  "api-key"?: string;
}

/** A connection whose key is still to be read, and may be missing. */
export interface Endpoint extends Omit<Connection, "key"> {
  keySource?: KeySource;
  needsKey: boolean;
  keyVariable: string;
  /** The base is the provider's, and not one from a flag or a variable. */
  usualBase: boolean;
  /** The flag or variable that gave the base. */
  baseFrom?: string;
  /** No provider was chosen and several have a key, so a user who is there should be asked. */
  undecided?: boolean;
}

/** Begins the name of a provider that is a plugin. */
export const PLUGIN_PROVIDER = "plugin:";

/** The variables that give a base or a model to whichever provider is in use. */
export const RUN_VARIABLES = [
  "CST_API_BASE",
  "OPENAI_BASE_URL",
  "OPENAI_API_BASE",
  "API_BASE_URL",
  "CST_MODEL",
  "OPENAI_MODEL",
  "API_MODEL",
];

export function findEndpoint(flags: ConnectionFlags, env: Environment, settings: Settings, config: string): Endpoint {
  const plugin = settings.providerPlugin && PLUGIN_PROVIDER + settings.providerPlugin;
  const asked = flags.provider || env.CST_PROVIDER;
  if (plugin && (!asked || asked === plugin)) return pluginEndpoint(plugin, flags, env, settings);
  const { providers } = settings;
  const names = [...providers.keys()];
  const named = chooseWord({ "--provider": flags.provider, CST_PROVIDER: env.CST_PROVIDER }, names);
  const last = named ? undefined : chooseWord({ "provider in settings.json": settings.provider }, names);
  const ownBase = firstBase({ "--api-base": flags["api-base"], CST_API_BASE: env.CST_API_BASE });
  const given = ownBase ?? sharedBase(env, () => Boolean(named ?? last ?? keyedProviders(providers, env)[0]));
  const keyAt = (provider: string, base: string, preset: ProviderPreset, gateway = false): KeySource | undefined =>
    findKey({ provider, base }, preset, { given: flags["api-key"], env, config, gateway });
  const defaultKeyFrom = (): string | undefined => {
    const preset = providers.get(DEFAULT_PROVIDER);
    return preset && keyAt(DEFAULT_PROVIDER, given?.base ?? preset.base, preset)?.from;
  };
  const choice = named ? { provider: named } : chooseProvider({ given, last, env, providers, defaultKeyFrom });
  const provider = choice.provider ?? CUSTOM_PROVIDER;
  const own = choice.provider === undefined ? undefined : providers.get(provider);

  const vendors = own && !ownBase ? vendorBase(provider, own, env) : undefined;
  const source = vendors ?? given;
  const base = source?.base ?? own?.base ?? "";
  const usualBase = vendors !== undefined || base === own?.base;
  const preset = presetAt(base, own, { named: named !== undefined, byVendor: vendors !== undefined });
  const keySource = keyAt(provider, base, preset, vendors !== undefined);
  const usualModel = own ? defaultModel(provider, own, base) : "default";
  const model = givenModel(flags, env) || (own && lastModel(settings, provider)) || usualModel || "";
  const fixedWire = chooseWord({ "--wire": flags.wire }, WIRES) ?? (preset.fixedWire ? preset.wire : undefined);
  return {
    ...settingsOf(preset),
    provider,
    wire: fixedWire ?? defaultWire({ provider, wire: preset.wire, base, model }),
    presetWire: fixedWire ? undefined : preset.wire,
    base,
    usualBase,
    baseFrom: source?.from,
    undecided: choice.undecided,
    model,
    effort: findEffort(flags, env, settings),
    contextWindow: windowOf(provider, { ...preset, base }, model),
    keySource,
    bearer: keySource && keySource.from === preset.otherKey?.variable ? preset.otherKey.bearer : preset.bearer,
    keyHint: keyHintOf(preset, settings),
    needsKey: Boolean(!own || preset.keyVariable || preset.keyCommand || preset.chatgptPlan) && !env.CST_REPLAY_SSE,
    keyVariable: preset.keyVariable ?? "CST_API_KEY",
  };
}

/** A provider at its own base. A base, model or key that was given for the whole run was meant for another. */
export function providerEndpoint(
  flags: Pick<ConnectionFlags, "provider" | "effort">,
  env: Environment,
  settings: Settings,
  config: string,
): Endpoint {
  const rest = Object.entries(env).filter(([name]) => ![...RUN_VARIABLES, "CST_API_KEY"].includes(name));
  return findEndpoint(flags, Object.fromEntries(rest), settings, config);
}

/** The same provider and key with another model, which may need another wire and have another window. */
export function withModel<Reached extends Omit<Connection, "key">>(
  connection: Reached,
  model: string,
  settings?: Settings,
): Reached {
  const { provider, base, presetWire, server } = connection;
  const preset = settings?.providers.get(provider);
  const contextWindow = preset?.base === base ? preset.contextWindow : undefined;
  const wire = presetWire ? defaultWire({ provider, wire: presetWire, base, model }) : connection.wire;
  const window = base ? windowOf(provider, { wire, base, server, contextWindow }, model) : undefined;
  return { ...connection, model, wire, contextWindow: window, serverWindow: undefined };
}

/**
 * The variables that other programs read too. Many a project sets API_BASE_URL to its own server, so where a provider
 * is chosen or has a key, it counts only beside API_MODEL.
 */
function sharedBase(env: Environment, providerIsChosen: () => boolean): GivenBase | undefined {
  const { OPENAI_BASE_URL, OPENAI_API_BASE, API_MODEL } = env;
  const API_BASE_URL = env.API_BASE_URL && (API_MODEL || !providerIsChosen()) ? env.API_BASE_URL : undefined;
  return firstBase({ OPENAI_BASE_URL, OPENAI_API_BASE, API_BASE_URL });
}

/** The provider's settings that hold at `base`. Its key command and headers go elsewhere only when it was named. */
function presetAt(
  base: string,
  own: ProviderPreset | undefined,
  { named, byVendor }: { named: boolean; byVendor: boolean },
): ProviderPreset {
  if (own && (named || base === own.base || (byVendor && blanksIn(own.base).length > 0))) return own;
  if (own && byVendor) return { ...own, keyCommand: undefined, headers: undefined };
  // Ollama silently truncates a long request, so it is recognised by its port, whatever the provider's name.
  const server = URL.parse(base)?.port === "11434" ? "ollama" : undefined;
  return { wire: "chat", base, keyVariable: own?.keyVariable, server };
}

/** The preset's fields that a connection carries unchanged. */
function settingsOf(preset: ProviderPreset): Partial<Omit<Connection, "key">> {
  const { keyVariable: _a, otherKey: _b, keyCommand: _c, keyCommandSeconds: _d, ...rest } = preset;
  const { modelElsewhere: _e, counterpart: _f, fixedWire: _g, contextWindow: _h, ...settings } = rest;
  return settings;
}

function keyHintOf({ counterpart, chatgptPlan }: ProviderPreset, { providers }: Settings): string | undefined {
  if (chatgptPlan) return "Sign in again with cst-ptc setup.";
  const base = counterpart && providers.get(counterpart)?.base;
  return base && `A key works in one region or plan only: for one from ${base}, the provider is ${counterpart}.`;
}

function defaultModel(provider: string, { model, modelElsewhere }: ProviderPreset, base: string): string | undefined {
  const builtIn = PROVIDER_PRESETS.get(provider);
  return model === builtIn?.model && base !== builtIn?.base ? (modelElsewhere ?? model) : model;
}

function givenModel(flags: ConnectionFlags, env: Environment): string | undefined {
  return flags.model || env.CST_MODEL || env.OPENAI_MODEL || env.API_MODEL;
}

/** The plugin makes its own requests, so there is no address to reach and no key to find. */
function pluginEndpoint(provider: string, flags: ConnectionFlags, env: Environment, settings: Settings): Endpoint {
  return {
    provider,
    wire: "chat",
    base: "",
    usualBase: true,
    model: flags.model || env.CST_MODEL || lastModel(settings, provider) || "default",
    effort: findEffort(flags, env, settings),
    needsKey: false,
    keyVariable: "CST_API_KEY",
  };
}

function lastModel({ models }: Settings, provider: string): string | undefined {
  return Object.hasOwn(models, provider) ? models[provider] : undefined;
}

function findEffort(flags: ConnectionFlags, env: Environment, { effort }: Settings): Effort {
  return setting("effort", { flags, env, file: { effort } });
}

export function lacksKey({ needsKey, keySource }: Endpoint): boolean {
  return needsKey && !keySource;
}

/** Whether a user who is there must be asked something before a session can start. */
export function needsSetUp(endpoint: Endpoint): boolean {
  return lacksKey(endpoint) || endpoint.undecided === true || isIncomplete(endpoint);
}

/** A provider's base has a blank in it, or it has no model. */
export function isIncomplete({ base, usualBase, model }: Endpoint): boolean {
  return blanksIn(base).length > 0 || (usualBase && !model);
}

/** This is where a key command runs, or the keychain is opened. */
export function withKey(endpoint: Endpoint, env: Environment): Connection {
  if (blanksIn(endpoint.base).length > 0) throw new ConfigError(missingBase(endpoint));
  if (lacksKey(endpoint)) throw new ConfigError(missingKey(endpoint, env));
  const { keySource, needsKey: _a, keyVariable: _b, usualBase: _c, baseFrom: _d, undecided: _e, ...rest } = endpoint;
  const { headers, ...connection } = rest;
  const { provider, model } = connection;
  if (!model)
    throw new ConfigError(`${provider} has no model. Pass -m, or set providers.${provider}.model in settings.json.`);
  // A replay sends nothing, so it opens no secret.
  if (env.CST_REPLAY_SSE) return { ...connection, key: keySource && "key" in keySource ? keySource.key : "" };
  return {
    ...connection,
    headers: headers && expandHeaders(headers, provider, env),
    key: keySource ? readKey(keySource, env) : "",
    renewKey: keySource && keyRenewal(keySource, env, connection),
  };
}

export interface ProviderStatus {
  name: string;
  base: string;
  model: string;
  key: "set" | "missing" | "not needed";
}

/** Each provider at its own base. It runs no command and opens no keychain. */
export function listProviders(env: Environment, settings: Settings, config: string): ProviderStatus[] {
  return [...settings.providers].map(([provider, { base, model = "" }]) => {
    try {
      return statusOf(providerEndpoint({ provider }, env, settings, config));
    } catch (error) {
      // A wrong variable of one vendor is reported when that provider is used.
      if (!(error instanceof WrongBase)) throw error;
      return { name: provider, base, model, key: "missing" };
    }
  });
}

export function statusOf({ provider, base, model, keySource, needsKey }: Endpoint): ProviderStatus {
  const without = needsKey ? "missing" : "not needed";
  // A built-in key command is of no use until the base is known.
  const isSet = keySource && ("command" in keySource ? blanksIn(base).length === 0 : true);
  return { name: provider, base, model, key: isSet ? "set" : without };
}

/** The variables that hold any provider's key, in use or not: commands must not inherit them. */
export function keyVariables({ providers }: Settings): string[] {
  return [...providers.values()].flatMap((preset) => [
    ...variablesOf(preset),
    ...(preset.headers ? credentialVariables(preset.headers) : []),
  ]);
}

export function missingBase({ provider, base }: Endpoint): string {
  const variable = vendorVariable(provider);
  const cure = variable ? `Set ${variable}, or run cst-ptc setup.` : "Run cst-ptc setup.";
  return `${provider} has no address yet: ${base} needs your ${blanksIn(base).join(" and ")}. ${cure}`;
}

function missingKey(
  { provider, base, usualBase, baseFrom, keyVariable, undecided, chatgptPlan }: Endpoint,
  env: Environment,
): string {
  if (chatgptPlan) return `You are not signed in with ChatGPT for ${base}. Run cst-ptc setup -P ${provider}.`;
  const keyed = keyedProviders(PROVIDER_PRESETS, env);
  const offers = keyed.map(({ provider, variable }) => ` ${variable} is set: pass -P ${provider} to use it.`).join("");
  if (undecided) return `Several providers have a key, and none is chosen.${offers || " Choose one with -P."}`;
  const where = `${base}${baseFrom && baseFrom !== "--api-base" ? ` (from ${baseFrom})` : ""}`;
  if (!usualBase)
    return `There is no API key for ${where}. Set CST_API_KEY, or pass --api-key ("none" if it needs none).`;
  const whose = baseFrom ? `${provider} at ${where}` : provider;
  return `There is no API key for ${whose}. Set ${keyVariable}, or run cst-ptc setup.${offers}`;
}

/** A shorter one is likely a placeholder, such as "your-api-key", which a project's files may hold too. */
const SHORTEST_KEY = 16;

/** Credentials that a session does not use, and that a pasted text or a command's output may hold all the same. */
export function otherKeys(settings: Settings, config: string, env: Environment): string[] {
  const inVariables = keyVariables(settings).map((name) => env[name] ?? "");
  const inHeaders = [...settings.providers.values()].flatMap(({ headers }) =>
    headers ? writtenCredentials(headers) : [],
  );
  const keys = [...keysInFile(config), ...inVariables, ...inHeaders].map((key) => key.trim());
  return [...new Set(keys)].filter((key) => key.length >= SHORTEST_KEY);
}
