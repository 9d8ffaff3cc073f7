// One language server's process, and the requests to it.
import { spawn } from "node:child_process";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import {
  createMessageConnection,
  type GenericNotificationHandler,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import { isFields } from "#guards/fields.ts";
import type { Confinement } from "#system/process/confinement.ts";
import { Groups } from "#system/process/group.ts";
import type { Launcher } from "#system/process/launcher.ts";
import { apart } from "#system/process/platform.ts";

const POLL_MS = 10;
const KEPT_STDERR = 600;
/** The server dropped the request because files changed, and asks for it again. */
const TRY_AGAIN = [-32801, -32802];

const CAPABILITIES = {
  general: { positionEncodings: ["utf-16"] },
  window: { workDoneProgress: true },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true, resourceOperations: ["rename"] },
    didChangeWatchedFiles: { dynamicRegistration: true },
  },
  textDocument: {
    publishDiagnostics: { versionSupport: true },
    diagnostic: { dynamicRegistration: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    definition: {},
    references: {},
    rename: {},
  },
  experimental: { serverStatusNotification: true },
};

export interface ServerLaunch {
  argv: readonly string[];
  root: string;
  launcher: Launcher;
  confinement: Confinement | undefined;
  /** Added to the environment of commands. */
  env: Record<string, string>;
  settings: object;
  seconds: number;
}

/** The server understood the request, and answered with an error. */
export class Declined extends Error {}

export class ServerProcess {
  readonly name: string;
  capabilities: { diagnosticProvider?: unknown; executeCommandProvider?: { commands: string[] } } = {};
  /** Why it has ended. */
  ended: Error | undefined;
  readonly #launch: ServerLaunch;
  readonly #groups = new Groups();
  /** The tokens of the work that it has begun and not finished. */
  readonly #working = new Set<unknown>();
  /** Each wakes a request that waits. */
  readonly #waiting = new Set<() => void>();
  #lastProgress = 0;
  #connection: MessageConnection | undefined;

  constructor(launch: ServerLaunch) {
    this.#launch = launch;
    this.name = basename(launch.argv[0] ?? "");
  }

  async start(
    options: object | undefined,
    listeners: Record<string, GenericNotificationHandler>,
    signal: AbortSignal,
  ): Promise<void> {
    const { root, settings } = this.#launch;
    const connection = await this.#spawn();
    this.#connection = connection;
    const folder = { uri: pathToFileURL(root).href, name: basename(root) };
    for (const [method, listener] of Object.entries(listeners)) connection.onNotification(method, listener);
    connection.onUnhandledProgress(({ token, value }) => this.#noteWork(token, value.kind !== "end"));
    connection.onNotification("experimental/serverStatus", ({ quiescent }) => this.#noteWork("status", !quiescent));
    connection.onRequest("workspace/configuration", ({ items }: { items: { section?: string }[] }) =>
      items.map(({ section }) => sectionOf(settings, section)),
    );
    connection.onRequest("workspace/workspaceFolders", () => [folder]);
    connection.onRequest("client/registerCapability", ({ registrations }: { registrations: { method: string }[] }) => {
      if (registrations.some(({ method }) => method === "textDocument/diagnostic"))
        this.capabilities.diagnosticProvider = true;
    });
    // Files change only through the guards.
    connection.onRequest("workspace/applyEdit", () => ({ applied: false }));
    connection.onRequest(() => null);
    connection.listen();
    const { capabilities, serverInfo } = await this.request<{ capabilities: object; serverInfo?: { name: string } }>(
      "initialize",
      // In a sandbox this process is out of sight, and a server that watched for it would exit.
      {
        processId: null,
        rootUri: folder.uri,
        workspaceFolders: [folder],
        capabilities: CAPABILITIES,
        initializationOptions: options,
      },
      signal,
    );
    Object.assign(this.capabilities, capabilities);
    // It answers with nothing until it has loaded the project, and says when that is.
    if (serverInfo?.name === "rust-analyzer") this.#noteWork("status", true);
    this.notify("initialized", {});
    this.notify("workspace/didChangeConfiguration", { settings });
  }

  notify(method: string, params: object): void {
    // A server that has gone is reported by the next request.
    if (!this.ended) this.#connection?.sendNotification(method, params).catch(() => {});
  }

  /** A server that does not answer in time is ended, unless it says that it is indexing. */
  async request<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    const deadline = performance.now() + this.#launch.seconds * 1000;
    for (;;) {
      if (this.ended) throw this.ended;
      const answer = this.#connection?.sendRequest<Result>(method, params).then(
        (result) => ({ result }),
        (error: unknown) => ({ error }),
      );
      const outcome = await this.#race(answer, deadline, signal);
      if (outcome && "result" in outcome) return outcome.result;
      const error = outcome?.error;
      if (error instanceof ResponseError && TRY_AGAIN.includes(error.code)) await Bun.sleep(5 * POLL_MS);
      else if (error instanceof ResponseError && !isTransportError(error.code) && !this.ended)
        throw new Declined(`${this.name} says: ${error.message.split("\n    at ")[0]?.slice(0, KEPT_STDERR)}`);
      // The pipe has closed, and the exit will say why.
      else await this.#race(undefined, deadline, signal);
    }
  }

  /** Waits until it reports no work, such as indexing. True if there was any. */
  async idle(signal: AbortSignal): Promise<boolean> {
    const wasWorking = this.#working.size > 0;
    if (await this.until(() => this.#working.size === 0, this.#launch.seconds, signal)) return wasWorking;
    throw this.#tooSlow();
  }

  /** False when the time runs out first. */
  async until(condition: () => boolean, seconds: number, signal: AbortSignal): Promise<boolean> {
    for (const end = performance.now() + seconds * 1000; !condition(); await Bun.sleep(POLL_MS)) {
      signal.throwIfAborted();
      if (this.ended) throw this.ended;
      if (performance.now() > end) return false;
    }
    return true;
  }

  close(why = new Error(`${this.name} was stopped. The next call starts it again.`)): void {
    this.ended ??= why;
    this.#groups.kill();
    this.#connection?.dispose();
    for (const wake of this.#waiting) wake();
  }

  /** Rejects at a cancel, at the server's end and at the deadline. With no `work`, it waits for one of those. */
  async #race<T>(work: Promise<T> | undefined, deadline: number, signal: AbortSignal): Promise<T | undefined> {
    signal.throwIfAborted();
    const { promise, resolve } = Promise.withResolvers<undefined>();
    const wake = (): void => resolve(undefined);
    const timer = setTimeout(wake, this.ended ? 0 : deadline - performance.now());
    this.#waiting.add(wake);
    signal.addEventListener("abort", wake);
    const outcome = await Promise.race([promise, work ?? promise]);
    clearTimeout(timer);
    this.#waiting.delete(wake);
    signal.removeEventListener("abort", wake);
    if (outcome && performance.now() < deadline) return outcome;
    signal.throwIfAborted();
    throw this.ended ?? this.#tooSlow();
  }

  #noteWork(token: unknown, working: boolean): void {
    if (working) this.#working.add(token);
    else this.#working.delete(token);
    this.#lastProgress = performance.now();
  }

  #tooSlow(): Error {
    const { seconds } = this.#launch;
    if (this.#working.size > 0 && performance.now() - this.#lastProgress < seconds * 1000) {
      return new Error(
        `${this.name} is still indexing after ${seconds} s, and would answer only in part. Call again later, or use grep.`,
      );
    }
    const hung = new Error(
      `${this.name} did not answer in ${seconds} s, and was stopped. The next call starts it again.`,
    );
    this.close(hung);
    return hung;
  }

  async #spawn(): Promise<MessageConnection> {
    const { argv: run, root: cwd, launcher, confinement } = this.#launch;
    const { child } = await launcher.start({ run, cwd, confinement }, false, ({ argv, env, verbatim, channel }) => {
      const started = spawn(argv[0] ?? "", argv.slice(1), {
        cwd,
        env: { ...this.#launch.env, ...env },
        stdio: ["pipe", "pipe", "pipe", ...(channel ? [channel] : [])],
        ...apart(),
        windowsVerbatimArguments: verbatim,
      });
      const exited = new Promise<unknown>((resolve) =>
        started.on("exit", (code, by) => resolve(by ?? code)).on("error", resolve),
      );
      const { pid, stdin, stdout, stderr } = started;
      if (!pid || !stdin || !stdout || !stderr) throw new Error(`${this.name} could not be started.`);
      return { pid, exited, stdin, stdout, stderr };
    });
    this.#groups.add(child.pid, child.exited);
    if (this.ended) this.close();
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text) => {
      said = (said + text).slice(-10 * KEPT_STDERR);
    });
    child.exited.then(async (how) => {
      // Its last words may still be in the pipe.
      await Bun.sleep(2 * POLL_MS);
      const words = said
        .split(/\n\s*Stack backtrace/)[0]
        ?.trim()
        .slice(-KEPT_STDERR);
      this.close(new Error(`${this.name} ended (${how})${words ? `: ${words}` : ""}. The next call starts it again.`));
    });
    return createMessageConnection(child.stdout, child.stdin);
  }
}

/** vscode-jsonrpc's own codes, for a message that could not be sent or a connection that closed. */
function isTransportError(code: number): boolean {
  return code >= -32099 && code <= -32096;
}

function sectionOf(settings: object, section: string | undefined): unknown {
  const names = section ? section.split(".") : [];
  return names.reduce<unknown>((value, name) => (isFields(value) ? value[name] : undefined), settings) ?? null;
}
