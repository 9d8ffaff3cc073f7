// One run of a server, or one session with it. Importing this file loads the MCP client.
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import {
  Client,
  ProtocolError,
  type RequestOptions,
  SdkErrorCode,
  SdkHttpError,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import type { ToolContext } from "#agent/tools/tool.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { version } from "#package.json";
import { unlessAborted } from "#system/unless-aborted.ts";
import { sandboxFor } from "../own-sandbox.ts";
import type { ExtensionPlace } from "../place.ts";
import { SILENT } from "./client-defaults.ts";
import type { ServerConfig } from "./entry.ts";
import { describeFailure, endsSession, HttpTransport, SseTransport } from "./http-transport.ts";
import { type CallReply, callReply, resultOf, toolPage } from "./replies.ts";
import { SignInNeeded } from "./sign-in/session-auth.ts";
import { StdioTransport } from "./stdio-transport.ts";
import type { ListedTool, Listing } from "./tool-cache.ts";

interface ConnectionObserver {
  /** Ends the connection, at once. */
  signal: AbortSignal;
  onTools(listing: Listing): void;
  /** Called once, if the connection ends by itself after it was opened. */
  onLost(reason: string): void;
  onStderr(text: string): void;
}

/** The `initialize` handshake, the protocol that has none, or the handshake over the older HTTP+SSE transport. */
type Dialect = "handshake" | "stateless" | "sse";

const STATELESS_PROTOCOL = "2026-07-28";
const MOST_PAGES = 1000;
/** However much progress a call reports. */
const LONGEST_CALL_MS = 86_400_000;

export class Connection {
  readonly #config: ServerConfig;
  readonly #observer: ConnectionObserver;
  readonly #client: Client;
  readonly #transport: Transport;
  readonly #close = (): void => {
    this.#observer.signal.removeEventListener("abort", this.#close);
    this.#open = false;
    this.#transport.close().catch(() => {});
  };
  #open = false;
  /** Lists are asked for one after another, so that the newest is the one that stays. */
  #listing: Promise<void> = Promise.resolve();
  #listQueued = false;
  #usesRoots = false;

  /** Resolves once `onTools` has had the first list. */
  static async open(config: ServerConfig, place: ExtensionPlace, observer: ConnectionObserver): Promise<Connection> {
    let failure: Error | undefined;
    for (const dialect of dialectsOf(config.address)) {
      observer.signal.throwIfAborted();
      const connection = new Connection(config, place, observer, dialect);
      const refusal = await connection.#start(failure);
      if (!refusal) return connection;
      failure = refusal;
    }
    throw failure;
  }

  private constructor(config: ServerConfig, place: ExtensionPlace, observer: ConnectionObserver, dialect: Dialect) {
    const { name, address, roots } = config;
    this.#config = config;
    this.#observer = observer;
    this.#transport =
      address.kind === "stdio"
        ? new StdioTransport(
            { ...address, env: { ...place.inheritable(), ...address.env } },
            observer.onStderr,
            address.sandbox && sandboxFor(`The MCP server ${name}`, address.sandbox, place, roots),
          )
        : new (dialect === "sse" ? SseTransport : HttpTransport)(name, address, place.folders.config);
    this.#client = clientWith(roots, dialect, () => this.#noteRoots());
    this.#client.setNotificationHandler("notifications/tools/list_changed", () => this.#listAgain());
    this.#client.onclose = () => this.#lose(this.#ending() ?? "the connection closed");
    observer.signal.addEventListener("abort", this.#close);
  }

  /** Sent once, whatever happens: a call that got no answer may still have done its work. */
  async call(tool: ListedTool, args: unknown, context: ToolContext): Promise<unknown> {
    const reply = await this.#send(tool, isFields(args) ? args : {}, {
      signal: context.signal,
      timeout: this.#config.callMs,
      maxTotalTimeout: LONGEST_CALL_MS,
      resetTimeoutOnProgress: true,
      onprogress: ({ message }) => message && context.progress(`${message}\n`),
    }).catch((error) => {
      context.signal.throwIfAborted();
      throw this.#callFailure(tool.name, error);
    });
    // A call that adds tools says so before it answers, and the next program should have them.
    await unlessAborted(this.#listing, context.signal);
    return resultOf(reply, tool.name, context);
  }

  async #send(tool: ListedTool, args: Record<string, unknown>, options: RequestOptions): Promise<CallReply> {
    const params = { name: tool.name, arguments: args };
    if (!this.#isStateless) return this.#client.request({ method: "tools/call", params }, callReply, options);
    // The client copies into headers the arguments that the tool's schema marks for it.
    const toolDefinition = { name: tool.name, inputSchema: tool.input as Tool["inputSchema"] };
    return callReply.parse(await this.#client.callTool(params, { ...options, toolDefinition }));
  }

  get #isStateless(): boolean {
    return this.#client.getProtocolEra() === "modern";
  }

  /** Resolves to an error when another dialect may work. An `earlier` one says more than a later refusal does. */
  async #start(earlier?: Error): Promise<Error | undefined> {
    const { name, origin, startMs } = this.#config;
    let connected = false;
    try {
      // The SSE transport's own start has no time limit.
      const limit = AbortSignal.any([AbortSignal.timeout(startMs), this.#observer.signal]);
      await unlessAborted(this.#client.connect(this.#transport, { timeout: startMs }), limit);
      connected = true;
      await this.#subscribe();
      this.#listing = this.#list();
      await this.#listing;
      if (this.#ending()) throw new Error("it ended");
      this.#open = true;
      return undefined;
    } catch (error) {
      const late =
        codeOf(error) === SdkErrorCode.RequestTimeout || (error instanceof Error && error.name === "TimeoutError");
      const why = late
        ? `no answer in ${startMs / 1000} s (its startTimeout)`
        : (this.#ending() ?? describeFailure(error));
      this.#close();
      if (error instanceof SignInNeeded) throw error;
      const failure = new Error(`The MCP server ${name} did not start: ${why}. See /mcp, and its entry in ${origin}.`);
      if (!connected && (earlier || isRefusal(error))) return earlier ?? failure;
      throw failure;
    }
  }

  /** A stateless server tells of a changed list only when asked to. If it will not, its first list stays. */
  async #subscribe(): Promise<void> {
    if (!this.#isStateless || !this.#client.getServerCapabilities()?.tools?.listChanged) return;
    await this.#client.listen({ toolsListChanged: true }, { timeout: this.#config.startMs }).catch(() => {});
  }

  async #list(): Promise<void> {
    const tools = new Map<string, ListedTool>();
    const cursors = new Set<string | undefined>();
    let cursor: string | undefined;
    while (this.#client.getServerCapabilities()?.tools && !cursors.has(cursor)) {
      if (cursors.add(cursor).size > MOST_PAGES) throw new Error(`its tool list has over ${MOST_PAGES} pages`);
      const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
      const page = await this.#client.request(request, toolPage, { timeout: this.#config.startMs });
      for (const tool of page.tools) if (tool) tools.set(tool.name, tool);
      cursor = page.nextCursor;
    }
    this.#observer.onTools({ tools: [...tools.values()], usesRoots: this.#usesRoots });
  }

  /** If this fails, the list before stays. */
  #listAgain(): void {
    if (this.#listQueued) return;
    this.#listQueued = true;
    const list = (): Promise<void> => {
      this.#listQueued = false;
      return this.#list();
    };
    this.#listing = this.#listing.then(list, list).catch(() => {});
  }

  #noteRoots(): void {
    if (this.#usesRoots) return;
    this.#usesRoots = true;
    if (this.#open) this.#listAgain();
  }

  #callFailure(tool: string, error: unknown): Error {
    const { name, callMs, address } = this.#config;
    if (error instanceof SignInNeeded) return error;
    const unsure = "The call may have done its work, and was not repeated.";
    if (codeOf(error) === SdkErrorCode.RequestTimeout) {
      const cure = `If it needs longer, the user can raise timeout for ${name} in mcp.json.`;
      return new Error(`${tool} gave no answer in ${callMs / 1000} s, and was cancelled. ${unsure} ${cure}`);
    }
    if (error instanceof ProtocolError && !endsSession(error)) return new Error(messageOf(error));
    const why = this.#ending() ?? describeFailure(error);
    if (address.kind === "http" && endsSession(error)) this.#lose(why);
    if (this.#open) return new Error(`${tool} of the MCP server ${name} failed: ${why}.`);
    return new Error(`The MCP server ${name} stopped during ${tool}: ${why}. ${unsure} The next call starts it again.`);
  }

  #ending(): string | undefined {
    return this.#transport instanceof StdioTransport ? this.#transport.ending : undefined;
  }

  #lose(why: string): void {
    if (!this.#open) return;
    this.#close();
    this.#observer.onLost(`The MCP server ${this.#config.name} stopped: ${why}.`);
  }
}

/** In the order tried. The handshake is first, since some older servers exit or fall silent on any other request. */
function dialectsOf(address: ServerConfig["address"]): Dialect[] {
  if (address.kind === "stdio") return ["handshake", "stateless"];
  return address.sse ? ["sse"] : ["handshake", "stateless", "sse"];
}

/** The server answered, but rejects this dialect. */
function isRefusal(error: unknown): boolean {
  if (error instanceof SdkHttpError) return [400, 404, 405].includes(error.status);
  return error instanceof ProtocolError;
}

function clientWith(roots: readonly string[], dialect: Dialect, onRootsAsked: () => void): Client {
  const capabilities = roots.length > 0 ? { roots: {} } : {};
  const mode = dialect === "stateless" ? { pin: STATELESS_PROTOCOL } : "legacy";
  const client = new Client(
    { name: "cst-ptc", version },
    { capabilities, logger: SILENT, versionNegotiation: { mode } },
  );
  if (roots.length > 0) {
    const listed = roots.map((root) => ({ uri: pathToFileURL(root).href, name: basename(root) }));
    client.setRequestHandler("roots/list", () => {
      onRootsAsked();
      return { roots: listed };
    });
  }
  return client;
}
