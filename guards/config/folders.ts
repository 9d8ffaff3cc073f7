import { existsSync, mkdirSync, realpathSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { pathsLike } from "../paths.ts";
import { isWindowsPath, plainPath } from "../windows/paths.ts";
import { ConfigError } from "./config-error.ts";

/** All absolute. Only the workspace is sure to exist, and only its links are resolved. */
export interface Folders {
  workspace: string;
  home: string;
  /** Looked for when it is first read. */
  readonly temp: string;
  /** Settings, keys and the user's policy. */
  config: string;
  /** State that must outlast `git clean`. */
  data: string;
  /** The absolute folders of PATH. */
  programs?: string[];
}

export function findFolders(workspace: string, env: Readonly<Record<string, string | undefined>>): Folders {
  const { home, config, data } = userFolders(env, process.platform === "win32" ? homedir() : env.HOME || homedir());
  let temp: string | undefined;
  return {
    workspace: existingFolder(workspace),
    home,
    get temp() {
      temp ??= findTemp(env, home);
      return temp;
    },
    config: resolve(config),
    data: resolve(data),
    programs: (env.PATH ?? "").split(delimiter).flatMap((folder) => (isAbsolute(folder) ? resolve(folder) : [])),
  };
}

/** `account` is the home folder that the system has for the user. */
export function userFolders(
  env: Readonly<Record<string, string | undefined>>,
  account: string,
): Pick<Folders, "home" | "config" | "data"> {
  const windows = isWindowsPath(account);
  const home = windows ? plainPath(env.HOME || account, account) : env.HOME || account;
  const { join } = pathsLike(account);
  const config = env.XDG_CONFIG_HOME || (windows && env.APPDATA) || join(home, ".config");
  const data = env.XDG_DATA_HOME || (windows && env.LOCALAPPDATA) || join(home, ".local", "share");
  return {
    home,
    config: env.CST_CONFIG_DIR || join(config, "cst-ptc"),
    data: env.CST_DATA_DIR || join(data, "cst-ptc"),
  };
}

function existingFolder(path: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync.native(path);
  } catch {
    // Reported below, like a file in a folder's place.
  }
  throw new ConfigError(`The workspace ${path} is not a folder that can be opened. Give an existing one with -w.`);
}

/** The folders that hold an `.agent`, from the repository's root down to the workspace. Outside a repository, only the workspace counts. */
export function agentHolders(workspace: string): string[] {
  const holders: string[] = [];
  const holds = (folder: string): boolean => existsSync(join(folder, ".agent"));
  for (let folder = workspace; ; folder = dirname(folder)) {
    if (holds(folder)) holders.unshift(folder);
    if (existsSync(join(folder, ".git"))) return holders;
    if (dirname(folder) === folder) return holders.filter((holder) => holder === workspace);
  }
}

type Variables = Readonly<Record<string, string | undefined>>;

/** The system's temp folders, best first. Termux has no `/tmp`, or may not write there. */
export function tempCandidates(env: Variables, platform: NodeJS.Platform): string[] {
  const named =
    platform === "win32"
      ? [env.TMPDIR, env.TEMP, env.TMP]
      : [env.TMPDIR, env.PREFIX?.startsWith("/") && `${env.PREFIX}/tmp`, "/tmp", "/var/tmp"];
  return named.flatMap((folder) => folder || []);
}

/** The first candidate in which a file can be made, else a folder in the user's cache. */
export function findTemp(env: Variables, home: string, candidates = tempCandidates(env, process.platform)): string {
  const found = candidates.find(takesFiles);
  if (found) return resolve(found);
  const own = join(home, ".cache", "cst-ptc", "tmp");
  try {
    mkdirSync(own, { recursive: true, mode: 0o700 });
  } catch {
    // Much works without a temp folder. What does not will name this one in its error.
  }
  return own;
}

/** Permission bits do not tell: SELinux and read-only mounts refuse what they allow. */
function takesFiles(folder: string): boolean {
  const trial = join(folder, `.cst-ptc-${process.pid}-${Math.random().toString(36).slice(2)}`);
  try {
    writeFileSync(trial, "", { flag: "wx", mode: 0o600 });
    unlinkSync(trial);
    return true;
  } catch {
    return false;
  }
}
