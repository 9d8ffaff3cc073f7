// The sessions of one editor, open and stored. Each is kept in its own workspace.
import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { ListSessionsRequest, ListSessionsResponse, McpServer } from "@agentclientprotocol/sdk";
import { findEndpoint, lacksKey, withKey } from "#config/connection.ts";
import type { ServerList } from "#extensions/mcp/config.ts";
import { messageOf } from "#guards/errors.ts";
import { storedIds } from "#log/folder.ts";
import { listSessions } from "#log/stored-sessions.ts";
import type { Connection } from "#model/providers/provider.ts";
import type { Setup } from "#platform/local/setup.ts";
import { SharedResources } from "#platform/local/shared/resources.ts";
import { EditorSession, type SessionStart } from "./editor-session.ts";
import { type Editor, failure } from "./outbox.ts";

const PAGE = 100;
/** Most sessions of one workspace that run a program at once. */
const RUNNERS = 8;

/** What `cst-ptc acp` was started with. */
export interface Launch {
  flags: NonNullable<SessionStart["flags"]>;
  /** For requests that name no folder. */
  workspace: string;
  /** Reads the configuration as it now stands, for a new session or for the stored one with this id. */
  loadSetup(workspace: string, servers: readonly ServerList[], id?: string): Promise<Setup>;
}

interface Wanted {
  cwd: string;
  mcpServers?: readonly McpServer[];
  /** Of a stored session. */
  sessionId?: string;
}

export class Sessions {
  readonly #open = new Map<string, EditorSession>();
  readonly #folders: Set<string>;
  /** By workspace. Its sessions take turns to change it. */
  readonly #shared = new Map<string, SharedResources>();
  /** Stored sessions are opened one at a time, since an editor may ask twice for the same one. */
  #reopened: Promise<unknown> = Promise.resolve();

  constructor(private readonly launch: Launch) {
    this.#folders = new Set([launch.workspace]);
  }

  get(id: string): EditorSession {
    const session = this.#open.get(id);
    if (!session) throw failure("missing", `The session ${id} is not open. Load it, or start a new one.`);
    return session;
  }

  open(editor: Editor, wanted: Wanted, replay = false): Promise<EditorSession> {
    if (wanted.sessionId === undefined) return this.#start(editor, wanted, replay);
    const opened = this.#reopened.then(() => this.#start(editor, wanted, replay));
    this.#reopened = opened.catch(() => {});
    return opened;
  }

  async #start(editor: Editor, wanted: Wanted, replay: boolean): Promise<EditorSession> {
    const { cwd, mcpServers = [], sessionId: id } = wanted;
    const workspace = folderAt(cwd);
    if (id !== undefined && !storedIds(workspace).includes(id))
      throw failure("missing", `${cwd} has no session ${id}. Choose one from its list, or start a new one.`);
    const { flags, loadSetup } = this.launch;
    const setup = await loadSetup(workspace, serverLists(mcpServers, workspace), id);
    try {
      const connection = this.#connect(setup);
      // A session's log can have only one writer.
      if (id !== undefined && this.#open.has(id)) await this.close(id);
      const resume = id === undefined ? undefined : { id };
      const shared = this.#shared.get(workspace) ?? new SharedResources(RUNNERS, setup.tuning.limits);
      this.#shared.set(workspace, shared);
      const session = await EditorSession.open(editor, cwd, { setup, connection, flags, resume, shared }, replay);
      this.#open.set(session.id, session);
      this.#folders.add(cwd);
      // Updates must start after the response to this request.
      setTimeout(() => session.listen());
      return session;
    } catch (error) {
      setup.extensions.close();
      throw error;
    }
  }

  /** Throws when there is still no key. */
  async authenticate(): Promise<void> {
    const setup = await this.launch.loadSetup(this.launch.workspace, []);
    setup.extensions.close();
    this.#connect(setup);
  }

  /** Without `cwd`, those of every folder that this process has worked in. */
  list({ cwd, cursor }: ListSessionsRequest): ListSessionsResponse {
    if (cursor && !/^\d{1,9}$/.test(cursor))
      throw failure("invalid", "That cursor did not come from a listing. Leave it out to start again.");
    if (cwd) requireAbsolute(cwd);
    const folders = new Map([...(cwd ? [cwd] : this.#folders)].map((folder) => [realFolder(folder), folder]));
    const all = [...folders]
      .flatMap(([real, cwd]) => (real ? listSessions(real).map((summary) => ({ ...summary, cwd })) : []))
      .filter(({ messages }) => messages > 0)
      .sort((a, b) => b.time.localeCompare(a.time));
    const start = Number(cursor ?? 0);
    const page = all.slice(start, start + PAGE);
    return {
      sessions: page.map(({ id, cwd, title, time }) => ({ sessionId: id, cwd, title, updatedAt: time })),
      nextCursor: all.length > start + PAGE ? String(start + PAGE) : undefined,
    };
  }

  async cancel(id: string): Promise<void> {
    await this.#open.get(id)?.cancel();
  }

  async close(id: string): Promise<void> {
    const session = this.get(id);
    this.#open.delete(id);
    await session.cancel();
    session.close();
  }

  async cancelAll(): Promise<void> {
    await Promise.all([...this.#open.values()].map((session) => session.cancel()));
  }

  /** Synchronous, so that it can run as the process exits. */
  closeAll(): void {
    for (const session of this.#open.values()) session.close();
    for (const shared of this.#shared.values()) shared.close();
  }

  #connect({ env, settings, folders }: Setup): Connection {
    const endpoint = findEndpoint(this.launch.flags, env, settings, folders.config);
    try {
      return withKey(endpoint, env);
    } catch (error) {
      if (!lacksKey(endpoint)) throw error;
      const hint = "An editor may not see your shell's variables: set it under env in the editor's entry for cst-ptc.";
      throw failure("auth", `${messageOf(error)} ${hint}`);
    }
  }
}

function requireAbsolute(cwd: string): void {
  if (!isAbsolute(cwd)) throw failure("invalid", `The folder "${cwd}" is relative. Give an absolute path.`);
}

function folderAt(cwd: string): string {
  requireAbsolute(cwd);
  const real = realFolder(cwd);
  if (!real) throw failure("invalid", `${cwd} is not a folder that can be opened. Open an existing one.`);
  return real;
}

function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** As entries of an `mcp.json`, so that they are checked, started and guarded like those. A list each, as names may repeat. */
function serverLists(servers: readonly McpServer[], cwd: string): ServerList[] {
  const table = (pairs: readonly { name: string; value: string }[]) =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return servers.map((server) => {
    const entry =
      "command" in server
        ? { command: server.command, args: server.args, env: table(server.env) }
        : { type: server.type, url: server.url, headers: table(server.headers) };
    return { origin: "the editor", cwd, literal: true, servers: { [server.name]: entry } };
  });
}
