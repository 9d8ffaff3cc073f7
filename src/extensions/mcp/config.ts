// Finds the MCP servers that the user, a trusted workspace and plugins name. It runs at every start, so it loads little.
import { digest, readTrust } from "#config/trust.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { readBytes } from "#guards/config/text-file.ts";
import { isFields } from "#guards/fields.ts";
import { decodeText } from "#guards/text.ts";
import { type ExtensionFolder, type ExtensionPlace, serverFiles } from "../place.ts";
import { readEntry, type ServerConfig } from "./entry.ts";

/** The servers of one file, as it gives them. */
export interface ServerList {
  /** The file, for messages. */
  origin: string;
  /** Where its servers run. */
  cwd: string;
  servers: unknown;
  /** Its values are final: no variable in them is filled in. */
  literal?: boolean;
  /** Throws once the plugin that bundles them differs from what was trusted. */
  requireTrust?(): void;
}

/** A server that is never started: it is turned off, or its entry has a `fault`. */
export interface IdleServer {
  name: string;
  origin: string;
  fault?: string;
}

interface Configured {
  servers: ServerConfig[];
  idle: IdleServer[];
}

/** A wrong file or entry is warned of, and costs only its own servers. */
export function readServers(place: ExtensionPlace, bundled: readonly ServerList[] = []): Configured {
  const found: Configured = { servers: [], idle: [] };
  const lists = [...serverFiles(place).flatMap((file) => listIn(file, place)), ...bundled];
  for (const list of lists) {
    if (list.servers === undefined || list.servers === null) continue;
    if (isFields(list.servers)) {
      for (const [name, entry] of Object.entries(list.servers)) add(found, name, entry, list, place);
    } else place.warn(`${list.origin}: mcpServers is not an object. Give each server under its name.`);
  }
  return found;
}

function add(found: Configured, name: string, entry: unknown, list: ServerList, place: ExtensionPlace): void {
  const { origin, cwd, literal } = list;
  const earlier = [...found.servers, ...found.idle].find((server) => server.name === name);
  if (earlier) {
    place.warn(`${origin}: the server ${name} is left out, since ${earlier.origin} has one of that name. Rename it.`);
    return;
  }
  try {
    const server = readEntry(entry, { name, origin, cwd, literal }, place);
    if (server) found.servers.push({ ...server, requireTrust: list.requireTrust });
    else found.idle.push({ name, origin });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    found.idle.push({ name, origin, fault: error.message });
    place.warn(error.message);
  }
}

function listIn({ path: origin, holder }: ExtensionFolder, place: ExtensionPlace): ServerList[] {
  try {
    // Read once, so that the bytes that count are the bytes that were checked.
    const bytes = readBytes(origin);
    if (!bytes) return [];
    if (holder && readTrust(place.folders.config, holder).files[origin] !== digest(bytes)) {
      place.warn(`${origin} is not trusted as it stands, so its servers stay off. Review it, then run cst-ptc trust.`);
      return [];
    }
    return serversIn(decodeText(bytes), origin).map((servers) => ({
      origin,
      cwd: holder ?? place.folders.workspace,
      servers,
    }));
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    place.warn(error.message);
    return [];
  }
}

/** What an `mcp.json` has under `mcpServers`, and under VS Code's `servers`. */
function serversIn(text: string, origin: string): unknown[] {
  const file = text.trim() ? parseJsonc(text, origin) : undefined;
  if (file === undefined) return [];
  const cure = 'Write it as {"mcpServers": {"NAME": {"command": "…"}}}.';
  if (!isFields(file)) throw new ConfigError(`${origin} is not a JSON object. ${cure}`);
  const lists = [file.mcpServers, file.servers].filter((servers) => servers !== undefined);
  const stray = Object.keys(file).find((key) => isFields(file[key]));
  if (lists.length === 0 && stray) throw new ConfigError(`${origin} has ${stray}, but no mcpServers. ${cure}`);
  return lists;
}
