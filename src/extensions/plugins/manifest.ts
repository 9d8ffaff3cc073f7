// plugin.json, checked. By hand, since it is read at start-up, where no schema library is loaded.

import { ConfigError } from "#guards/config/config-error.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import type { SandboxEntry } from "../place.ts";

export const PROTOCOL_VERSION = 1;

const PERMS = ["read", "write", "shell", "net"] as const;
export type Perm = (typeof PERMS)[number];
const HOOKS = ["before_tool", "after_tool"] as const;
export type HookName = (typeof HOOKS)[number];
export const PARTS = ["compactor", "budget", "memory", "approver", "provider"] as const;
export type Part = (typeof PARTS)[number];

export interface ToolEntry {
  name: string;
  description: string;
  parameters: unknown;
  output?: unknown;
  perm: Perm;
  /** Without one, the worker runs it. */
  command?: string[];
  seconds: number;
}

export interface WorkerEntry {
  command: string[];
  env: string[];
  /** For each hook, the patterns of the tools that it is called for. */
  hooks: Partial<Record<HookName, string[]>>;
  replaces: Part[];
}

export interface Manifest {
  tools: ToolEntry[];
  worker?: WorkerEntry;
  mcpServers?: unknown;
  /** For its worker and its tools' commands. Its MCP servers say so in their own entries. */
  sandbox?: SandboxEntry;
}

const METADATA_KEYS = [
  "$schema",
  "name",
  "description",
  "version",
  "author",
  "license",
  "homepage",
  "repository",
  "keywords",
];
const COMMAND_SECONDS = 60;
const MOST_SECONDS = 3600;

/** A key of the file, so that a problem can name it. */
class Key {
  constructor(
    readonly path: string,
    readonly warn: (text: string) => void,
    readonly name = "",
  ) {}

  at(step: string | number): Key {
    if (typeof step === "number") return new Key(this.path, this.warn, `${this.name}[${step}]`);
    return new Key(this.path, this.warn, this.name ? `${this.name}.${step}` : step);
  }

  error(problem: string): ConfigError {
    return new ConfigError(this.name ? `${this.path}: ${this.name} ${problem}` : `${this.path} ${problem}`);
  }

  wanting(value: unknown, wanted: string): ConfigError {
    return this.error(`is ${value === undefined ? "missing" : "wrong"}. Give ${wanted}.`);
  }
}

export function parseManifest(text: string, path: string, warn: (text: string) => void): Manifest {
  const top = new Key(path, warn);
  const file = fieldsOf(
    parseJsonc(text, path),
    top,
    ["tools", "worker", "mcpServers", "sandbox", "hosts"],
    METADATA_KEYS,
  );
  const worker = file.worker === undefined ? undefined : readWorker(file.worker, top.at("worker"));
  const tools = listOf(file.tools, top.at("tools"), "a list of tools", (tool, key) => readTool(tool, key, worker));
  const again = tools.findIndex(({ name }, at) => tools.findIndex((other) => other.name === name) < at);
  if (again >= 0) throw top.at("tools").at(again).error("has the name of an earlier tool. Rename one.");
  return { tools, worker, mcpServers: file.mcpServers, sandbox: readSandbox(file, top) };
}

function readSandbox({ sandbox = false, hosts }: Fields, top: Key): SandboxEntry | undefined {
  if (typeof sandbox !== "boolean") throw top.at("sandbox").wanting(sandbox, "true or false, without quotes");
  if (sandbox) return { hosts: listOf(hosts, top.at("hosts"), 'a list, like ["api.example.com"]', nameOf) };
  if (hosts === undefined) return undefined;
  throw top.at("hosts").error('limits nothing outside the sandbox. Add "sandbox": true, or take it out.');
}

function readTool(value: unknown, key: Key, worker: WorkerEntry | undefined): ToolEntry {
  const tool = fieldsOf(value, key, ["name", "description", "parameters", "output", "command", "perm", "timeout"]);
  const { description = "", parameters = { type: "object" }, output, perm = "shell", timeout = COMMAND_SECONDS } = tool;
  const inWorker = tool.command === undefined && worker !== undefined;
  if (typeof description !== "string") throw key.at("description").wanting(description, "text");
  if (!isFields(parameters)) throw key.at("parameters").wanting(parameters, 'a JSON Schema, like {"type": "object"}');
  if (output !== undefined && !isFields(output)) throw key.at("output").wanting(output, "a JSON Schema");
  if (inWorker && "timeout" in tool) throw key.at("timeout").error("is only for a tool with a command. Take it out.");
  if (typeof timeout !== "number" || timeout <= 0 || timeout > MOST_SECONDS)
    throw key.at("timeout").wanting(timeout, `a number of seconds, up to ${MOST_SECONDS}`);
  return {
    name: nameOf(tool.name, key.at("name")),
    description,
    parameters,
    output,
    perm: oneOf(perm, key.at("perm"), PERMS),
    command: inWorker ? undefined : commandOf(tool.command, key.at("command")),
    seconds: timeout,
  };
}

function readWorker(value: unknown, key: Key): WorkerEntry {
  const worker = fieldsOf(value, key, ["command", "protocol", "env", "hooks", "replaces"]);
  const { protocol = PROTOCOL_VERSION, hooks = {} } = worker;
  if (protocol !== PROTOCOL_VERSION)
    throw key.at("protocol").wanting(protocol, `${PROTOCOL_VERSION}, the only version that this cst-ptc speaks`);
  const patterns = Object.entries(fieldsOf(hooks, key.at("hooks"), HOOKS)).map(([hook, tools]) => [
    hook,
    listOf(tools, key.at("hooks").at(hook), 'a list of tools, or ["*"] for all', nameOf),
  ]);
  const partOf = (part: unknown, at: Key): Part => oneOf(part, at, PARTS);
  return {
    command: commandOf(worker.command, key.at("command")),
    env: listOf(worker.env, key.at("env"), "a list of variables' names", nameOf),
    hooks: Object.fromEntries(patterns),
    replaces: listOf(worker.replaces, key.at("replaces"), `a list of any of ${PARTS.join(", ")}`, partOf),
  };
}

/** An unknown key is only warned of, unless it may be a hook or a replacement that is misspelled or misplaced. */
function fieldsOf(value: unknown, key: Key, known: readonly string[], ignored: readonly string[] = []): Fields {
  if (!isFields(value)) throw key.error(`is not an object. Give one, with any of ${known.join(", ")}.`);
  for (const stray of Object.keys(value).filter((name) => !known.includes(name) && !ignored.includes(name))) {
    const strayKey = key.at(stray);
    const error = strayKey.error(`is not a key here. Use one of ${known.join(", ")}, or take it out.`);
    if (/worker|hook|before|replace/i.test(strayKey.name)) throw error;
    key.warn(error.message);
  }
  return value;
}

function listOf<Item>(value: unknown, key: Key, wanted: string, read: (item: unknown, key: Key) => Item): Item[] {
  if (value === undefined) return [];
  if (!Array.isArray(value)) throw key.wanting(value, wanted);
  return value.map((item, at) => read(item, key.at(at)));
}

function commandOf(value: unknown, key: Key): string[] {
  const isWord = (word: unknown): boolean => typeof word === "string" && !word.includes("\0");
  if (Array.isArray(value) && value[0] && value.every(isWord)) return value;
  throw key.wanting(value, 'the program and its arguments as a list, like ["node", "main.mjs"]');
}

function nameOf(value: unknown, key: Key): string {
  if (typeof value === "string" && value.trim()) return value.trim();
  throw key.wanting(value, "a name");
}

function oneOf<Word extends string>(value: unknown, key: Key, words: readonly Word[]): Word {
  const word = words.find((one) => typeof value === "string" && one === value.trim().toLowerCase());
  if (word) return word;
  throw key.wanting(value, `one of ${words.join(", ")}`);
}
