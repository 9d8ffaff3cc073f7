// A fixture's files, held in memory, where nothing that a trial does can reach them.
import fs from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { messageOf } from "#guards/errors.ts";
import { entriesOf, statOf } from "#system/process/os-sandbox/paths.ts";

export interface TreeFile {
  /** For a link, these are its target. */
  bytes: Uint8Array;
  kind: "file" | "executable" | "link" | "folder";
}

/** By relative path, with forward slashes. A folder is listed only when it is empty. */
export type Tree = ReadonlyMap<string, TreeFile>;

const MOST_FILES = 20_000;
const MOST_MB = 128;
/** These change by themselves, which would make every run look like one of another fixture. */
const LEFT_OUT = /(^|\/)(\.git|\.DS_Store|Thumbs\.db|\.agent\/(sessions|metrics))$/;

export function readTree(root: string): Tree {
  const tree = new Map<string, TreeFile>();
  let size = 0;
  function visit(path: string): void {
    const place = join(root, path);
    const stats = path ? fs.lstatSync(place) : fs.statSync(place);
    size += stats.isFile() ? stats.size : 0;
    if (tree.size >= MOST_FILES || size > MOST_MB * 2 ** 20) {
      throw new Error(`it holds over ${MOST_FILES} files or ${MOST_MB} MB`);
    }
    if (stats.isDirectory()) {
      const paths = fs.readdirSync(place).map((name) => posix.join(path, name));
      if (path && paths.length === 0) tree.set(path, { bytes: new Uint8Array(), kind: "folder" });
      for (const inner of paths.sort()) if (!LEFT_OUT.test(inner)) visit(inner);
    } else if (stats.isSymbolicLink()) {
      const target = fs.readlinkSync(place);
      const leaves = isAbsolute(target) || posix.join(path, "..", target).split("/")[0] === "..";
      if (leaves) throw new Error(`${path} is a link to a place outside it`);
      tree.set(path, { bytes: Buffer.from(target), kind: "link" });
    } else if (stats.isFile()) {
      tree.set(path, { bytes: fs.readFileSync(place), kind: stats.mode & 0o100 ? "executable" : "file" });
    } else throw new Error(`${path} is neither a file nor a folder`);
  }
  try {
    visit("");
  } catch (error) {
    throw new ConfigError(`The fixture ${root} cannot be read: ${messageOf(error)}. Keep only the task's files in it.`);
  }
  return tree;
}

/** Whatever is in a file's way is removed first, so that no write follows a link that a trial has left. */
export function writeTree(root: string, tree: Tree): void {
  for (const [path, { bytes, kind }] of tree) {
    let place = root;
    for (const name of path.split("/")) {
      if (!statOf(place)?.isDirectory()) {
        fs.rmSync(place, { force: true });
        fs.mkdirSync(place, { recursive: true });
      }
      place = join(place, name);
    }
    fs.rmSync(place, { recursive: true, force: true });
    if (kind === "folder") fs.mkdirSync(place);
    else if (kind === "link") fs.symlinkSync(Buffer.from(bytes), place);
    else fs.writeFileSync(place, bytes, { mode: kind === "executable" ? 0o777 : 0o666 });
  }
}

/** The paths of `tree` that are missing under `root`, or hold something else. */
export function differing(root: string, tree: Tree): string[] {
  const isSame = (place: string, { bytes, kind }: TreeFile): boolean => {
    const stats = statOf(place);
    if (kind === "folder") return stats?.isDirectory() ?? false;
    if (kind === "link") return stats?.isSymbolicLink() === true && fs.readlinkSync(place, "buffer").equals(bytes);
    return stats?.size === bytes.length && bytesOf(place)?.equals(bytes) === true;
  };
  return [...tree].filter(([path, file]) => !isSame(join(root, path), file)).map(([path]) => path);
}

/** Absolute paths of all but the folders under `root`. No link is followed. */
export function filesUnder(root: string): string[] {
  const entries = statOf(root)?.isDirectory() ? entriesOf(root) : [];
  return entries.flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(root, entry.name)) : join(root, entry.name),
  );
}

/** Undefined for anything but a plain file that can be read. */
export function bytesOf(path: string): Buffer | undefined {
  try {
    return statOf(path)?.isFile() ? fs.readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
}
