// The models of an evaluation, each with what a trial needs to reach it.
import { type ConnectionFlags, findEndpoint, withKey } from "#config/connection.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { nearest } from "#guards/nearest.ts";
import { shownAddress } from "#model/providers/secrets.ts";
import { requirePrice } from "#platform/local/model.ts";
import type { Setup } from "#platform/local/setup.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Fixture } from "./fixture.ts";
import { digest } from "./plan.ts";

export interface Candidate {
  /** Its name in the results. */
  label: string;
  /** Where and how it is reached, for the record. */
  description: string;
  flags: readonly string[];
  /** A key from --api-key is passed here: any user of a machine can read a command line. */
  env: Environment;
  key: string;
  /** The fixtures' script that gives its replies. */
  script?: string;
}

const DEFAULT_SCRIPT = "solves";

/** Each name is MODEL, PROVIDER:MODEL, or PROVIDER for its default. No names means the model that a session would use. */
export function realCandidates(names: readonly string[], flags: ConnectionFlags, setup: Setup): Candidate[] {
  const { env, settings, folders } = setup;
  const choices = names.length > 0 ? names.map((name) => choiceOf(name, flags, setup)) : [flags];
  const endpoints = choices.map((choice) => ({
    choice,
    endpoint: findEndpoint(choice, env, settings, folders.config),
  }));
  const several = new Set(endpoints.map(({ endpoint }) => endpoint.provider)).size > 1;
  if (several && (flags["api-key"] || endpoints.some(({ endpoint }) => !endpoint.usualBase))) {
    throw new ConfigError(
      "One --api-key or API base cannot serve several providers. Give each its own with cst-ptc setup, or in its variable.",
    );
  }
  const candidates = endpoints.map(({ choice, endpoint }): Candidate => {
    const connection = withKey(endpoint, env);
    requirePrice(connection, setup.tuning);
    const { provider, model, base, wire, effort, key, extraBody, maxTokens, contextWindow } = connection;
    const options = digest([extraBody, maxTokens, contextWindow]);
    const { "api-key": given, ...rest } = choice;
    const keyEnv = given ? { [endpoint.keyVariable]: key } : {};
    const found = given && findEndpoint(rest, { ...env, ...keyEnv }, settings, folders.config).keySource;
    if (found && !("key" in found && found.key === key)) {
      throw new ConfigError(`Trials would take the key from ${found.from}, not from --api-key. Leave out the flag.`);
    }
    const named = Boolean(choice.provider) || endpoint.usualBase;
    // Pinned, so that a choice made in another session meanwhile changes nothing.
    const pinned = { provider: named && provider, model, effort, wire: choice.wire, "api-base": choice["api-base"] };
    return {
      label: named ? `${provider}:${model}` : model,
      description: `${shownAddress(base).replace(/\?.*/s, "") || "a plugin"}, ${wire} wire, effort ${effort}, options ${options}`,
      flags: Object.entries(pinned).flatMap(([name, value]) => (value ? `--${name}=${value}` : [])),
      env: keyEnv,
      key,
    };
  });
  return [...new Map(candidates.map((candidate) => [candidate.label, candidate])).values()];
}

function choiceOf(name: string, flags: ConnectionFlags, { settings, env }: Setup): ConnectionFlags {
  const [first = "", ...rest] = name.split(":");
  const providers = [...settings.providers.keys()];
  const provider = providers.find((known) => known.toLowerCase() === first.toLowerCase());
  if (provider) return { ...flags, provider, model: rest.join(":") || undefined };
  // A model's own name may hold a colon, as Ollama's do, but then something else must say where it is.
  const placed = flags.provider || flags["api-base"] || env.CST_PROVIDER || env.CST_API_BASE;
  if (rest.length === 0 || placed) return { ...flags, model: name };
  const meant = nearest(first, providers);
  const cure = meant ? `Did you mean ${meant}?` : `Use one of ${providers.join(", ")}, or give --api-base.`;
  throw new ConfigError(`There is no provider ${first}, which ${name} names. ${cure}`);
}

/** Here the names are those of the fixtures' scripts. */
export function scriptedCandidates(names: readonly string[], fixtures: readonly Fixture[]): Candidate[] {
  const scripts = new Set(names.length > 0 ? names.map((name) => name.replace(/^scripted:/, "")) : [DEFAULT_SCRIPT]);
  return [...scripts].map((script) => {
    const lacking = fixtures.find((fixture) => !Object.hasOwn(fixture.scripts, script));
    if (lacking) {
      const own = Object.keys(lacking.scripts).join(", ");
      const cure = own ? `With --scripted, --models takes ${own}.` : "Add one under scripts in its fixture.yaml.";
      throw new ConfigError(`The fixture ${lacking.name} has no script called ${script}. ${cure}`);
    }
    const label = `scripted:${script}`;
    // A script costs nothing, and has no price, so a cost budget cannot apply.
    const env = { CST_API_KEY: "none", CST_COST_BUDGET: "", no_proxy: "*" };
    return { label, description: "replies from fixture.yaml", flags: [`--model=${label}`], env, key: "", script };
  });
}
