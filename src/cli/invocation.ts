// From the command line to the configuration, and to the session that it asks for.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { keyVariables } from "#config/connection.ts";
import { findGuardSettings } from "#config/guard-settings.ts";
import { trustHolders } from "#config/imported-files.ts";
import { loadScopes, type ScopeChoice } from "#config/scopes.ts";
import { readSearchSettings } from "#config/search.ts";
import { misspeltVariables, readSettings, setting, settingsFile, unknownSettings } from "#config/settings.ts";
import { isMinimal } from "#config/tools.ts";
import { findTuning } from "#config/tuning.ts";
import type { ConversationOptions } from "#conversation/conversation.ts";
import { Extensions } from "#extensions/extensions.ts";
import type { ServerList } from "#extensions/mcp/config.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import { absolutePath } from "#guards/paths.ts";
import { deniedVariables, hostLimits } from "#guards/policy/settings.ts";
import { type Image, MOST_IMAGES } from "#log/entry.ts";
import { readImage } from "#platform/local/images.ts";
import { requireSoundExamples, type Setup } from "#platform/local/setup.ts";
import { searchKeys } from "#system/network/search-settings.ts";
import { commandEnvironment, type Environment } from "#system/process/environment.ts";
import { withTemp } from "#system/process/temp.ts";
import type { Flags } from "./flags.ts";
import { complain } from "./process.ts";

/** How the executable was called. */
export interface Invocation {
  flags: Flags;
  /** What follows the command's name. */
  words: string[];
  env: Environment;
}

export type { Setup };

/** Reads and checks all configuration, so that a mistake in it stops the start. */
export async function loadSetup(
  invocation: Invocation,
  defaultPreset: string,
  servers: readonly ServerList[] = [],
): Promise<Setup> {
  const setup = await loadGuardSetup(invocation, defaultPreset);
  if (hostLimits(setup.scopes).length > 0) {
    const { hostRuleWarnings } = await import("#platform/local/guard-status.ts");
    for (const warning of hostRuleWarnings(setup)) complain(warning);
  }
  setup.extensions.givenServers.push(...servers);
  if (!isMinimal(setup.tuning)) await setup.extensions.load();
  return { ...setup, settings: { ...setup.settings, providerPlugin: setup.extensions.plugins?.provider?.name } };
}

/** Like `loadSetup`, but loads no extension. For commands that only judge calls. */
export async function loadGuardSetup(invocation: Invocation, defaultPreset: string): Promise<Setup> {
  const setup = await readSetup(await withStoredPresets(invocation), { fallback: defaultPreset });
  await requireSoundExamples(setup.scopes, setup.folders);
  for (const file of setup.untrusted)
    complain(`${file} is not trusted as it stands, so it only tightens. Review it, then run cst-ptc trust.`);
  return setup;
}

/** A resumed session keeps the presets that this user began it with, unless the flags name others. */
async function withStoredPresets(invocation: Invocation): Promise<Invocation> {
  const { flags, env } = invocation;
  const resume = resumeOf(flags);
  if (!resume || flags.preset) return invocation;
  const { chooseSession, storedPresets } = await import("#log/stored-sessions.ts");
  const folders = findFolders(flags.workspace ?? ".", env);
  const id = chooseSession(folders.workspace, resume);
  const stored = id ? storedPresets(folders, id) : undefined;
  return stored?.trusted ? { ...invocation, flags: { ...flags, preset: [...stored.presets] } } : invocation;
}

/** Neither runs the rules' examples nor warns of untrusted files. For commands that report on the policy themselves. */
export async function readSetup({ flags, env }: Invocation, choice: ScopeChoice): Promise<Setup> {
  const folders = findFolders(flags.workspace ?? ".", env);
  const settings = readSettings(folders.config);
  for (const notice of [...unknownSettings(folders.config), ...misspeltVariables(env)]) complain(notice);
  const { scopes, untrusted } = await loadScopes(flags, folders, choice);
  const guards = findGuardSettings({ flags, env, settings, scopes }, complain);
  const search = readSearchSettings(folders.config);
  const workspaceConfig = !flags["no-workspace-config"];
  const extensions = new Extensions({
    folders,
    holders: workspaceConfig ? trustHolders(folders) : [],
    skillFolders: setting("skill_folders", { env, file: settingsFile(folders.config) })?.map((path) =>
      absolutePath(path, { cwd: folders.config, home: folders.home }),
    ),
    workspaceConfig,
    env,
    inheritable: (keys) =>
      commandEnvironment(
        withTemp(env, folders.temp),
        [...keys, flags["api-key"] ?? "", ...searchKeys(search, env)],
        [...deniedVariables(scopes), ...keyVariables(settings)],
      ),
    guards: { scopes, sandbox: guards.sandbox === "auto" || guards.sandbox === "off" ? undefined : guards.sandbox },
    warn: complain,
  });
  return {
    extensions,
    folders,
    env,
    settings,
    scopes,
    presets: flags.preset ?? [],
    untrusted,
    guards,
    search,
    tuning: findTuning(flags, env, folders.config),
  };
}

function resumeOf(flags: Flags): ConversationOptions["resume"] {
  if (flags.new) return undefined;
  if (flags.resume) return { id: flags.resume };
  return flags.continue ? "last" : undefined;
}

/** The session that the command line asks for, and which of its modes the command line sets. */
export function sessionOf({ flags, env }: Omit<Invocation, "words">): Pick<ConversationOptions, "resume" | "modes"> {
  const approval = Boolean(flags.approval || flags.yolo || env.CST_APPROVAL || env.CST_AUTO_APPROVE === "1");
  return {
    resume: resumeOf(flags),
    modes: { approval, planning: flags.plan ?? (flags["no-plan"] ? false : undefined) },
  };
}

/** A relative path starts at the current folder or, when nothing is there, at the workspace. */
export function imagesOf({ image: paths = [], workspace }: Flags): Image[] {
  if (paths.length > MOST_IMAGES) {
    throw new ConfigError(
      `--image is given ${paths.length} times, and a message takes ${MOST_IMAGES} images. Send the rest in the next one, with -c.`,
    );
  }
  return paths.map((path) => readImage(workspace && !existsSync(path) ? resolve(workspace, path) : path));
}
