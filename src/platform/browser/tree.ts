// What is at each path of a workspace. It is held in memory, since the guards cannot wait for an answer.
import { basename, dirname, join } from "node:path";
import type { GuardEnvironment, Machine } from "#guards/machine.ts";
import { within } from "#guards/paths.ts";
import { ABSENT, type State } from "#system/undo/change.ts";

/** The path at which tools and guards see every workspace. Nothing else exists. */
export const ROOT = "/workspace";
export const FOLDER: State = { kind: "folder", mode: 0o755 };

export class Tree {
  readonly #states = new Map<string, State>();
  readonly #names = new Map<string, Set<string>>();

  /** Everything below the root. */
  get states(): ReadonlyMap<string, State> {
    return this.#states;
  }

  state(path: string): State {
    return path === ROOT ? FOLDER : (this.#states.get(path) ?? ABSENT);
  }

  children(folder: string): string[] {
    return Array.from(this.#names.get(folder) ?? [], (name) => join(folder, name));
  }

  /** `path` and all that is under it, each folder after what it holds. */
  subtree(path: string): string[] {
    return [...this.children(path).flatMap((child) => this.subtree(child)), path];
  }

  set(path: string, state: State): void {
    const names = this.#names.get(dirname(path)) ?? new Set();
    this.#names.set(dirname(path), names);
    if (state.kind === "absent") {
      this.#states.delete(path);
      names.delete(basename(path));
    } else {
      this.#states.set(path, state);
      names.add(basename(path));
    }
  }

  clear(): void {
    this.#states.clear();
    this.#names.clear();
  }
}

export function nameOf(path: string): string {
  return within(ROOT, path) ?? path;
}

export function environmentOf(tree: Tree): GuardEnvironment {
  const kind: Machine["kind"] = (path) => {
    const { kind } = tree.state(path);
    return kind === "file" || kind === "folder" ? kind : undefined;
  };
  const machine: Machine = {
    home: "/home",
    temp: "/tmp",
    caseless: false,
    kind,
    // Only the analysis of commands opens files or meets links.
    readText: () => undefined,
    readLink: (path) => path,
    list: (folder) => tree.children(folder).map((path) => ({ name: basename(path), kind: kind(path) ?? "file" })),
  };
  return { machine, workspace: ROOT, places: { $CONFIG: "/config", $DATA: "/data" } };
}
