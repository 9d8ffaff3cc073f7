import { mkdirSync } from "node:fs";
import { basename, delimiter, isAbsolute, join, resolve } from "node:path";
import type { Confinement } from "../confinement.ts";
import type { Environment } from "../environment.ts";
import { type Mask, MaskFinder } from "./masks.ts";
import { entriesOf, isWithin, realPathOf, statOf } from "./paths.ts";
import { controlPaths, repositoryOf } from "./repository.ts";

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
  readonly #maskFinder = new MaskFinder();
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
    const outside = this.#maskFinder.outside(paths);
    return {
      scratch: [...new Set([...temps, ...this.#caches.filter((cache) => statOf(cache)?.isDirectory())])],
      work: [...new Set(work)],
      granted: confinement.writable.flatMap((path) => grantedPath(path, [...temps, ...work]) ?? []),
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

/**
 * By the program that fills them. Never a whole `~/.cache`, `~/.npm` or `~/.cargo`: those also hold settings,
 * installed programs, git hooks and shell prompts, which run later with no sandbox.
 */
function cacheFolders(home: string, env: Environment): Record<string, string[]> {
  const cache =
    process.platform === "darwin" ? join(home, "Library/Caches") : env.XDG_CACHE_HOME || join(home, ".cache");
  const npm = env.npm_config_cache || join(home, ".npm");
  const cargo = env.CARGO_HOME || join(home, ".cargo");
  const go = env.GOPATH?.split(delimiter)[0] || join(home, "go");
  return {
    npm: [join(npm, "_cacache"), join(npm, "_logs")],
    yarn: [join(cache, "yarn"), join(home, ".yarn/berry/cache")],
    pnpm: [join(cache, "pnpm"), join(env.XDG_DATA_HOME || join(home, ".local/share"), "pnpm/store")],
    bun: [join(home, ".bun/install/cache")],
    cargo: [join(cargo, "registry"), join(cargo, "git")],
    go: [env.GOCACHE || join(cache, "go-build"), env.GOMODCACHE || join(go, "pkg/mod"), join(go, "pkg/sumdb")],
    pip: [env.PIP_CACHE_DIR || join(cache, "pip")],
    uv: [env.UV_CACHE_DIR || join(cache, "uv")],
    ccache: [env.CCACHE_DIR || join(cache, "ccache")],
    mvn: [join(home, ".m2/repository")],
    composer: [join(cache, "composer")],
  };
}

/** The caches of the tools that are installed. A missing one is made, since a command could not make it. */
function toolCaches(env: Environment): string[] {
  const { HOME: home, PATH = "" } = env;
  if (!home) return [];
  const onPath = PATH.split(delimiter).flatMap((folder) => realPathOf(folder) ?? []);
  return Object.entries(cacheFolders(home, env))
    .flatMap(([program, folders]) => (Bun.which(program, { PATH }) ? folders : []))
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => madeFolder(folder) ?? [])
    .filter((folder) => ![home, ...onPath].some((guarded) => isWithin(guarded, folder)));
}

/** Its real path, or undefined when it cannot be made. */
export function madeFolder(folder: string): string | undefined {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // The command will report it, should it need the folder.
  }
  return realPathOf(folder);
}
