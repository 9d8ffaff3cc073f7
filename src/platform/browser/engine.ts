// The interface between the standalone app and the agent that runs in the browser. See create-engine.ts.
// What a method rejects with names the cause and the cure.

import type { Backend } from "#conversation/remote/backend.ts";
import type { Connection } from "#model/providers/provider.ts";

export interface ProviderSettings {
  /** A name in `PROVIDER_PRESETS`, or any other for a provider of the user's own. */
  provider: string;
  /** With the `/v1`. */
  base: string;
  model: string;
  wire: Connection["wire"];
  /** Empty for a provider that needs none. */
  key: string;
  /** Requests go to `relay/<provider>/<the path after the base>`, relative to the page. */
  useRelay: boolean;
  /** In tokens. For a model whose window is not known; without one, history is shortened only when the provider asks. */
  contextWindow?: number;
}

export interface GuardSettings {
  /** Built-in presets. With none, and none that the policy extends, `standard` applies. */
  presets: readonly string[];
  /** The text of a policy file, or nothing. It may extend built-in presets, and no files. */
  policy: string;
}

export interface EngineOptions {
  /** Where the build put the engine's worker and QuickJS: see scripts/engine-bundle.ts. */
  workerUrl: string | URL;
  wasmUrl: string | URL;
  /** Read before each turn. Undefined until the user has chosen a provider. The shell stores both kinds of settings. */
  provider(): ProviderSettings | undefined;
  /** Read before each turn. */
  guards(workspaceId: string): GuardSettings;
}

/** The id of the workspace that lives in memory, and is gone after a reload. It is never listed. */
export const SCRATCH = "scratch";

export interface WorkspaceListing {
  id: string;
  name: string;
  /** ISO 8601. */
  created: string;
}

export interface FileListing {
  path: string;
  size: number;
  executable: boolean;
}

/** The user's own access to the files, which no guard checks. Paths are relative, with `/`, and cannot leave the workspace. */
export interface WorkspaceFiles {
  /** Every file, sorted by path. */
  list(): Promise<FileListing[]>;
  read(path: string): Promise<Uint8Array>;
  /** Makes the folders above it. Wholly or not at all. */
  write(path: string, bytes: Uint8Array): Promise<void>;
  /** The same, if it still holds `old` or, with none, is absent. False when it has changed, and nothing is written. */
  replace(path: string, bytes: Uint8Array, old: Uint8Array | undefined): Promise<boolean>;
  /** All or none. One that is there already stays, unless it is among the `replaced`. Gives how many were written. */
  writeAll(
    contents: ReadonlyMap<string, { bytes: Uint8Array; executable?: boolean }>,
    options: { replaced: ReadonlySet<string>; progress(done: number): void },
  ): Promise<number>;
  /** A file, or a folder with all that is in it. */
  remove(path: string): Promise<void>;
  /** Calls `listener` after any change, once for a burst of them. Returns the function that stops it. */
  watch(listener: () => void): () => void;
}

export interface OpenWorkspace {
  backend: Backend;
  files: WorkspaceFiles;
  /** Stops its turns, saves its sessions and lets another tab open it. The scratch workspace keeps what it holds. */
  close(): Promise<void>;
}

export interface Engine {
  /** Oldest first. Empty where the browser stores nothing. */
  listWorkspaces(): Promise<WorkspaceListing[]>;
  createWorkspace(name: string): Promise<WorkspaceListing>;
  renameWorkspace(id: string, name: string): Promise<void>;
  /** With its files and sessions. Close it first. */
  deleteWorkspace(id: string): Promise<void>;
  /** `SCRATCH`, or a listed id. A stored workspace is open in one tab at a time: this rejects while another has it. */
  openWorkspace(id: string): Promise<OpenWorkspace>;
  /** What is wrong with these settings, if anything, for the form to show before they are stored. */
  checkGuards(settings: GuardSettings): string | undefined;
}
