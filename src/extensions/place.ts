import { join } from "node:path";
import { SHARED_SERVERS } from "#config/imported-files.ts";
import type { Folders } from "#guards/config/folders.ts";
import type { Scope } from "#guards/policy/policy.ts";
import type { SandboxKind } from "#system/process/confinement.ts";
import type { Environment } from "#system/process/environment.ts";

/** Where extensions are looked for, and what they may be given. */
export interface ExtensionPlace {
  folders: Folders;
  /** The folders that hold a workspace's files to trust, from far to near. Empty under `--no-workspace-config`. */
  holders: readonly string[];
  /** Whether the workspace's own files count at all. */
  workspaceConfig: boolean;
  /** More folders of the user's skills, from the settings. Absolute. */
  skillFolders?: readonly string[];
  /** The user's whole environment, for `${VAR}`. */
  env: Environment;
  /** The same without model keys and denied variables: the most that a process may inherit. */
  inheritable(): Record<string, string>;
  /** For extensions that run in the OS sandbox: the policy, and the kind of sandbox if the user chose one. */
  guards?: { scopes: readonly Scope[]; sandbox?: SandboxKind };
  /** Tells the user of something wrong that stops nothing else. */
  warn(text: string): void;
}

/** What an entry with `sandbox: true` may reach. */
export interface SandboxEntry {
  hosts: string[];
}

export interface ExtensionFolder {
  path: string;
  /** Set for a workspace's folder. What is in one runs only if trusted as it stands. */
  holder?: string;
}

/** The user's folder first: of two extensions with one name, the earlier stays. */
export function extensionFolders({ folders, holders }: ExtensionPlace): ExtensionFolder[] {
  return [
    { path: folders.config },
    ...holders.toReversed().map((holder) => ({ path: join(holder, ".agent"), holder })),
  ];
}

/** The files that may name MCP servers, in the same order. */
export function serverFiles(place: ExtensionPlace): ExtensionFolder[] {
  return extensionFolders(place).flatMap(({ path, holder }) => [
    { path: join(path, "mcp.json"), holder },
    ...(holder ? [{ path: join(holder, SHARED_SERVERS), holder }] : []),
  ]);
}
