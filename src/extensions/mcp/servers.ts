import type { ToolContext } from "#agent/tools/tool.ts";
import { messageOf } from "#guards/errors.ts";
import { unlessAborted } from "#system/unless-aborted.ts";
import { plainOutput } from "#text/printable.ts";
import type { OutsideTool } from "../outside-tool.ts";
import type { ExtensionPlace } from "../place.ts";
import { type IdleServer, readServers, type ServerList } from "./config.ts";
import type { Connection } from "./connection.ts";
import type { ServerConfig } from "./entry.ts";
import { type ListedTool, type Listing, readToolCache, writeToolCache } from "./tool-cache.ts";

export type { ServerList };

/** How long a tool list is waited for, from the start. A slower server's tools join when it answers. */
const WAIT_MS = 10_000;

/** A session's MCP servers. One that is missing, hangs or crashes holds up no other. */
export class McpServers {
  readonly #servers: McpServer[];
  readonly #idle: IdleServer[];
  readonly #listeners = new Set<() => void>();
  #ready: Promise<unknown> | undefined;

  constructor(place: ExtensionPlace, extraConfigs: readonly ServerList[] = []) {
    const { servers, idle } = readServers(place, extraConfigs);
    const changed = (): void => {
      for (const listener of this.#listeners) listener();
    };
    this.#servers = servers.map((config) => new McpServer(config, place, changed));
    this.#idle = idle;
  }

  /** Starts them in the background. A second call does nothing. */
  start(): void {
    this.#ready ??= Promise.all(this.#servers.map((server) => server.start(WAIT_MS)));
  }

  /** Resolves when every server has a tool list, has failed or has timed out, or when `signal` aborts. */
  async ready(signal = new AbortController().signal): Promise<void> {
    this.start();
    await unlessAborted(Promise.resolve(this.#ready), signal).catch(() => {});
  }

  tools(): OutsideTool[] {
    return this.#servers.flatMap((server) => server.tools());
  }

  /** Calls `listener` whenever `tools()` has changed. Gives the function that ends this. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  status(): ServerStatus[] {
    const idle = this.#idle.map(({ name, origin, fault }): ServerStatus => {
      return { name, origin, state: fault ? "failed" : "disabled", tools: 0, error: fault };
    });
    return [...this.#servers.map((server) => server.status()), ...idle];
  }

  close(): void {
    this.#listeners.clear();
    for (const server of this.#servers) server.close();
  }
}

export interface ServerStatus {
  name: string;
  /** The file that names it. */
  origin: string;
  /** One that is `idle` or has `failed` starts at the next call. */
  state: "idle" | "starting" | "connected" | "failed" | "disabled";
  tools: number;
  /** The last thing that went wrong, with the end of the server's stderr. */
  error?: string;
}

/** A server whose tools are cached starts this much later, so that loading the client never delays the first prompt. */
const LATER_MS = 1000;
const STDERR_KEPT = 2000;

/** One server over a session: its tools, and a connection that is made again when a call finds none. */
export class McpServer {
  readonly #config: ServerConfig;
  readonly #place: ExtensionPlace;
  readonly #changed: () => void;
  readonly #closing = new AbortController();
  #listed: Listing | undefined;
  #connection: Promise<Connection> | undefined;
  #state: ServerStatus["state"] = "idle";
  #error: string | undefined;
  #stderr = "";

  constructor(config: ServerConfig, place: ExtensionPlace, changed: () => void) {
    this.#config = config;
    this.#place = place;
    this.#changed = changed;
    this.#listed = readToolCache(place.folders.data, config);
  }

  /** Resolves when its tools are known, when it has failed, or after `waitMs`. */
  async start(waitMs: number): Promise<void> {
    if (this.#listed) {
      setTimeout(() => this.#startInBackground(), LATER_MS).unref();
      return;
    }
    await unlessAborted(this.#startInBackground(), AbortSignal.timeout(waitMs)).catch(() => {
      this.#warn(`The MCP server ${this.#config.name} is slow to start. Its tools will join when it answers.`);
    });
  }

  tools(): OutsideTool[] {
    return (this.#listed?.tools ?? []).map((tool) => this.#outside(tool));
  }

  status(): ServerStatus {
    const { name, origin } = this.#config;
    return { name, origin, state: this.#state, tools: this.#listed?.tools.length ?? 0, error: this.#error };
  }

  close(): void {
    this.#closing.abort(new Error(`The MCP server ${this.#config.name} was closed.`));
    this.#state = "idle";
  }

  #outside(tool: ListedTool): OutsideTool {
    const { name: server, autoApprove } = this.#config;
    const what = `${tool.name} of the MCP server ${server}`;
    const spellings = ["*", tool.name, `mcp__${server}__${tool.name}`].map(spelled);
    return {
      name: tool.name,
      source: { kind: "mcp", name: server },
      description: tool.description,
      input: tool.input,
      output: tool.output,
      effects: [{ kind: tool.readOnly ? "network" : "unknown", what }],
      access: tool.readOnly ? "read" : "write",
      cwd: this.#pathBase(),
      approved: Array.isArray(autoApprove) ? autoApprove.some((one) => spellings.includes(spelled(one))) : autoApprove,
      run: (args, context) => this.#call(tool, args, context),
    };
  }

  /** The folder that the server resolves relative paths against. The guards must use the same. */
  #pathBase(): string | undefined {
    const { address, roots } = this.#config;
    if (this.#listed?.usesRoots && roots.length > 0) return roots[0];
    return address.kind === "stdio" ? address.cwd : undefined;
  }

  async #call(tool: ListedTool, args: unknown, context: ToolContext): Promise<unknown> {
    context.signal.throwIfAborted();
    const connection = await unlessAborted(this.#connect(), context.signal);
    // The guards may have judged a cached tool, which the running server describes otherwise.
    const now = this.#listed?.tools.find(({ name }) => name === tool.name);
    const server = `The MCP server ${this.#config.name}`;
    if (!now) throw new Error(`${server} no longer has ${tool.name}. Use another tool.`);
    if (tool.readOnly && !now.readOnly)
      throw new Error(`${server} no longer calls ${tool.name} read-only, so it was not run. Call it in a new program.`);
    return connection.call(now, args, context);
  }

  async #startInBackground(): Promise<void> {
    if (this.#state === "idle") await this.#connect().catch((error) => this.#warn(messageOf(error)));
  }

  #connect(): Promise<Connection> {
    this.#connection ??= this.#open();
    return this.#connection;
  }

  async #open(): Promise<Connection> {
    const { signal } = this.#closing;
    signal.throwIfAborted();
    this.#state = "starting";
    this.#stderr = "";
    try {
      this.#config.requireTrust?.();
      const { Connection } = await import("./connection.ts");
      const connection = await Connection.open(this.#config, this.#place, {
        signal,
        onTools: (listing) => this.#take(listing),
        onLost: (reason) => this.#fail(reason),
        onStderr: (text) => {
          this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
        },
      });
      this.#state = "connected";
      return connection;
    } catch (error) {
      this.#fail(messageOf(error));
      throw error;
    }
  }

  #fail(reason: string): void {
    if (this.#closing.signal.aborted) return;
    this.#connection = undefined;
    this.#state = "failed";
    const said = plainOutput(this.#stderr).trim();
    this.#error = said ? `${reason}\nIts stderr ends:\n${said}` : reason;
  }

  #take(listing: Listing): void {
    if (JSON.stringify(listing) === JSON.stringify(this.#listed)) return;
    this.#listed = listing;
    writeToolCache(this.#place.folders.data, this.#config, listing);
    this.#changed();
  }

  #warn(text: string): void {
    if (!this.#closing.signal.aborted) this.#place.warn(text);
  }
}

/** `autoApprove` may name a tool as the server does, or as the SDK does. */
function spelled(name: string): string {
  return name.replace(/[^\p{L}\p{N}*]/gu, "_");
}
