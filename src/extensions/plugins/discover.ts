// Finds the plugins in each `plugins` folder, and says which of them may load.
import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { filesBelow, kindOf } from "#config/files-below.ts";
import { digest, readTrust } from "#config/trust.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { parseJsonc } from "#guards/config/jsonc.ts";
import { readBytes, readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { type ExtensionFolder, type ExtensionPlace, extensionFolders } from "../place.ts";
import { type Manifest, PARTS, type Part, parseManifest } from "./manifest.ts";

interface PluginLocation {
  name: string;
  folder: string;
  /** Set for a workspace's plugin. */
  holder?: string;
}

export interface Plugin extends PluginLocation {
  state: "loaded";
  manifest: Manifest;
  servers: { origin: string; servers: unknown }[];
}

export interface Unloaded extends PluginLocation {
  state: "untrusted" | "broken";
  problem: string;
  /** The hooks and replacements that a broken plugin seems to declare. They fail, rather than being skipped. */
  suspected: (Part | "hook")[];
}

export function discover(place: ExtensionPlace): (Plugin | Unloaded)[] {
  const found: (Plugin | Unloaded)[] = [];
  for (const plugin of extensionFolders(place).flatMap((folder) => pluginsIn(folder, place))) {
    // An untrusted one must not be able to switch off a trusted one's hook by taking its name.
    const earlier = found.find(({ name, state }) => name === plugin.name && state !== "untrusted");
    if (earlier) place.warn(`The plugin in ${plugin.folder} is left out: ${earlier.folder} has its name. Rename one.`);
    else found.push(plugin);
  }
  return found;
}

/** Undefined when it is the user's own, or trusted as it stands. */
export function distrustOf({ name, folder, holder }: PluginLocation, { folders }: ExtensionPlace): string | undefined {
  if (holder === undefined || isAsTrusted(folder, readTrust(folders.config, holder).files)) return undefined;
  return `The plugin ${name} in ${folder} is not trusted as it stands. Review it with cst-ptc trust.`;
}

function isAsTrusted(folder: string, digests: Record<string, string>): boolean {
  const unseen = new Set(Object.keys(digests).filter((path) => path.startsWith(folder + sep)));
  if (unseen.size === 0) return false;
  try {
    for (const path of filesBelow(folder)) {
      if (!unseen.delete(path) || digests[path] !== digest(readBytes(path) ?? "")) return false;
    }
  } catch {
    // A file that cannot be read counts as changed.
    return false;
  }
  return unseen.size === 0;
}

function pluginsIn({ path, holder }: ExtensionFolder, place: ExtensionPlace): (Plugin | Unloaded)[] {
  const parent = join(path, "plugins");
  try {
    const names = kindOf(parent) === "folder" ? readdirSync(parent).sort() : [];
    return names
      .map((name) => ({ name, folder: join(parent, name), holder }))
      .filter(({ name, folder }) => !name.startsWith(".") && kindOf(folder) === "folder")
      .map((location) => read(location, place));
  } catch (error) {
    const problem = `The plugins in ${parent} are not loaded (${messageOf(error)}). Make that readable.`;
    return [{ name: parent, folder: parent, state: "broken", problem, suspected: holder ? [] : ["hook"] }];
  }
}

function read(location: PluginLocation, place: ExtensionPlace): Plugin | Unloaded {
  const distrust = distrustOf(location, place);
  if (distrust) return { ...location, state: "untrusted", problem: distrust, suspected: [] };
  const broken = (why: string, suspected: Unloaded["suspected"]): Unloaded => {
    return { ...location, state: "broken", problem: `The plugin ${location.name} is not loaded. ${why}`, suspected };
  };
  const path = join(location.folder, "plugin.json");
  let text: string | undefined;
  try {
    text = readTextFile(path);
    if (text === undefined) return broken(`${path} is missing. Write it, or remove the folder.`, []);
    const manifest = parseManifest(text, path, place.warn);
    const own = manifest.mcpServers === undefined ? [] : [{ origin: path, servers: manifest.mcpServers }];
    return {
      ...location,
      state: "loaded",
      manifest,
      servers: [...own, ...serversIn(join(location.folder, "mcp.json"))],
    };
  } catch (error) {
    return broken(messageOf(error), suspicions(text));
  }
}

function serversIn(origin: string): Plugin["servers"] {
  const file = parseJsonc(readTextFile(origin) ?? "", origin);
  if (file === undefined) return [];
  if (isFields(file) && file.mcpServers !== undefined) return [{ origin, servers: file.mcpServers }];
  throw new ConfigError(`${origin}: mcpServers is missing. Give {"mcpServers": {…}}.`);
}

/** A file that is empty, or cannot be read, may have held anything. */
function suspicions(text: string | undefined): Unloaded["suspected"] {
  if (!text?.trim()) return ["hook"];
  const parts = /replace/i.test(text) ? PARTS.filter((part) => new RegExp(`["']${part}`, "i").test(text)) : [];
  return /\bhooks?\W*:|before.?tool|\bworker\W*:/i.test(text) ? ["hook", ...parts] : parts;
}
