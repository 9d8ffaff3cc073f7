import type { FilePatch, Hunk } from "#guards/patch/file-patch.ts";
import type { FileChange } from "../changes.ts";
import { TextFile } from "../text-file.ts";
import type { Workspace } from "../workspace.ts";
import { applyHunks } from "./hunks.ts";

/** Works out every change that a patch makes, and makes none. */
export async function planChanges(patches: FilePatch[], workspace: Workspace): Promise<FileChange[]> {
  const plan = new PatchPlan(workspace);
  for (const patch of patches) await plan.add(patch);
  return plan.changes;
}

class PatchPlan {
  readonly changes: FileChange[] = [];
  readonly #workspace: Workspace;
  /** What earlier parts of the patch leave, by real path, since a later part may name the same file. */
  readonly #written = new Map<string, Uint8Array>();
  /** The names that earlier parts delete or move away. */
  readonly #gone = new Set<string>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  async add(patch: FilePatch): Promise<void> {
    const { from, to } = patch;
    if (to === undefined) {
      if (from !== undefined) await this.#delete(from, patch);
    } else if (from === undefined) {
      if ((await this.#read(to))?.length) throw this.#taken(to);
      await this.#write(to, new Uint8Array(), patch);
    } else if (this.#workspace.absolute(from) === this.#workspace.absolute(to)) {
      await this.#update(to, patch);
    } else {
      await this.#moveOrCopy(from, to, patch);
    }
  }

  async #update(path: string, patch: FilePatch): Promise<void> {
    const old = await this.#read(path);
    const creates = patch.hunks[0]?.position === 0 && patch.hunks[0].lines.every(({ sign }) => sign === "+");
    if (!old && !creates) throw this.#workspace.missing(path);
    await this.#write(path, old ?? new Uint8Array(), patch);
  }

  async #delete(path: string, { hunks }: FilePatch): Promise<void> {
    if (!(await this.#has(path))) throw this.#workspace.missing(path);
    if (hunks.length > 0) {
      const { name, stored } = new TextFile(this.#workspace.name(path), await this.#read(path));
      if (applyHunks(stored, hunks, name).trim() !== "") {
        throw new Error(`${name} has lines that the patch does not delete. Read it again, or use delete_file.`);
      }
    }
    this.changes.push({ kind: "delete", path });
    this.#gone.add(this.#workspace.absolute(path));
  }

  async #moveOrCopy(from: string, to: string, patch: FilePatch): Promise<void> {
    if (await this.#has(to)) throw this.#taken(to);
    // In git's output, a copy is of the file as it was before the patch.
    const old = await (patch.copy ? this.#workspace.readBytes(from) : this.#read(from));
    if (!old) throw this.#workspace.missing(from);
    const edits = patch.hunks.length > 0 || patch.executable !== undefined;
    if (!patch.copy) {
      // A relative link leads elsewhere once moved, and the write would follow it there.
      const entry = await this.#workspace.files.entry(this.#workspace.absolute(from));
      if (entry?.kind === "link") throw new Error(`${from} is a link. Move it with move_file.`);
      this.changes.push({ kind: "move", path: from, to });
      this.#gone.add(this.#workspace.absolute(from));
    }
    if (edits || patch.copy) await this.#write(to, old, patch);
    else await this.#remember(to, old);
  }

  async #write(path: string, old: Uint8Array, { from, hunks, executable }: FilePatch): Promise<void> {
    let bytes = old;
    if (hunks.length > 0) {
      const file = new TextFile(this.#workspace.name(from ?? path), old);
      // In a new file, an empty line can only be an added one that lost its "+".
      const fitted = from === undefined ? hunks.map(allAdded) : hunks;
      bytes = file.encode(applyHunks(file.stored, fitted, file.name));
    }
    this.changes.push({ kind: "write", path, bytes, executable });
    await this.#remember(path, bytes);
  }

  async #remember(path: string, bytes: Uint8Array): Promise<void> {
    this.#gone.delete(this.#workspace.absolute(path));
    this.#written.set((await this.#workspace.follow(path)).real, bytes);
  }

  async #read(path: string): Promise<Uint8Array | undefined> {
    if (this.#gone.has(this.#workspace.absolute(path))) return undefined;
    return this.#written.get((await this.#workspace.follow(path)).real) ?? this.#workspace.readBytes(path);
  }

  async #has(path: string): Promise<boolean> {
    if (this.#gone.has(this.#workspace.absolute(path))) return false;
    return (await this.#workspace.has(path)) || this.#written.has((await this.#workspace.follow(path)).real);
  }

  #taken(path: string): Error {
    return new Error(`The patch creates ${this.#workspace.name(path)}, which exists. Patch it, or use write_file.`);
  }
}

function allAdded(hunk: Hunk): Hunk {
  return { ...hunk, lines: hunk.lines.map((line) => (line.text === "" ? { ...line, sign: "+" } : line)) };
}
