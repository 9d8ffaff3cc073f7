// Finds the other agents' files, and reads each in its own format.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import type { Folders } from "#guards/config/folders.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { within } from "#guards/paths.ts";
import type { Environment } from "#system/process/environment.ts";
import { claudeEntries } from "./claude.ts";
import { codexEntries } from "./codex.ts";
import type { Entry } from "./entry.ts";

export function findSources(folders: Folders, env: Environment, users: boolean): string[] {
  const claude = users ? usersClaudeFolder(folders, env) : join(folders.workspace, ".claude");
  const codex = users ? env.CODEX_HOME || join(folders.home, ".codex") : join(folders.workspace, ".codex");
  const rules = join(codex, "rules");
  const names = statSync(rules, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(rules).sort() : [];
  const files = [
    join(claude, "settings.json"),
    join(claude, "settings.local.json"),
    ...names.filter((name) => name.endsWith(".rules")).map((name) => join(rules, name)),
  ].filter((file) => existsSync(file));
  if (files.length > 0) return files;
  const cure = users ? "Name a file." : "Name a file, or add --user for your own.";
  throw new ConfigError(`There is no settings.json in ${claude}, and no .rules file in ${rules}. ${cure}`);
}

export function readSource(given: string, folders: Folders, env: Environment): Entry[] {
  const path = resolve(given);
  const text = readTextFile(path);
  if (text === undefined) throw new ConfigError(`There is no file ${given}. Name a settings.json or a .rules file.`);
  const inHome = within(folders.home, path);
  const file = within(folders.workspace, path) || (inHome ? `~/${inHome}` : path);
  const isJson = extname(path) !== ".rules" && (/^\.jsonc?$/.test(extname(path)) || /^\s*[{/]/.test(text));
  if (!isJson) return codexEntries(text, file);
  const folder = dirname(path);
  const isUsers = folder === usersClaudeFolder(folders, env);
  const project = !isUsers && basename(folder) === ".claude" ? within(folders.workspace, dirname(folder)) : "";
  return claudeEntries(text, { file, home: folders.home, isUsers, project: project ?? "" });
}

function usersClaudeFolder({ home }: Folders, env: Environment): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(home, ".claude"));
}
