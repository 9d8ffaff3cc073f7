// One server's entry in `mcp.json`.
import { statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import type { ExtensionPlace, SandboxEntry } from "../place.ts";

export interface StdioAddress {
  kind: "stdio";
  argv: string[];
  /** Added to what a command inherits. */
  env: Record<string, string>;
  cwd: string;
  sandbox?: SandboxEntry;
}

export interface HttpAddress {
  kind: "http";
  url: string;
  /** The entry names the older HTTP+SSE transport. */
  sse?: true;
  headers: Record<string, string>;
  /** For a sign-in service that does not register clients on request, or needs a scope or a fixed port. */
  oauth: { clientId?: string; clientSecret?: string; scope?: string; callbackPort?: number };
}

export interface ServerConfig {
  /** Asked before each start, since the agent may have changed the server's files by then. */
  requireTrust?(): void;
  name: string;
  origin: string;
  address: StdioAddress | HttpAddress;
  /** The folders that the server is told to work in. */
  roots: string[];
  autoApprove: boolean | string[];
  callMs: number;
  startMs: number;
}

interface Source {
  name: string;
  origin: string;
  cwd: string;
  literal?: boolean;
}

const CALL_MS = 60_000;
const START_MS = 60_000;

const COMMON_KEYS = ["type", "autoApprove", "disabled", "enabled", "timeout", "startTimeout", "roots", "description"];
const KEYS = { stdio: ["command", "args", "env", "cwd", "sandbox", "hosts"], http: ["url", "headers", "oauth"] };

/** Undefined for a server that is turned off. Throws a ConfigError that names the file, the key and the cure. */
export function readEntry(entry: unknown, source: Source, place: ExtensionPlace): ServerConfig | undefined {
  const { name, origin, cwd } = source;
  const fields = new EntryFields(entry, `${origin}: ${name}`, place, source.literal);
  if (fields.flag("disabled") || fields.flag("enabled") === false) return undefined;
  const { home, workspace } = place.folders;
  const address = kindOf(fields) === "http" ? httpAddress(fields) : stdioAddress(fields, cwd, home);
  fields.warnOfOthers([...KEYS[address.kind], ...COMMON_KEYS]);
  return {
    name,
    origin,
    address,
    roots: fields.list("roots")?.map((root) => resolve(cwd, fromHome(root, home))) ?? usualRoots(address, workspace),
    autoApprove: approvals(fields),
    callMs: fields.duration("timeout") ?? CALL_MS,
    startMs: fields.duration("startTimeout") ?? START_MS,
  };
}

function kindOf(fields: EntryFields): "stdio" | "http" {
  const type = fields.text("type")?.toLowerCase();
  if (type === "stdio") return "stdio";
  if (type && /^((streamable[-_]?)?http|sse)$/.test(type)) return "http";
  if (type) fields.fail("type", 'is not known. Write "stdio", "http" or "sse", or leave it out.');
  if (fields.raw("url") === undefined) return "stdio";
  return fields.raw("command") === undefined ? "http" : fields.fail("url", "stands beside a command. Take one out.");
}

function stdioAddress(fields: EntryFields, cwd: string, home: string): StdioAddress {
  const command = fields.text("command")?.trim();
  if (!command) fields.fail("command", "is missing. Give the program to start, or a url.");
  const hosts = fields.list("hosts");
  const sandbox = fields.flag("sandbox") ? { hosts: hosts ?? [] } : undefined;
  if (hosts && !sandbox)
    fields.fail("hosts", 'limits nothing outside the sandbox. Add "sandbox": true, or take it out.');
  return {
    kind: "stdio",
    ...(sandbox && { sandbox }),
    argv: [command, ...(fields.list("args") ?? [])].map((word) => fromHome(word, home)),
    env: fields.table("env"),
    cwd: resolve(cwd, fromHome(fields.text("cwd") ?? ".", home)),
  };
}

function httpAddress(fields: EntryFields): HttpAddress {
  const url = URL.parse(fields.text("url") ?? "");
  if (!url || !/^https?:$/.test(url.protocol)) fields.fail("url", "is not a web address. Start it with https://.");
  const headers = fields.table("headers");
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t\x20-\x7e]/.test(value.trim()))
      fields.fail(`headers.${name}`, "cannot be sent. Keep it to one line of ASCII, with no space in its name.");
  }
  const sse = fields.text("type")?.toLowerCase() === "sse";
  return { kind: "http", url: url.href, headers, oauth: oauthSettings(fields.section("oauth")), ...(sse && { sse }) };
}

function oauthSettings(fields: EntryFields): HttpAddress["oauth"] {
  fields.warnOfOthers(["clientId", "clientSecret", "scope", "callbackPort"]);
  const port = Number(fields.text("callbackPort") ?? 0);
  if (!Number.isInteger(port) || port < 0 || port > 65_535) fields.fail("callbackPort", "is no port. Give 1 to 65535.");
  return {
    clientId: fields.text("clientId"),
    clientSecret: fields.text("clientSecret"),
    scope: fields.text("scope"),
    callbackPort: port || undefined,
  };
}

/** A file server is given its folders as its last arguments, and would drop them for any roots that it is told of. */
function usualRoots(address: ServerConfig["address"], workspace: string): string[] {
  if (address.kind === "http") return [workspace];
  const { argv, cwd } = address;
  const isFolder = (word: string): boolean =>
    (isAbsolute(word) || word.startsWith(".")) && isDirectory(resolve(cwd, word));
  const folders = argv.slice(argv.findLastIndex((word, index) => index === 0 || !isFolder(word)) + 1);
  return folders.length > 0 ? folders.map((folder) => resolve(cwd, folder)) : [workspace];
}

function approvals(fields: EntryFields): boolean | string[] {
  const value = fields.raw("autoApprove");
  return typeof value === "boolean" ? value : (fields.list("autoApprove") ?? false);
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Expands `~`, since the program is started without a shell. */
function fromHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}

const LONGEST_MS = 86_400_000;

/** Reads the fields of one entry, with variables filled in. An error names the key, and quotes no value: it may be secret. */
class EntryFields {
  readonly #fields: Fields;
  readonly #where: string;
  readonly #place: ExtensionPlace;
  readonly #literal: boolean;

  /** `where` is the file and the keys that lead to the entry. */
  constructor(entry: unknown, where: string, place: ExtensionPlace, literal = false) {
    if (!isFields(entry)) throw new ConfigError(`${where} is not an object. Write its fields between { and }.`);
    this.#fields = entry;
    this.#where = where;
    this.#place = place;
    this.#literal = literal;
  }

  fail(key: string, problem: string): never {
    throw new ConfigError(`${this.#where}.${key} ${problem}`);
  }

  /** Null counts as left out. */
  raw(key: string): unknown {
    return this.#fields[key] ?? undefined;
  }

  warnOfOthers(known: readonly string[]): void {
    for (const key of Object.keys(this.#fields).filter((name) => !known.includes(name)))
      this.#place.warn(`${this.#where}.${key} is not known, so it is ignored. Use one of ${known.join(", ")}.`);
  }

  section(key: string): EntryFields {
    return new EntryFields(this.raw(key) ?? {}, `${this.#where}.${key}`, this.#place, this.#literal);
  }

  flag(key: string): boolean | undefined {
    const value = this.raw(key);
    if (value === undefined || typeof value === "boolean") return value;
    return this.fail(key, "is neither true nor false. Write one of them, without quotes.");
  }

  text(key: string): string | undefined {
    const value = this.raw(key);
    return value === undefined ? undefined : this.#filled(value, key);
  }

  list(key: string): string[] | undefined {
    const value = this.raw(key);
    if (value === undefined) return undefined;
    if (!Array.isArray(value)) this.fail(key, 'is not a list. Write it as ["one", "another"].');
    return value.map((item, index) => this.#filled(item, `${key}[${index}]`));
  }

  table(key: string): Record<string, string> {
    const value = this.raw(key) ?? {};
    if (!isFields(value)) this.fail(key, 'is not an object. Write it as {"NAME": "value"}.');
    const given = Object.entries(value).filter(([, item]) => item !== null);
    return Object.fromEntries(given.map(([name, item]) => [name, this.#filled(item, `${key}.${name}`)]));
  }

  /** In milliseconds. Some hosts write seconds and others milliseconds, and the size tells them apart. */
  duration(key: string): number | undefined {
    const text = this.text(key);
    if (text === undefined) return undefined;
    const ms = Number(text) >= 1000 ? Number(text) : Number(text) * 1000;
    return ms > 0 && ms <= LONGEST_MS ? ms : this.fail(key, "is not a time up to a day. Give seconds, such as 60.");
  }

  #filled(value: unknown, key: string): string {
    if (typeof value === "number" || typeof value === "boolean") return String(value);
    if (typeof value !== "string") this.fail(key, "is not text. Write one value, in quotes.");
    return this.#literal ? value : fillVariables(value, this.#place, (problem) => this.fail(key, problem));
  }
}

const REFERENCE = /\$\{(?:env:)?([A-Za-z_]\w*|input:[^}]*)(?::-([^}]*))?\}/g;

/** Fills in `${VAR}` and `${VAR:-default}`, once: a value is never read for references. `fail` gets the cause and cure. */
function fillVariables(
  text: string,
  { env, folders }: Pick<ExtensionPlace, "env" | "folders">,
  fail: (problem: string) => never,
): string {
  // Entries copied from an editor use these two.
  const values = new Map(Object.entries({ workspaceFolder: folders.workspace, userHome: folders.home, ...env }));
  return text.replace(REFERENCE, (reference, name: string, fallback: string | undefined) => {
    if (name.startsWith("input:")) fail(`uses ${reference}, which only an editor can ask for. Use a variable instead.`);
    const value = values.get(name);
    if (fallback !== undefined) return value || fallback;
    return value ?? fail(`uses ${name}, which is not set. Set it, or write \${${name}:-DEFAULT}.`);
  });
}
