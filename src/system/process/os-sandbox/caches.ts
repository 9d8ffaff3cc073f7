import { mkdirSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "../environment.ts";
import { isWithin, realPathOf } from "./places.ts";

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
export function toolCaches(env: Environment): string[] {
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
