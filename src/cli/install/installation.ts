// An executable in a folder, with what is kept beside it: the one before it, and where releases come from.
import fs, { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { readStored, STORED_VERSION } from "#guards/config/stored.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import type { Environment } from "#system/process/environment.ts";

export interface Installation {
  executable: string;
  /** Hidden beside the executable: on the same file system, so that a rename can swap, and not on the PATH. */
  store: string;
  backup: string;
  windows: boolean;
}

interface Origin {
  /** A URL or a folder. */
  releases?: string;
  /** The checkout that it was built in. */
  checkout?: string;
}

export function installationAt(executable: string, windows = process.platform === "win32"): Installation {
  const store = join(dirname(executable), ".cst-ptc");
  return { executable, store, backup: join(store, windows ? "previous.exe" : "previous"), windows };
}

/** Where `install` puts the executable. */
export function destination(prefix: string | undefined, home: string, env: Environment, windows: boolean): string {
  if (prefix?.trim() === "") throw new ConfigError("--prefix is empty. Give a folder, or leave it out.");
  // No shell expands the tilde of --prefix=~/x.
  const folder = resolve(prefix?.replace(/^~(?=$|[/\\])/, () => home) ?? usualPrefix(home, env, windows));
  return join(folder, basename(folder) === "bin" ? "" : "bin", windows ? "cst-ptc.exe" : "cst-ptc");
}

function usualPrefix(home: string, env: Environment, windows: boolean): string {
  if (windows) return join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "Programs", "cst-ptc");
  if (env.PREFIX && (env.TERMUX_VERSION || env.PREFIX.includes("/com.termux/"))) return env.PREFIX;
  return join(home, ".local");
}

export function readOrigin({ store }: Installation): Origin {
  const path = join(store, "install.json");
  const fields = readStored(path);
  const text = (name: keyof Origin): string | undefined => {
    const value = fields[name] ?? undefined;
    if (value === undefined || typeof value === "string") return value;
    throw new ConfigError(`${path}: ${name} is wrong. Make it text in quotes, or delete the file.`);
  };
  return { releases: text("releases"), checkout: text("checkout") };
}

/** Readable by all, unlike the user's settings: an installation may be the whole machine's. */
export function saveOrigin({ store }: Installation, origin: Origin): void {
  fs.mkdirSync(store, { recursive: true });
  writeAtomically(join(store, "install.json"), `${JSON.stringify({ version: STORED_VERSION, ...origin }, null, 2)}\n`);
}

/** An executable that npm put in place is for npm to replace. */
export function isFromNpm(executable: string): boolean {
  return executable.split(/[/\\]/).includes("node_modules");
}

/** The source checkout in whose `dist` folder the executable is, if any. A build replaces that one. */
export function checkoutOf(executable: string): string | undefined {
  const root = dirname(dirname(executable));
  const built = basename(dirname(executable)) === "dist" && existsSync(join(root, "scripts", "launch.mjs"));
  return built && !isFromNpm(executable) ? root : undefined;
}
