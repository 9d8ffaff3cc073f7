import { existsSync } from "node:fs";
import { isAbsolute, join, resolve, sep } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import type { Folders } from "#guards/config/folders.ts";
import { agentHolders } from "#guards/config/folders.ts";
import { allPolicyFiles, savedAnswers } from "#guards/config/policy-files.ts";
import type { Rule, Scope } from "#guards/policy/policy.ts";
import { BUILTIN_PRESETS } from "#guards/policy/presets.ts";
import { type Assembly, assembleScopes, type PolicyFile, presetScopes, type Wanted } from "#guards/policy/scopes.ts";
import { realPath } from "#system/files/atomic-write.ts";
import { changeStamp } from "#system/files/change-stamp.ts";
import type { Parser } from "./policy-source.ts";

export { policyFilesIn } from "#guards/config/policy-files.ts";

export interface PolicyFlags {
  preset?: string[];
  policy?: string[];
  protect?: string[];
  "no-workspace-config"?: boolean;
}

export interface ScopeChoice {
  /** The preset that applies when none is named. */
  fallback: string;
  /** For trying a policy out, where no call runs. */
  assumeTrust?: boolean;
  /** The folder of the machine's policy. */
  machine?: string;
  /** In place of the usual parser of policy files. */
  parser?: Parser;
}

const changeTests = new WeakMap<readonly Scope[], () => boolean>();

/** Every scope in force. */
export async function loadScopes(flags: PolicyFlags, folders: Folders, choice: ScopeChoice): Promise<Assembly> {
  const { fallback, machine } = choice;
  const holdersNow = (): string[] => (flags["no-workspace-config"] ? [] : agentHolders(folders.workspace));
  const holders = holdersNow();
  const presets = (flags.preset ?? []).flatMap((list) => list.split(",")).map((name) => name.trim().toLowerCase());
  const named = (flags.policy ?? []).map(namedFile);
  const files = allPolicyFiles({ machine, config: folders.config, holders }, named);
  const { scopes, untrusted } =
    files.length === 0 && presets.every((name) => BUILTIN_PRESETS.has(name))
      ? { scopes: presetScopes(presets.length > 0 ? presets : [fallback]), untrusted: [] }
      : await fromFiles({ files, presets, fallback }, folders, holders, choice);
  const saved = holders.map((holder) => savedAnswers(folders.config, holder));
  const all = [
    ...scopes,
    ...protection(flags.protect),
    ...settingsProtection(),
    ...saved.flatMap((answers) => answers.scopes),
  ];
  const read = all.map(({ origin }) => origin).filter((origin) => isAbsolute(origin));
  const stamp = (now: readonly string[]): string => {
    const present = allPolicyFiles({ machine, config: folders.config, holders: now }, named).map(({ path }) => path);
    return [...present, ...read, join(folders.config, "trust.json")]
      .map((path) => `${path} ${changeStamp(path)}`)
      .join("\n");
  };
  const before = stamp(holders);
  changeTests.set(all, () => stamp(holdersNow()) !== before);
  return { scopes: all, untrusted: [...untrusted, ...saved.flatMap((answers) => answers.untrusted)] };
}

/** For the scopes that `loadScopes` gave: whether a policy file, or what is trusted, has changed since. */
export function filesHaveChanged(scopes: readonly Scope[]): boolean {
  return changeTests.get(scopes)?.() ?? false;
}

/** Downloads the pinned policies that are not on this machine yet. */
async function fromFiles(wanted: Wanted, folders: Folders, holders: string[], choice: ScopeChoice): Promise<Assembly> {
  const { diskPolicySource, NotDownloaded } = await import("./policy-source.ts");
  const parser = choice.parser ?? (await import("#guards/policy/parse.ts")).parsePolicy;
  for (;;) {
    try {
      return assembleScopes(wanted, diskPolicySource(folders, holders, parser, choice.assumeTrust));
    } catch (error) {
      if (!(error instanceof NotDownloaded)) throw error;
      await (await import("./download-policy.ts")).downloadPolicy(error, folders.data);
    }
  }
}

function protection(paths: string[] | undefined): Scope[] {
  const reason = "The user has protected this path. Leave it as it is, and change the code instead.";
  const rule: Rule = { id: "protect", decision: "deny", paths, access: ["write"], intact: true, reason };
  return paths ? [{ origin: "--protect", policy: { rules: [rule] } }] : [];
}

/** Settings can name a command to run and hold a secret header, and a file from `--config` may lie in the workspace. */
function settingsProtection(): Scope[] {
  const path = process.env.CST_CONFIG_FILE;
  if (!path) return [];
  const paths = [...new Set([path, realPath(path)])].map((each) =>
    each.replaceAll(sep, "/").replace(/[*?[\]{}\\]/g, "\\$&"),
  );
  const reason = "These are cst-ptc's own settings. Ask the user about them.";
  return [
    {
      origin: "--config",
      policy: { rules: [{ id: "config-file", decision: "deny", paths, reason }] },
    },
  ];
}

function namedFile(path: string): PolicyFile {
  if (existsSync(path)) return { path: resolve(path) };
  throw new ConfigError(`The policy ${path} does not exist. Check the path after --policy.`);
}
