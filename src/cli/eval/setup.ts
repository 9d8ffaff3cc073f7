// Turns the flags of `eval` into its plan and context. A mistake in them stops the start, and never becomes a score.

import { chooseNumber, chooseWord } from "#config/choice.ts";
import { keyVariables, otherKeys } from "#config/connection.ts";
import { loadScopes } from "#config/scopes.ts";
import { UNATTENDED_STEPS } from "#conversation/session/options.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import { version } from "#package.json";
import { LocalSandbox } from "#platform/local/local-sandbox.ts";
import { searchKeys } from "#system/network/search-settings.ts";
import { commandEnvironment, type Environment } from "#system/process/environment.ts";
import { type FlagName, type Flags, PROVIDER_FLAGS, TRIAL_FLAGS } from "../flags.ts";
import { type Invocation, loadSetup, type Setup } from "../invocation.ts";
import { type Candidate, realCandidates, scriptedCandidates } from "./candidates.ts";
import type { TrialContext } from "./context.ts";
import type { Fixture } from "./fixture.ts";
import { digest, MOST_TRIALS, type Plan, RECORD_VERSION } from "./plan.ts";

/** Unset for scripted trials, so that they cannot change which model answers or how it is labelled. */
const MODEL_VARIABLE = /^(CST_(PROVIDER|MODEL|API_BASE|REPLAY_SSE|RECORD_SSE)|OPENAI_\w+)$/;

export interface Prepared {
  plan: Plan;
  context: TrialContext;
  candidates: Candidate[];
}

/** `temp` is an empty folder. */
export async function prepare(
  invocation: Invocation,
  fixtures: readonly Fixture[],
  temp: string,
  signal: AbortSignal,
): Promise<Prepared> {
  const { flags } = invocation;
  const scripted = flags.scripted === true;
  const live = !scripted && !flags["baseline-only"];
  const unused = scripted && [...PROVIDER_FLAGS, "effort"].find((name) => name in flags);
  if (unused) throw new ConfigError(`--${unused} does not go with eval --scripted. Leave it out.`);
  const env = scripted ? scriptedEnvironment(invocation.env, temp) : invocation.env;
  if (live && env.CST_REPLAY_SSE) {
    throw new ConfigError("CST_REPLAY_SSE is set, and a recording is no model's score. Unset it, or use --scripted.");
  }
  const setupFlags = { ...flags, workspace: temp, "no-workspace-config": true };
  const setup = await loadSetup({ flags: setupFlags, words: [], env }, "standard");
  const sandbox = sandboxOf(setup);
  const { mode, confirm } = setup.guards;
  const commandsRefused = !sandbox && mode === "auto" && !flags.approval && (confirm?.includes("shell") ?? true);
  if (live && commandsRefused) {
    throw new ConfigError(
      "There is no OS sandbox here, so the model's commands would be refused. See cst-ptc doctor, or pass -y in a throwaway container.",
    );
  }

  const names = flags.models || flags.model ? listed([...(flags.models ?? []), flags.model ?? ""], "--models") : [];
  const real = live ? realCandidates(names, flags, setup) : [];
  const candidates = scripted ? scriptedCandidates(names, fixtures) : real;
  const keys = [
    ...candidates.map(({ key }) => key),
    ...otherKeys(setup.settings, setup.folders.config, env),
    ...searchKeys(setup.search, env),
  ].filter(Boolean);
  const seconds =
    chooseNumber({ "--time-limit": flags["time-limit"] }, { least: 1, most: 86_400, fractions: true }) ?? 600;
  // A script costs nothing, and has no price, so a cost budget cannot apply.
  const pinned = { ...flags, approval: mode, "cost-budget": scripted ? undefined : flags["cost-budget"] };
  const context: TrialContext = {
    temp,
    env,
    checkEnv: commandEnvironment(env, keys, keyVariables(setup.settings)),
    // A script's commands are the fixture's own, like its check, so they may run where there is no sandbox.
    agentFlags: passedOn({ ...pinned, confirm: commandsRefused ? "write,net" : flags.confirm }, TRIAL_FLAGS),
    checkFlags: passedOn(pinned, ["policy", "approval"]),
    keys,
    seconds,
    signal,
  };

  const presets = presetsOf(flags);
  const policies = [];
  for (const preset of presets) {
    const { scopes } = await loadScopes({ ...setupFlags, preset: preset.split("+") }, setup.folders, {
      fallback: preset,
    });
    policies.push(scopes.map(({ policy }) => policy));
  }
  const { protocol, maxSteps = UNATTENDED_STEPS, ...tuning } = setup.tuning;
  const plan: Plan = {
    version: RECORD_VERSION,
    scripted,
    protocols: flags.protocols ? protocolsOf(flags.protocols) : [protocol],
    models: candidates.map(({ label }) => label),
    presets,
    fixtures: fixtures.map(({ name, digest }) => ({ name, digest })),
    repeat: chooseNumber({ "--repeat": flags.repeat }, { least: 1, most: MOST_TRIALS }) ?? 1,
    settings: {
      "cst-ptc": version,
      ...Object.fromEntries(candidates.map(({ label, description }) => [`model ${label}`, description])),
      "--time-limit": `${seconds} s`,
      "--max-steps": String(maxSteps),
      "--approval": confirm ? `${mode}, confirming ${confirm.join() || "nothing"}` : mode,
      "the OS sandbox": sandbox ?? "none",
      "the digest of the policies": digest(policies),
      "the digest of the tools and limits": digest(tuning),
    },
  };
  return { plan, context, candidates };
}

/** No key, and none of the user's settings, policies or extensions. */
function scriptedEnvironment(env: Environment, temp: string): Environment {
  const kept = Object.entries(commandEnvironment(env, [])).filter(([name]) => !MODEL_VARIABLE.test(name));
  return { ...Object.fromEntries(kept), CST_CONFIG_DIR: `${temp}/config`, CST_CONFIG_FILE: "" };
}

function sandboxOf({ guards, env }: Setup): string | undefined {
  const sandbox = new LocalSandbox(guards.mode === "yolo" ? "off" : guards.sandbox, env);
  const kind = sandbox.get()?.kind;
  sandbox.close();
  return kind;
}

/** An empty list is what an unset variable leaves, and must not quietly become the default. */
function listed(lists: readonly string[], flag: string): string[] {
  const words = lists.flatMap((list) => list.split(/[\s,]+/)).filter(Boolean);
  if (words.length === 0) throw new ConfigError(`${flag} is empty. Name at least one, or leave the flag out.`);
  return [...new Set(words)];
}

function lowered(lists: readonly string[], flag: string): string[] {
  return listed([lists.join().toLowerCase()], flag);
}

function protocolsOf(lists: readonly string[]): Plan["protocols"] {
  const words = lowered(lists, "--protocols").map((word) => chooseWord({ "--protocols": word }, [...PROTOCOLS, "all"]));
  return PROTOCOLS.filter((protocol) => words.includes(protocol) || words.includes("all"));
}

/** Presets add up, so those of `--preset` are added to each one that `--presets` compares. */
function presetsOf({ presets, preset }: Flags): string[] {
  const always = preset ? lowered(preset, "--preset") : [];
  if (!presets) return [always.join("+") || "standard"];
  return lowered(presets, "--presets").map((name) => [name, ...always].join("+"));
}

function passedOn(flags: Flags, names: readonly FlagName[]): string[] {
  return names.flatMap((name) => [flags[name] ?? []].flat().map((value) => `--${name}=${value}`));
}
