// Where a host keeps its hooks: for a workspace, for the user, and for the whole machine.
import { join, resolve } from "node:path";
import type { Environment } from "#system/process/environment.ts";
import type { Host } from "./host.ts";

export type Level = "workspace" | "user" | "managed";

export function userFolder(host: Host, home: string, env: Environment): string {
  return resolve(host.movedFolder?.(env) || join(home, host.folder));
}

export function managedSettings(host: Host, env: Environment): string {
  const { linux, darwin, win32 } = host.managed(env);
  return process.platform === "win32" ? win32 : process.platform === "darwin" ? darwin : linux;
}

export function settingsFile(
  host: Host,
  level: Level,
  { workspace, home }: { workspace: string; home: string },
  env: Environment,
): string {
  if (level === "managed") return managedSettings(host, env);
  return join(level === "user" ? userFolder(host, home, env) : join(workspace, host.folder), host.file);
}
