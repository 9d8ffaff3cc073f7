// A session's language servers: each starts at first use, and again after it has ended.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "#guards/errors.ts";
import type { WalkContext } from "#system/files/walk.ts";
import type { Launcher } from "#system/process/launcher.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import { commandFor, cureFor, type ServerSpec, settingsFor } from "./known-servers.ts";
import { LanguageServer } from "./language-server.ts";
import type { ServerLaunch } from "./server-process.ts";
import type { ServerContext, ServerSettings } from "./services.ts";

/** What the servers need of the session's runtime. */
export interface ServerHost {
  launcher(): Launcher;
  env(): Record<string, string>;
  configured(): ServerSettings;
  editsSince(mark: number): Promise<FileEdit[]>;
}

export class ServerPool {
  readonly #host: ServerHost;
  readonly #servers = new Map<string, LanguageServer>();
  /** One call at a time uses a server, since each sets which files it has open. */
  readonly #queues = new Map<string, Promise<unknown>>();
  /** Starts a server as it was last started, with no new question. */
  readonly #restarts = new Map<string, (context: WalkContext) => Promise<LanguageServer>>();
  #buildFolder: string | undefined;

  constructor(host: ServerHost) {
    this.#host = host;
  }

  get running(): ServerSpec[] {
    return [...this.#servers.values()].flatMap(({ process, spec }) => (process.ended ? [] : spec));
  }

  /** Runs `work` with a server that knows the files as they are now. `file` says where to look for its program. */
  use<T>(
    spec: ServerSpec,
    file: string,
    context: ServerContext,
    work: (server: LanguageServer) => Promise<T>,
  ): Promise<T> {
    return this.#inTurn(spec, async () => {
      context.signal.throwIfAborted();
      const server = await this.#current(spec, context);
      if (server) return work(server);
      const argv = commandFor(spec, file, context.workspace.root, this.#host.env());
      const confinement = await context.confineServer(argv);
      const start = (given: WalkContext): Promise<LanguageServer> => this.#start(spec, { argv, confinement }, given);
      this.#restarts.set(spec.name, start);
      return work(await start(context));
    });
  }

  /** The same, only if the server is running. */
  useRunning<T>(
    spec: ServerSpec,
    context: WalkContext,
    work: (server: LanguageServer) => Promise<T>,
  ): Promise<T | undefined> {
    return this.#inTurn(spec, async () => {
      const server = await this.#current(spec, context);
      return server && work(server);
    });
  }

  close(): void {
    for (const { process } of this.#servers.values()) process.close();
    this.#restarts.clear();
    if (this.#buildFolder) rmSync(this.#buildFolder, { recursive: true, force: true, maxRetries: 3 });
    this.#buildFolder = undefined;
  }

  #inTurn<T>({ name }: ServerSpec, work: () => Promise<T>): Promise<T> {
    const result = (this.#queues.get(name) ?? Promise.resolve()).then(work);
    this.#queues.set(
      name,
      result.catch(() => {}),
    );
    return result;
  }

  async #current({ name }: ServerSpec, context: WalkContext): Promise<LanguageServer | undefined> {
    const server = this.#servers.get(name);
    if (!server || server.process.ended) return undefined;
    if (await server.catchUp(context)) return server;
    server.process.close();
    return this.#restarts.get(name)?.(context);
  }

  async #start(
    spec: ServerSpec,
    launch: Pick<ServerLaunch, "argv" | "confinement">,
    context: WalkContext,
  ): Promise<LanguageServer> {
    const { root } = context.workspace;
    const server = new LanguageServer(spec, {
      ...launch,
      root,
      launcher: this.#host.launcher(),
      // rust-analyzer runs build scripts, and the workspace is read-only to it.
      env: spec.name === "rust" ? { CARGO_TARGET_DIR: this.#builds() } : {},
      settings: settingsFor(spec, root),
      seconds: this.#host.configured().seconds,
    });
    this.#servers.set(spec.name, server);
    try {
      await server.start(context);
      return server;
    } catch (error) {
      server.process.close();
      context.signal.throwIfAborted();
      throw new Error(`The language server did not start. ${messageOf(error)} ${cureFor(spec)}`);
    }
  }

  #builds(): string {
    this.#buildFolder ??= mkdtempSync(join(this.#host.env().TMPDIR || tmpdir(), "cst-ptc-cargo-"));
    return this.#buildFolder;
  }
}
