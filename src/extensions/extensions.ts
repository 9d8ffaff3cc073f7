// The skills, roles, scripts, memory, plugins and MCP servers that the sessions of one process share.
// Plugins, MCP and the catalog are loaded only where there are some.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ProgramRequest } from "#agent/run-code.ts";
import type { Memory, Scripts, Skills } from "#agent/tools/services.ts";
import { messageOf } from "#guards/errors.ts";
import type { Catalog } from "./catalog.ts";
import type { McpServers, ServerList } from "./mcp/servers.ts";
import { localMemory } from "./memory/local-memory.ts";
import { type ExtensionPlace, extensionFolders, serverFiles } from "./place.ts";
import type { Plugins } from "./plugins/plugins.ts";
import { findRoles, type Roles } from "./roles/roles.ts";
import type { Saving } from "./saved/save-script.ts";
import { type SavedCommand, savedCommands } from "./saved/saved.ts";
import { modelsScripts, splitPairs } from "./saved/scripts.ts";
import { findSkills } from "./skills/skills.ts";

interface ExtensionSettings extends Omit<ExtensionPlace, "inheritable"> {
  /** What a process may inherit, given the keys that are in use. */
  inheritable(keys: readonly string[]): Record<string, string>;
}

const NO_SKILLS: Skills = {
  list: [],
  prompt: "",
  read() {
    throw new Error("No skills are loaded in this session.");
  },
};

/** Empty until `load`. Its parts are replaced by `reload`, so read them when they are needed. */
export class Extensions {
  readonly place: ExtensionPlace;
  skills = NO_SKILLS;
  roles: Roles = { list: [], prompt: "" };
  /** Those that the model may run. None unless the user or the project has one, so that the shipped ones cost no tokens. */
  scripts: Scripts | undefined;
  /** Undefined when there are none. */
  plugins: Plugins | undefined;
  /** Undefined when nothing names a server. */
  mcp: McpServers | undefined;
  /** Servers that a front end names, beside those in files. They count from the next `load` or `reload`. */
  readonly givenServers: ServerList[] = [];
  readonly #ownMemory: Memory;
  readonly #keys = new Set<string>();
  readonly #warnings: string[] = [];
  #warn: (text: string) => void;
  #Catalog: typeof Catalog | undefined;
  #catalog: Catalog | undefined;
  #loading: Promise<void> | undefined;
  #started = false;
  #closed = false;

  constructor(settings: ExtensionSettings) {
    this.#warn = settings.warn;
    this.place = {
      ...settings,
      inheritable: () => settings.inheritable([...this.#keys]),
      warn: (text) => {
        if (this.#warnings.includes(text)) return;
        this.#warnings.push(text);
        this.#warn(text);
      },
    };
    this.#ownMemory = localMemory(this.place);
  }

  get memory(): Memory {
    return this.plugins?.memory ?? this.#ownMemory;
  }

  /** The outside tools as they now stand: another object after each change. Undefined when there can be none. */
  get catalog(): Catalog | undefined {
    this.#catalog ??=
      this.#Catalog && new this.#Catalog([...(this.mcp?.tools() ?? []), ...(this.plugins?.tools() ?? [])]);
    return this.#catalog;
  }

  /** Reads what is configured, once. It starts no process. */
  load(): Promise<void> {
    this.#loading ??= this.#read();
    return this.#loading;
  }

  /** Starts the servers in the background. `keys` are kept out of every process that starts from now on. */
  start(keys: readonly string[] = []): void {
    for (const key of keys) this.#keys.add(key);
    this.#started = true;
    if (!this.#closed) this.mcp?.start();
  }

  /** Resolves when each tool list is known or has timed out, or when `signal` aborts. */
  async ready(signal: AbortSignal): Promise<void> {
    await this.#loading;
    if (this.#closed) return;
    this.start();
    await this.mcp?.ready(signal);
  }

  /** Ends every process, and reads all again. For between turns. */
  reload(): Promise<void> {
    this.#warnings.length = 0;
    this.#loading = (this.#loading ?? Promise.resolve()).then(() => this.#read());
    return this.#loading;
  }

  /** Read from the disk anew. */
  savedCommands(): SavedCommand[] {
    return savedCommands(this.place, this.skills.list);
  }

  /** `typed` has the inputs as KEY=VALUE, and the description. Gives the file. */
  async saveScript(
    program: ProgramRequest,
    typed: string,
    options: Pick<Saving, "name" | "user" | "force">,
  ): Promise<string> {
    const { saveScript } = await import("./saved/save-script.ts");
    const { pairs: inputs, others } = splitPairs(typed);
    const file = saveScript(this.place.folders, program, { ...options, inputs, description: others.join(" ") });
    this.scripts = modelsScripts(this.place);
    return file;
  }

  /** Sends warnings to `warn` from now on, beginning with those so far. */
  warnTo(warn: (text: string) => void): void {
    this.#warn = warn;
    for (const text of this.#warnings) warn(text);
  }

  /** Synchronous, so that it can run as the process exits. */
  close(): void {
    this.#closed = true;
    this.#stop();
  }

  readonly #stop = (): void => {
    process.off("exit", this.#stop);
    this.mcp?.close();
    this.plugins?.close();
  };

  /** Never rejects: a fault in an extension stops no session. */
  async #read(): Promise<void> {
    const { place } = this;
    this.#stop();
    try {
      this.plugins = this.#has("plugins") ? (await import("./plugins/plugins.ts")).loadPlugins(place) : undefined;
      const bundled = [...(this.plugins?.mcpConfigs ?? []), ...this.givenServers];
      const hasServers = bundled.length > 0 || serverFiles(place).some(({ path }) => existsSync(path));
      this.mcp = hasServers ? new (await import("./mcp/servers.ts")).McpServers(place, bundled) : undefined;
      this.skills = findSkills(place, this.plugins?.skillFolders);
      this.roles = findRoles(place);
      this.scripts = modelsScripts(place);
    } catch (error) {
      place.warn(`Some extensions could not be loaded: ${messageOf(error)}`);
    }
    if (this.plugins || this.mcp) {
      process.on("exit", this.#stop);
      this.#Catalog = (await import("./catalog.ts")).Catalog;
    }
    this.#catalog = undefined;
    this.mcp?.onChange(() => {
      this.#catalog = undefined;
    });
    if (this.#closed) this.#stop();
    else if (this.#started) this.start();
  }

  #has(name: string): boolean {
    return extensionFolders(this.place).some(({ path }) => existsSync(join(path, name)));
  }
}
