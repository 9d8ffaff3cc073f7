// The folders outside the workspace that well-known tools must write. Users add to them with `sandbox.writable`.

import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../environment.ts";
import { ancestorsOf, entriesOf, isWithin, madeFolder, realPathOf, statOf, textOf } from "./paths.ts";

interface Tool {
  /** It is in use if one of these is on PATH, or in the workspace's top folder. */
  programs: string[];
  /** Always the real ones: downloads that are shared with the user's own runs, or that a project links to. */
  shared?: string[];
  /** Real only where no private layer covers them, since they hold programs. */
  state?: string[];
  /** A project links to what is installed here. More can be added, but what is there is kept read-only. */
  installs?: string[];
}

const under = (folder: string, names: string): string[] => names.split(" ").map((name) => join(folder, name));

/** Never a whole `~/.cache`, `~/.npm` or `~/.cargo`: those also hold settings, which act later with no sandbox. */
function knownTools(home: string, env: Environment): Tool[] {
  const xdgCache = env.XDG_CACHE_HOME || join(home, ".cache");
  const cache = process.platform === "darwin" ? join(home, "Library/Caches") : xdgCache;
  const data = env.XDG_DATA_HOME || join(home, ".local/share");
  const npm = env.npm_config_cache || join(home, ".npm");
  const go = env.GOPATH?.split(delimiter)[0] || join(home, "go");
  const gradle = env.GRADLE_USER_HOME || join(home, ".gradle");
  return [
    { programs: ["npm"], shared: under(npm, "_cacache _logs"), state: [join(npm, "_npx"), join(cache, "node-gyp")] },
    { programs: ["corepack"], state: [env.COREPACK_HOME || join(xdgCache, "node/corepack")] },
    { programs: ["yarn"], shared: [join(cache, "yarn"), ...under(join(home, ".yarn/berry"), "cache metadata index")] },
    { programs: ["pnpm"], shared: [join(cache, "pnpm"), pnpmStore(home, env)] },
    { programs: ["bun"], shared: [join(home, ".bun/install/cache")] },
    { programs: ["deno"], state: [env.DENO_DIR || join(cache, "deno")] },
    { programs: ["cargo"], shared: under(env.CARGO_HOME || join(home, ".cargo"), "registry git") },
    {
      programs: ["go"],
      shared: [env.GOCACHE || join(cache, "go-build"), env.GOMODCACHE || join(go, "pkg/mod"), join(go, "pkg/sumdb")],
    },
    { programs: ["pip", "pip3"], shared: [env.PIP_CACHE_DIR || join(cache, "pip")] },
    {
      programs: ["uv"],
      shared: [env.UV_CACHE_DIR || join(xdgCache, "uv")],
      installs: [env.UV_PYTHON_INSTALL_DIR || join(data, "uv/python"), env.UV_TOOL_DIR || join(data, "uv/tools")],
    },
    { programs: ["poetry"], state: [env.POETRY_CACHE_DIR || join(cache, "pypoetry")] },
    { programs: ["pre-commit"], state: [env.PRE_COMMIT_HOME || join(xdgCache, "pre-commit")] },
    { programs: ["ccache"], shared: [env.CCACHE_DIR || join(cache, "ccache")] },
    { programs: ["mvn", "mvnw"], shared: [join(home, ".m2/repository")], state: [join(home, ".m2/wrapper")] },
    {
      programs: ["gradle", "gradlew"],
      state: under(gradle, "caches daemon native wrapper workers notifications jdks .tmp"),
    },
    { programs: ["composer"], shared: [join(cache, "composer")] },
  ];
}

export interface ToolFolders {
  writable: string[];
  /** What is installed already, inside those. */
  readOnly(): string[];
}

/** For the tools in use. A missing folder is made, since a command could not make it. `layered` has a private layer. */
export function toolFolders(env: Environment, workspace: string, layered: string | undefined): ToolFolders {
  const { HOME: home, PATH = "" } = env;
  if (!home) return { writable: [], readOnly: () => [] };
  const guarded = [home, ...PATH.split(delimiter)].flatMap((folder) => realPathOf(folder) ?? []);
  const made = (folders: string[]): string[] =>
    folders
      .filter((folder) => isAbsolute(folder))
      .flatMap((folder) => madeFolder(folder) ?? [])
      .filter((folder) => !guarded.some((other) => isWithin(other, folder)));
  const used = knownTools(home, env).filter(({ programs }) =>
    programs.some((program) => Bun.which(program, { PATH }) || statOf(join(workspace, program))),
  );
  const state = used.flatMap((tool) => tool.state ?? []).filter((folder) => !layered || !isLayered(folder, layered));
  const installs = made(used.flatMap((tool) => tool.installs ?? []));
  const installed = (folder: string): string[] =>
    entriesOf(folder).flatMap((entry) =>
      entry.isDirectory() && entry.name[0] !== "." ? join(folder, entry.name) : [],
    );
  return {
    writable: [...made([...used.flatMap((tool) => tool.shared ?? []), ...state]), ...installs],
    readOnly: () => installs.flatMap(installed),
  };
}

/** Only the dot-folders of a home are written through its layer. */
function isLayered(folder: string, home: string): boolean {
  const nearest = [folder, ...ancestorsOf(folder)].find((path) => statOf(path)) ?? folder;
  return `${realPathOf(nearest)}${folder.slice(nearest.length)}`.startsWith(`${home}/.`);
}

function pnpmStore(home: string, env: Environment): string {
  const data = env.XDG_DATA_HOME || join(home, process.platform === "darwin" ? "Library" : ".local/share");
  return join(env.PNPM_HOME || join(data, "pnpm"), "store");
}

/**
 * pnpm uses its usual store only if it can make a hard link beside it, which no sandbox lets it do. It would then make
 * a store in the project, and refuse the `node_modules` that the user installed. So it is told where the store is.
 */
export function pnpmVariables(env: Environment, cwd: string, line: string): Record<string, string> {
  const { HOME: home } = env;
  const folders = [cwd, ...ancestorsOf(cwd)];
  if (!home || !(/\bpnp[mx]\b/.test(line) || folders.some((folder) => statOf(join(folder, "pnpm-lock.yaml")))))
    return {};
  const settings = [
    ...[...folders, home].flatMap((folder) => under(folder, ".npmrc pnpm-workspace.yaml")),
    ...under(join(env.XDG_CONFIG_HOME || join(home, ".config"), "pnpm"), "rc config.yaml"),
  ];
  const chosen =
    Object.keys(env).some((name) => /^p?npm_config_store.dir$/i.test(name)) ||
    settings.some((file) => /^\s*store-?dir\s*[=:]/im.test(textOf(realPathOf(file) ?? file)));
  const store = pnpmStore(home, env);
  // On another disk, pnpm would not use it outside the sandbox either.
  if (chosen || statOf(dirname(store))?.dev !== statOf(cwd)?.dev) return {};
  return { npm_config_store_dir: store, pnpm_config_store_dir: store };
}
