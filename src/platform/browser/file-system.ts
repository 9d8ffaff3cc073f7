// The `FileSystem` of the file tools, over a volume. It has no links. Every change must be inside a `Volume.change`.
import { basename, dirname } from "node:path";
import { within } from "#guards/paths.ts";
import type { FileSystem } from "#system/files/file-system.ts";
import { ABSENT, type State } from "#system/undo/change.ts";
import { sizeOf } from "./contents.ts";
import { FOLDER, nameOf, ROOT } from "./tree.ts";
import type { Volume } from "./volume.ts";

const NEW_FILE_MODE = 0o644;
/** As on a disk. They also bound the work of every walk. */
const LONGEST = { name: 255, path: 4096 };

export function fileSystemOf(volume: Volume): FileSystem {
  const { tree, contents } = volume;

  function fileAt(path: string): State & { kind: "file" } {
    const state = tree.state(path);
    if (state.kind === "file") return state;
    throw state.kind === "folder" ? inTheWay(path) : errorOf("ENOENT");
  }

  function requireWritable(path: string): void {
    if (!within(ROOT, path)) throw new Error(`Nothing exists outside ${ROOT} in a browser. Choose a path inside it.`);
    if (basename(path).length > LONGEST.name || path.length > LONGEST.path) throw errorOf("ENAMETOOLONG");
    if (tree.state(dirname(path)).kind !== "folder") throw errorOf("ENOTDIR");
    if (tree.state(path).kind === "folder") throw inTheWay(path);
  }

  return {
    async entry(path) {
      const state = path === "/" ? FOLDER : tree.state(path);
      if (state.kind === "file") return { kind: "file", size: sizeOf(state.id), mode: state.mode, stamp: state.id };
      return state.kind === "folder" ? { kind: "dir", size: 0, mode: state.mode } : undefined;
    },
    realPath: async (path) => path,
    list: async (folder) =>
      tree
        .children(folder)
        .map((path) => ({ name: basename(path), kind: tree.state(path).kind === "file" ? "file" : "dir" })),
    read: async (path) => contents.read(fileAt(path).id),
    async write(path, bytes, mode) {
      requireWritable(path);
      const old = tree.state(path);
      const id = await contents.keep(bytes);
      volume.set(path, { kind: "file", id, mode: mode ?? (old.kind === "file" ? old.mode : NEW_FILE_MODE) });
    },
    async rename(from, to) {
      const file = fileAt(from);
      requireWritable(to);
      volume.set(from, ABSENT);
      volume.set(to, file);
    },
    async remove(path) {
      fileAt(path);
      volume.set(path, ABSENT);
    },
    async makeFolder(path) {
      requireWritable(path);
      volume.set(path, FOLDER);
    },
    async removeFolder(path) {
      if (tree.children(path).length > 0) throw errorOf("ENOTEMPTY");
      volume.set(path, ABSENT);
    },
  };
}

function errorOf(code: string): Error {
  return Object.assign(new Error(code), { code });
}

function inTheWay(path: string): Error {
  return new Error(`${nameOf(path) || "."} is a folder, not a file. Name a file in it.`);
}
