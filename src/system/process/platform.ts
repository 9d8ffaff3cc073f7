// What differs between systems when a program is found and started. The system is an argument, so all are tested on one.
import { statSync } from "node:fs";
import { win32 } from "node:path";
import type { Environment } from "./environment.ts";

export interface System {
  platform: NodeJS.Platform;
  isFile(path: string): boolean;
}

export const LOCAL_SYSTEM: System = {
  platform: process.platform,
  isFile(path) {
    try {
      return statSync(path).isFile();
    } catch {
      return false;
    }
  },
};

/** Without these, little starts on Windows. */
export const WINDOWS_BASICS = `SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERPROFILE APPDATA LOCALAPPDATA
  PROGRAMDATA PROGRAMFILES`.split(/\s+/);
const RUNNABLE = [".com", ".exe", ".bat", ".cmd"];

/**
 * Spawn options that keep a child from the user's terminal and its Ctrl+C. On Windows that is a hidden console: a
 * detached child has none, and each program that it starts would open a window.
 */
export function apart(platform = process.platform): { detached: boolean; windowsHide: boolean } {
  return { detached: platform !== "win32", windowsHide: true };
}

/** On Windows `Path` is `PATH`, which a copy of the environment forgets. */
export function variable(env: Environment, name: string, platform = process.platform): string | undefined {
  if (platform !== "win32") return env[name];
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name)?.[1];
}

/** The environment for a child that is to inherit nothing. */
export function bareEnvironment(env: Environment = process.env, platform = process.platform): Record<string, string> {
  const root = platform === "win32" && variable(env, "SYSTEMROOT", platform);
  return root ? { SYSTEMROOT: root } : {};
}

/** PATH without its relative entries, which would be the workspace's own folders. */
export function searchFolders(env: Environment, platform = process.platform): string[] {
  const path = variable(env, "PATH", platform) ?? "";
  if (platform !== "win32") return path.split(":").filter((folder) => folder.startsWith("/"));
  const folders = path.replaceAll('"', "").split(";");
  return folders.filter((folder) => /^([a-z]:[/\\]|\\\\)/i.test(folder));
}

/** A program by its bare name. Never one in the current folder, where Windows would look first. */
export function findProgram(name: string, env: Environment, system = LOCAL_SYSTEM): string | undefined {
  const folders = searchFolders(env, system.platform);
  if (system.platform !== "win32")
    return (folders.length > 0 && Bun.which(name, { PATH: folders.join(":") })) || undefined;
  return folders.flatMap((folder) => withSuffixes(win32.join(folder, name))).find(system.isFile);
}

/** The files that Windows may run for this path. */
export function withSuffixes(path: string): string[] {
  return RUNNABLE.includes(win32.extname(path).toLowerCase()) ? [path] : RUNNABLE.map((suffix) => path + suffix);
}

/** One of Windows' own programs, whatever PATH says. */
export function system32(name: string, env: Environment): string {
  return win32.join(variable(env, "SYSTEMROOT", "win32") ?? "C:\\Windows", "System32", name);
}
