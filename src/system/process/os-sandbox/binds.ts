// The bind mounts of a command. Bubblewrap reads the whole table of mounts again after each one that it makes, so where
// it can, a small program inside bubblewrap makes them instead, with the same result.
import { join, relative } from "node:path";
import type { CallProgram } from "./call-program.ts";
import { AT_FDCWD, FROM_DESCRIPTOR, SEAL } from "./confine-main.ts";
import { STORE } from "./holder.ts";
import { isWithin, statOf } from "./paths.ts";

/** Where a command sees the holder's store. */
export const SHOWN_STORE = "/dev/.cst-ptc";
/** Bubblewrap makes these anew, and they stay as it made them. */
const OWN_TREES = ["/dev", "/proc"];
/** The program holds a descriptor for each. */
const MOST_BINDS = 500;
const [OPEN_TREE_CLONE, OPEN_TREE_CLOEXEC, AT_EMPTY_PATH, AT_RECURSIVE] = [1, 0x80000, 0x1000, 0x8000];
const COPY_TREE = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE;

/** `source` is looked up in the holder, where no bind hides it. With `-try`, it may be missing. */
export interface Bind {
  flag: "--bind" | "--bind-try" | "--ro-bind" | "--ro-bind-try";
  source: string;
  path: string;
}

export const bindFlags = (binds: readonly Bind[]): string[] =>
  binds.flatMap(({ flag, source, path }) => [flag, source, path]);

/**
 * Whether `mountBinds` would do just what bubblewrap does. Only bubblewrap makes a missing mount point, and decides
 * about one that is a link. `root` is the holder's root, as this process reaches it.
 */
export function areSimple(binds: readonly Bind[], root: string): boolean {
  const isOwn = (path: string): boolean => path === "/" || OWN_TREES.some((tree) => isWithin(path, tree));
  const isSimple = ({ source, path }: Bind, at: number): boolean => {
    if (isOwn(path) || (isOwn(source) && source !== "/dev/null" && !isWithin(source, STORE))) return false;
    const around = binds.findLast((earlier, index) => index < at && isWithin(path, earlier.path));
    const point = statOf(root + (around ? join(around.source, relative(around.path, path)) : path));
    return point ? !point.isSymbolicLink() : !statOf(root + source);
  };
  return binds.length <= MOST_BINDS && binds.every(isSimple);
}

/** For a program that starts with the root and the store writable. It leaves only `binds` and `OWN_TREES` so. */
export function mountBinds(program: CallProgram, binds: readonly Bind[]): void {
  const seal = program.address(SEAL);
  const copies = binds.map(({ flag, source, path }) => {
    const args = [AT_FDCWD, isWithin(source, STORE) ? join(SHOWN_STORE, relative(STORE, source)) : source, COPY_TREE];
    const tree = flag.endsWith("-try") ? program.callIfPresent("open_tree", args) : program.call("open_tree", args);
    return { tree, path, readOnly: flag.startsWith("--ro-") };
  });
  program.call("mount_setattr", [AT_FDCWD, SHOWN_STORE, AT_RECURSIVE, seal, SEAL.byteLength]);
  const own = OWN_TREES.map((path) => ({ path, tree: program.call("open_tree", [AT_FDCWD, path, COPY_TREE]) }));
  program.call("mount_setattr", [AT_FDCWD, "/", AT_RECURSIVE, seal, SEAL.byteLength]);
  for (const { tree, path } of own) program.call("move_mount", [tree, "", AT_FDCWD, path, FROM_DESCRIPTOR]);
  for (const { tree, path, readOnly } of copies) {
    program.ifSucceeded(tree, () => {
      if (readOnly) program.call("mount_setattr", [tree, "", AT_EMPTY_PATH | AT_RECURSIVE, seal, SEAL.byteLength]);
      program.callIfPresent("move_mount", [tree, "", AT_FDCWD, path, FROM_DESCRIPTOR]);
    });
  }
}
