import { basename, join, resolve } from "node:path";
import type { Confinement, Launch } from "../confinement.ts";
import { type Mask, MaskFinder } from "./masks.ts";
import { monorepoAccess } from "./monorepo.ts";
import { entriesOf, isWithin, madeFolder, realPathOf, statOf } from "./paths.ts";
import { controlPaths, repositoryOf } from "./repository.ts";
import { type ToolFolders, toolFolders } from "./tool-folders.ts";

/** What ssh needs to know a host. Keys stay hidden: it gets those from its agent. */
const SSH_PUBLIC = /^(config|known_hosts2?|.*\.pub)$/;

/** A confinement as real paths, for any backend to enforce as far as it can. */
export interface Layout {
  /** Temp folders and tool caches, which stay writable when the workspace is frozen. */
  scratch: string[];
  /** The roots and their git folders. */
  work: string[];
  /** What the confinement's `writable` names, and what a package manager writes in a monorepo around the workspace. */
  granted: string[];
  /** Read-only whatever the rules say: git's hooks and settings, and `.agent`. Not all exist. */
  controls: string[];
  outside: Mask[];
  /** Inside `scratch` and `granted`: installed programs, and the other packages of a monorepo. Landlock cannot keep these. */
  kept: Mask[];
  /** Found on demand, since this walks the workspace. */
  inside(): Mask[];
}

export class Planner {
  readonly #maskFinder = new MaskFinder();
  #tools: ToolFolders | undefined;

  /** `layered` is the home folder, if a private layer lies over it. */
  layOut(confinement: Confinement, { argv, env }: Launch, layered?: string): Layout {
    const { roots, paths, onlyGit, readOnly } = confinement;
    const [workspace = "/"] = roots;
    this.#tools ??= toolFolders(env, workspace, layered);
    const temps = ["/tmp", "/var/tmp", env.TMPDIR || "/tmp"].flatMap((folder) => realPathOf(folder) ?? []);
    const repositories = roots.flatMap((root) => repositoryOf(root) ?? []);
    const tops = repositories.map(({ top }) => top);
    // From a subfolder, `git switch` and `git stash` change files all over the tree, and would stop half way.
    const home = realPathOf(env.HOME ?? "/") ?? "/";
    const trees = onlyGit && !readOnly ? [...roots, ...tops.filter((top) => !isWithin(home, top))] : roots;
    const work = [...trees, ...repositories.flatMap(({ gitFolder, commonFolder }) => [commonFolder, gitFolder])];
    const monorepo =
      readOnly || onlyGit || confinement.frozen
        ? { writable: [], masks: [] }
        : monorepoAccess(workspace, argv.join(" "), home, repositoryOf(workspace)?.top);
    const granted = confinement.writable.flatMap((path) => grantedPath(path, [...temps, ...work]) ?? []);
    const installed = this.#tools.readOnly().map((path): Mask => ({ path, folder: true, level: "read-only" }));
    const isOpened = ({ path }: Mask): boolean => [...granted, ...roots].some((place) => isWithin(path, place));
    // A root or a granted folder inside a kept one must be opened again.
    const kept = [...installed, ...monorepo.masks].filter((mask) => !isOpened(mask));
    const reopened = [...granted, ...roots].filter((place) => kept.some(({ path }) => isWithin(place, path)));
    const outside = this.#maskFinder.outside(paths);
    return {
      scratch: [...new Set([...temps, ...this.#tools.writable.filter((cache) => statOf(cache)?.isDirectory())])],
      work: [...new Set(work)],
      granted: [...granted, ...monorepo.writable],
      kept: [...kept, ...reopened.map((path): Mask => ({ path, folder: true, level: "open" }))],
      controls: [
        ...new Set([...repositories.flatMap(controlPaths), ...[...roots, ...tops].map((top) => join(top, ".agent"))]),
      ],
      outside: confinement.network ? outside.flatMap(withPublicSshFiles) : outside,
      inside: () => this.#maskFinder.inside(trees, paths),
    };
  }
}

/** Only what exists can be granted, so a missing folder is made. Only a final slash tells it from a file. */
function grantedPath(named: string, open: string[]): string | undefined {
  const path = resolve(named);
  const real = realPathOf(path);
  // Where commands write, one of them may have put a link to a protected path.
  if (open.some((folder) => isWithin(path, folder))) return real === path ? real : undefined;
  return real ?? (named.endsWith("/") ? madeFolder(path) : undefined);
}

function withPublicSshFiles(mask: Mask): Mask[] {
  if (mask.level !== "hidden" || !mask.folder || basename(mask.path) !== ".ssh") return [mask];
  const secrets = entriesOf(mask.path).filter((entry) => !SSH_PUBLIC.test(entry.name) && !entry.isSymbolicLink());
  return [
    { ...mask, level: "read-only" },
    ...secrets.map((entry) => ({ ...mask, path: join(mask.path, entry.name), folder: entry.isDirectory() })),
  ];
}
