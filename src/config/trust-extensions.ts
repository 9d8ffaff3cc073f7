// What a plugin.json or an mcp.json would run, for the person who is asked to trust it.

import { parseJsonc } from "#guards/config/jsonc.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { type Fields, isFields } from "#guards/fields.ts";

const EXTENSION_FILE = /^(mcp\.json|plugins[\\/][^\\/]+[\\/](plugin|mcp)\.json)$/;

/** `name` is the file's path below `.agent`. It is shown as written, right or wrong: loading is what checks it. */
export function extensionLines(path: string, name: string): string[] {
  if (!EXTENSION_FILE.test(name)) return [];
  let file: Fields;
  try {
    file = fieldsOf(parseJsonc(readTextFile(path) ?? "", name));
  } catch (error) {
    return [messageOf(error)];
  }
  const servers = [file.mcpServers, file.servers].flatMap((group) => Object.entries(fieldsOf(group)));
  return [
    ...listOf(file.tools).map((tool) => toolLine(fieldsOf(tool))),
    ...(file.worker === undefined ? [] : [workerLine(fieldsOf(file.worker))]),
    ...servers.map(([server, fields]) => serverLine(server, fieldsOf(fields))),
  ];
}

function toolLine({ name, command, perm = "shell" }: Fields): string {
  const action = command === undefined ? "runs in the worker" : `runs ${words(command)}`;
  return `tool ${words(name)} (${words(perm)}) ${action}`;
}

function workerLine({ command, ...rest }: Fields): string {
  return `worker runs ${words(command)}${details(rest)}`;
}

function serverLine(name: string, { command, args, ...rest }: Fields): string {
  if (command !== undefined)
    return `server ${words(name)} runs ${words([...listOf(command), ...listOf(args)])}${details(rest)}`;
  const { url, ...others } = rest;
  return `server ${words(name)} connects to ${words(url)}${details(others)}`;
}

/** Variables, hooks and approvals change what a command can do, so all of them are shown. */
function details(fields: Fields): string {
  return Object.entries(fields)
    .map(([key, value]) => `; ${words(key)}: ${JSON.stringify(value)}`)
    .join("");
}

/** Quoted unless plain, so that no word can pass for two, or for another line. */
function words(value: unknown): string {
  const shown = (word: unknown) =>
    typeof word === "string" && /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word);
  return listOf(value).map(shown).join(" ");
}

function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return value === undefined ? [] : [value].flat();
}
