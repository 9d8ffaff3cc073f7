// Puts together what all the plugins offer.

import { join } from "node:path";
import type { Budget, Compactor } from "#agent/context/context.ts";
import type { Approver } from "#agent/dispatch/approver.ts";
import type { Hooks } from "#agent/dispatch/hooks.ts";
import type { Memory } from "#agent/tools/services.ts";
import { kindOf } from "#config/files-below.ts";
import type { Connection, Provider } from "#model/providers/provider.ts";
import type { OutsideTool } from "../outside-tool.ts";
import type { ExtensionPlace } from "../place.ts";
import type { Plugin, Unloaded } from "./discover.ts";
import { discover } from "./discover.ts";
import { hooksOf } from "./hooks.ts";
import { Launcher } from "./launch.ts";
import type { Part } from "./manifest.ts";
import { providerOf } from "./provider.ts";
import { approverOf, budgetOf, compactorOf, memoryOf } from "./replacements.ts";
import { toolsOf } from "./tools.ts";
import { type Answerer, PluginWorker } from "./worker.ts";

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
  approver(user: Approver | undefined): Approver | undefined;
  status(): PluginStatus[];
  close(): void;
}

/** Starts no process: the manifests name every tool. */
export function loadPlugins(place: ExtensionPlace): Plugins {
  const found = discover(place);
  const plugins = found.filter((plugin) => plugin.state === "loaded");
  const unloaded = found.filter((plugin) => plugin.state !== "loaded");
  for (const { problem } of unloaded) place.warn(problem);

  const loaded = plugins.map((plugin) => {
    const launcher = new Launcher(plugin, place);
    return { launcher, worker: plugin.manifest.worker && new PluginWorker(launcher, plugin.manifest.worker) };
  });
  const workers = loaded.flatMap(({ worker }) => worker ?? []);
  const tools = loaded.flatMap(({ launcher, worker }) => toolsOf(launcher, worker));
  return {
    ...replacements((part) => replacementOf(part, workers, unloaded, place), place),
    tools: () => tools,
    hooks: hooksOf(workers, unloaded),
    skillFolders: plugins.flatMap((plugin) => skillsOf(plugin) ?? []),
    mcpConfigs: loaded.flatMap(({ launcher }) => serversOf(launcher)),
    status: () => found.map(statusOf),
    close() {
      for (const { launcher, worker } of loaded) {
        worker?.close();
        launcher.close();
      }
    },
  };
}

function replacements(find: (part: Part) => Answerer | undefined, place: ExtensionPlace): Pick<Plugins, Part> {
  const [compactor, budget, memory] = [find("compactor"), find("budget"), find("memory")];
  const [approver, provider] = [find("approver"), find("provider")];
  return {
    compactor: compactor && compactorOf(compactor),
    budget: budget && budgetOf(budget),
    memory: memory && memoryOf(memory),
    approver: (user) => (approver ? approverOf(approver, user, place.warn) : user),
    provider: provider && { name: provider.name, connect: (connection) => providerOf(provider, connection) },
  };
}

/** When it is not clear who replaces a part, every use of it fails. The built-in one never steps in. */
function replacementOf(
  part: Part,
  workers: readonly PluginWorker[],
  unloaded: readonly Unloaded[],
  place: ExtensionPlace,
): Answerer | undefined {
  const failing = (name: string, why: string): Answerer => ({ name, ask: () => Promise.reject(new Error(why)) });
  const broken = unloaded.find(({ suspected }) => suspected.includes(part));
  if (broken) return failing(broken.name, `${broken.problem} It seems to replace the ${part}, so that cannot be used.`);
  const [first, ...others] = workers.filter(({ entry }) => entry.replaces.includes(part));
  if (!first || others.length === 0) return first;
  const names = [first, ...others].map(({ name }) => name).join(" and ");
  const conflict = `The plugins ${names} each replace the ${part}. Leave it in the "replaces" of only one.`;
  place.warn(conflict);
  return failing(first.name, conflict);
}

function skillsOf({ folder }: Plugin): string | undefined {
  const skills = join(folder, "skills");
  return kindOf(skills) === "folder" ? skills : undefined;
}

function serversOf(launcher: Launcher): Plugins["mcpConfigs"] {
  const { folder, servers } = launcher.plugin;
  return servers.map((list) => ({ ...list, cwd: folder, requireTrust: () => launcher.requireTrust() }));
}

function statusOf(plugin: Plugin | Unloaded): PluginStatus {
  const { name, folder, state } = plugin;
  if (plugin.state !== "loaded") return { name, folder, state, offers: [], problem: plugin.problem };
  const { tools, worker } = plugin.manifest;
  const offers = [
    ...tools.map((tool) => `tool ${tool.name}`),
    ...Object.keys(worker?.hooks ?? {}).map((hook) => `hook ${hook}`),
    ...(worker?.replaces ?? []).map((part) => `replaces the ${part}`),
    ...(skillsOf(plugin) ? ["skills"] : []),
    ...(plugin.servers.length > 0 ? ["MCP servers"] : []),
  ];
  return { name, folder, state, offers };
}
