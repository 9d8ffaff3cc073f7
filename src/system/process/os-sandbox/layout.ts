import { basename, join, resolve } from "node:path";
import type { Confinement } from "../confinement.ts";
import type { Environment } from "../environment.ts";
import { madeFolder, toolCaches } from "./caches.ts";
import { entriesOf, isWithin, realPathOf, statOf } from "./places.ts";
import { controlPaths, repositoryOf } from "./repository.ts";
import { type Mask, Survey } from "./survey.ts";

/** What ssh needs to know a host. Keys stay hidden: it gets those from its agent. */
const SSH_PUBLIC = /^(config|known_hosts2?|.*\.pub)$/;

/** A confinement as real paths, for any backend to enforce as far as it can. */
export interface Layout {
  /** Temp folders and tool caches, which stay writable when the workspace is frozen. */
  scratch: string[];
  /** The roots and their git folders. */
  work: string[];
  /** What the confinement's `writable` names. */
  granted: string[];
  /** Read-only whatever the rules say: git's hooks and settings, and `.agent`. Not all exist. */
  controls: string[];
  outside: Mask[];
  /** Found on demand, since this walks the workspace. */
  inside(): Mask[];
}

export class Planner {
  readonly #survey = new Survey();
  #caches: string[] | undefined;

  layOut(confinement: Confinement, env: Environment): Layout {
    const { roots, paths, onlyGit, readOnly } = confinement;
    this.#caches ??= toolCaches(env);
    const temps = ["/tmp", "/var/tmp", env.TMPDIR || "/tmp"].flatMap((folder) => realPathOf(folder) ?? []);
    const repositories = roots.flatMap((root) => repositoryOf(root) ?? []);
    const tops = repositories.map(({ top }) => top);
    // From a subfolder, `git switch` and `git stash` change files all over the tree, and would stop half way.
    const home = realPathOf(env.HOME ?? "/") ?? "/";
    const trees = onlyGit && !readOnly ? [...roots, ...tops.filter((top) => !isWithin(home, top))] : roots;
    const work = [...trees, ...repositories.flatMap(({ gitFolder, commonFolder }) => [commonFolder, gitFolder])];
    const outside = this.#survey.outside(paths);
    return {
      scratch: [...new Set([...temps, ...this.#caches.filter((cache) => statOf(cache)?.isDirectory())])],
      work: [...new Set(work)],
      granted: confinement.writable.flatMap((path) => grantedPath(path, [...temps, ...work]) ?? []),
      controls: [
        ...new Set([...repositories.flatMap(controlPaths), ...[...roots, ...tops].map((top) => join(top, ".agent"))]),
      ],
      outside: confinement.network ? outside.flatMap(withPublicSshFiles) : outside,
      inside: () => this.#survey.inside(trees, paths),
    };
  }
}

/** Only what exists can be granted, so a missing folder is made. Only a final slash tells it from a file. */
function grantedPath(named: string, open: string[]): string | undefined {
  const path = resolve(named);
  const real = realPathOf(path);
  // Where commands write, one of them may have put a link to somewhere better.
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
