// A running language server, kept up to date with the workspace's files.
import { statSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Diagnostic } from "vscode-languageserver-types";
import type { WalkContext } from "#system/files/walk.ts";
import { languageId, optionsFor, type ServerSpec } from "./known-servers.ts";
import { extensionOf } from "./languages.ts";
import { Declined, type ServerLaunch, ServerProcess } from "./server-process.ts";

/** Files that one call shows to the server. Each costs it memory and a parse. */
export const MOST_OPEN = 300;
/** Some servers publish nothing for a file with no problems. */
const PUBLISH_SECONDS = 10;
const FILE_EVENT = { created: 1, changed: 2, deleted: 3 };
const TSSERVER_REQUEST = "typescript.tsserverRequest";

export interface Finding {
  /** From 1. */
  line: number;
  severity: string;
  message: string;
}

interface Document {
  text: string;
  version: number;
  /** The value of `#changes` when it was opened. */
  openedAt: number;
  published?: Diagnostic[];
}

interface TsserverDiagnostic {
  start: { line: number };
  text: string;
  category: string;
}

const uriOf = (path: string): string => pathToFileURL(path).href;

/** Undefined for what is no file, such as a class inside an archive. */
export function pathOf(uri: string): string | undefined {
  if (!uri.startsWith("file:")) return undefined;
  return fileURLToPath(uri).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
}

export class LanguageServer {
  readonly spec: ServerSpec;
  readonly process: ServerProcess;
  /** The open files, the one used longest ago first. */
  readonly #documents = new Map<string, Document>();
  /** Size, time and inode of each source and project file, as the server knows them. */
  #stamps = new Map<string, string>();
  /** Files that it may not have parsed yet. */
  readonly #unread = new Set<string>();
  /** Counts the changes to any file. One may change the problems of every other. */
  #changes = 0;
  #version = 0;
  #publishesVersions = false;

  constructor(spec: ServerSpec, launch: ServerLaunch) {
    this.spec = spec;
    this.process = new ServerProcess(launch);
  }

  get openFiles(): string[] {
    return [...this.#documents.keys()].reverse();
  }

  async start(context: WalkContext): Promise<void> {
    this.#stamps = await this.#scan(context);
    const onPublish = (params: { uri: string; version?: number; diagnostics: Diagnostic[] }): void => {
      const document = this.#documents.get(pathOf(params.uri) ?? "");
      this.#publishesVersions ||= Boolean(params.version);
      if (document && (!this.#publishesVersions || params.version === document.version))
        document.published = params.diagnostics;
    };
    await this.process.start(
      optionsFor(this.spec, [...this.#stamps.keys()]),
      { "textDocument/publishDiagnostics": onPublish },
      context.signal,
    );
  }

  /**
   * Tells the server of all that has changed on disk, whether by a tool, a command, undo or the user. Its own watcher
   * would be late. False when a project file has changed, so that it must start again.
   */
  async catchUp(context: WalkContext): Promise<boolean> {
    const [old, now] = [this.#stamps, await this.#scan(context)];
    const changed = [...new Set([...old.keys(), ...now.keys()])].filter((path) => old.get(path) !== now.get(path));
    if (changed.some((path) => this.spec.projectFiles?.test(basename(path))) || changed.length > MOST_OPEN)
      return false;
    this.#stamps = now;
    if (changed.length > 0) {
      this.#changes++;
      const typeOf = (path: string): keyof typeof FILE_EVENT =>
        !now.has(path) ? "deleted" : old.has(path) ? "changed" : "created";
      const changes = changed.map((path) => ({ uri: uriOf(path), type: FILE_EVENT[typeOf(path)] }));
      this.process.notify("workspace/didChangeWatchedFiles", { changes });
    }
    // An open file that is ignored or lies outside the workspace has no stamp.
    const unstamped = this.openFiles.filter((path) => !now.has(path));
    for (const path of new Set([...changed, ...unstamped])) {
      const text = await readable(path, context);
      // tsserver takes no file events, but looks at the disk again for a file that is closed.
      this.show(path, text ?? "");
      if (text === undefined) this.close(path);
    }
    for (const path of this.openFiles.slice(2 * MOST_OPEN)) this.close(path);
    return true;
  }

  /** Opens these files as they are on disk, and waits until the server has parsed them and finished indexing. */
  async open(paths: readonly string[], context: WalkContext): Promise<void> {
    const { signal } = context;
    for (const path of paths) {
      const text = this.textOf(path) ?? (await readable(path, context));
      if (text !== undefined) this.show(path, text);
    }
    // No message says that a file has been parsed, but this request is answered only then.
    for (const path of this.#unread) {
      await this.process.request("textDocument/documentSymbol", identify(path), signal).catch((error) => {
        if (!(error instanceof Declined)) throw error;
      });
      this.#unread.delete(path);
    }
    await this.process.idle(signal);
  }

  textOf(path: string): string | undefined {
    return this.#documents.get(path)?.text;
  }

  /** Has the server take `text` for the file's content. */
  show(path: string, text: string): void {
    const known = this.#documents.get(path);
    this.#documents.delete(path);
    if (known?.text === text) return void this.#documents.set(path, known);
    const [uri, version] = [uriOf(path), ++this.#version];
    this.#documents.set(path, { text, version, openedAt: known ? this.#changes++ : this.#changes });
    this.#unread.add(path);
    if (known)
      this.process.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    else
      this.process.notify("textDocument/didOpen", {
        textDocument: { uri, version, languageId: languageId(path), text },
      });
  }

  /** A request about an open file. It is made again if the server turns out to have been indexing. */
  async ask<Result>(method: string, path: string, params: object, signal: AbortSignal): Promise<Result> {
    const request = (): Promise<Result> => this.process.request(method, { ...identify(path), ...params }, signal);
    const result = await request();
    return (await this.process.idle(signal)) ? request() : result;
  }

  /** The errors and warnings of each file, as things stand now. */
  async findings(paths: readonly string[], context: WalkContext): Promise<Map<string, Finding[]>> {
    await this.open(paths, context);
    const open = paths.filter((path) => this.#documents.has(path));
    const { executeCommandProvider, diagnosticProvider } = this.process.capabilities;
    const viaTsserver = executeCommandProvider?.commands.includes(TSSERVER_REQUEST);
    if (!viaTsserver && !diagnosticProvider) return this.#published(open, context);
    const found = new Map<string, Finding[]>();
    for (const path of open) {
      found.set(
        path,
        await (viaTsserver ? this.#fromTsserver(path, context.signal) : this.#pulled(path, context.signal)),
      );
    }
    return found;
  }

  async #pulled(path: string, signal: AbortSignal): Promise<Finding[]> {
    const report = await this.ask<{ items?: Diagnostic[] } | null>("textDocument/diagnostic", path, {}, signal);
    return findingsOf(report?.items ?? []);
  }

  /** typescript-language-server publishes in several parts, and never says which is the last. */
  async #fromTsserver(path: string, signal: AbortSignal): Promise<Finding[]> {
    const found: Finding[] = [];
    for (const kind of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
      const params = { command: TSSERVER_REQUEST, arguments: [kind, { file: uriOf(path) }] };
      const { body = [] } = await this.process.request<{ body?: TsserverDiagnostic[] }>(
        "workspace/executeCommand",
        params,
        signal,
      );
      for (const { start, category, text } of body) found.push({ line: start.line, severity: category, message: text });
    }
    return found.filter(({ severity }) => severity === "error" || severity === "warning");
  }

  /** Opening a file anew makes a server publish its problems, even if they are the same as before. */
  async #published(paths: readonly string[], context: WalkContext): Promise<Map<string, Finding[]>> {
    for (const path of paths) {
      const document = this.#documents.get(path);
      if (!document || document.openedAt === this.#changes) continue;
      this.close(path);
      this.show(path, document.text);
    }
    await this.open([], context);
    const silent = (): string[] => paths.filter((path) => !this.#documents.get(path)?.published);
    if (!(await this.process.until(() => silent().length === 0, PUBLISH_SECONDS, context.signal))) {
      const names = silent().map((path) => context.workspace.name(path));
      context.notice(`${this.process.name} said nothing about ${names.join(", ")}, which may or may not be sound.`);
    }
    return new Map(paths.map((path) => [path, findingsOf(this.#documents.get(path)?.published ?? [])]));
  }

  close(path: string): void {
    this.#documents.delete(path);
    this.#unread.delete(path);
    this.process.notify("textDocument/didClose", identify(path));
  }

  async #scan({ workspace, signal }: WalkContext): Promise<Map<string, string>> {
    const { extensions, projectFiles } = this.spec;
    const stamps = new Map<string, string>();
    for (const path of await workspace.searcher.files({ pattern: "", start: workspace.root, signal, notice() {} })) {
      if (!extensions.includes(extensionOf(path)) && !projectFiles?.test(basename(path))) continue;
      const stats = statSync(workspace.onDisk(path), { throwIfNoEntry: false });
      if (stats) stamps.set(path, `${stats.size} ${stats.ctimeMs} ${stats.ino}`);
    }
    return stamps;
  }
}

const identify = (path: string): object => ({ textDocument: { uri: uriOf(path) } });

/** Undefined for a file that is missing, is not text, or may not be read. */
async function readable(path: string, { workspace, mayRead }: WalkContext): Promise<string | undefined> {
  if (!mayRead(path)) return undefined;
  return (await workspace.readText(path).catch(() => undefined))?.stored;
}

/** Without hints, such as of unused names. */
function findingsOf(diagnostics: readonly Diagnostic[]): Finding[] {
  return diagnostics.flatMap(({ range, severity = 1, message }) => {
    const text = typeof message === "string" ? message : message.value;
    return severity > 2
      ? []
      : { line: range.start.line + 1, severity: severity === 1 ? "error" : "warning", message: text };
  });
}
