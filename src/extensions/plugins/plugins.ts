import type { Budget, Compactor } from "../../agent/context/context.ts";
import type { Hooks } from "../../dispatch/hooks.ts";
import type { Person } from "../../dispatch/person.ts";
import type { Connection, Provider } from "../../providers/provider.ts";
import type { Memory } from "../../tools/services.ts";
import type { OutsideTool } from "../outside-tool.ts";
import type { ExtensionPlace } from "../place.ts";
import { assemble } from "./assemble.ts";
import { discover } from "./discover.ts";

export interface PluginStatus {
  name: string;
  folder: string;
  state: "loaded" | "untrusted" | "broken";
  /** What it brings, a few words each: "tool shout", "hook after_tool", "replaces the compactor". */
  offers: string[];
  /** The cause and the cure, when something is wrong. */
  problem?: string;
}

export interface Plugins {
  tools(): OutsideTool[];
  /** Resolves once `tools` is complete. */
  ready(signal: AbortSignal): Promise<void>;
  hooks: Hooks | undefined;
  /** Each holds skills' folders. */
  skillFolders: string[];
  /** `servers` is what `mcpServers` holds in an mcp.json, unchecked. `requireTrust` throws once the plugin has changed. */
  mcpConfigs: { origin: string; cwd: string; servers: unknown; requireTrust(): void }[];
  memory?: Memory;
  compactor?: Compactor;
  budget?: Budget;
  provider?: { name: string; connect(connection: Connection): Provider };
  /** Who answers the guards' questions. */
  approver(person: Person | undefined): Person | undefined;
  status(): PluginStatus[];
  close(): void;
}

/** Starts no process. */
export function loadPlugins(place: ExtensionPlace): Plugins {
  return assemble(discover(place), place);
}
