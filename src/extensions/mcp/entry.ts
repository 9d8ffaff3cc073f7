// One server's entry in `mcp.json`.
import { statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import type { ExtensionPlace } from "../place.ts";
import { EntryFields } from "./entry-fields.ts";

export interface StdioAddress {
  kind: "stdio";
  argv: string[];
  /** Added to what a command inherits. */
  env: Record<string, string>;
  cwd: string;
}

export interface HttpAddress {
  kind: "http";
  url: string;
  /** The entry names the older HTTP+SSE transport. */
  sse?: true;
  headers: Record<string, string>;
  /** For a sign-in service that does not register clients on request, or wants more said. */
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
const KEYS = { stdio: ["command", "args", "env", "cwd"], http: ["url", "headers", "oauth"] };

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
  return {
    kind: "stdio",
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

/** No shell stands between the entry and the program to do this. */
function fromHome(path: string, home: string): string {
  return path === "~" || path.startsWith("~/") ? join(home, path.slice(1)) : path;
}
