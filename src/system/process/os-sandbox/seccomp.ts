// The write monitor as the only sandbox: it refuses a call by its path, before the kernel carries it out.
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Aftermath, Confinement, Launch, OsSandbox } from "../confinement.ts";
import type { Write, WriteLimits } from "../writes.ts";
import { confinedCommand } from "./directives.ts";
import { GitRollback } from "./git-rollback.ts";
import { withGitSettings } from "./git-view.ts";
import { type Layout, Planner } from "./layout.ts";
import { isWithin, statOf } from "./paths.ts";
import { repositoryOf } from "./repository.ts";
import { Signing } from "./signing.ts";
import { pnpmVariables } from "./tool-folders.ts";

const DEVICES = /^\/dev\/(null|zero|full|u?random|tty|ptmx|pts\/\d+|shm\/.+)$/;
/** The agent's environment holds the model's key. */
const PROCESS_SECRETS = /^\/proc\/\d+\/(task\/\d+\/)?(environ|mem)$/;

export class Seccomp implements OsSandbox {
  readonly kind = "seccomp";
  readonly #planner = new Planner();
  readonly #rollback = new GitRollback();
  readonly #signing = new Signing();

  async confine(launch: Launch, cwd: string, confinement: Confinement): Promise<Launch> {
    const layout = this.#planner.layOut(confinement, launch);
    const argv = confinedCommand([["monitor", confinement.network ? "online" : "offline"]], launch.argv);
    const env = { ...launch.env, ...pnpmVariables(launch.env, cwd, launch.argv.join(" ")) };
    const { gitSettings } = await this.#signing.access(launch, cwd, confinement);
    const limits = this.#rollback.watching(limitsOf(layout, confinement), layout.controls, confinement.roots, env);
    return { argv, env: withGitSettings(env, gitSettings), limits };
  }

  aftermath(): Promise<Aftermath> {
    return this.#rollback.settle();
  }

  close(): void {
    this.#signing.close();
  }
}

function limitsOf(layout: Layout, { frozen, onlyGit, paths }: Confinement): WriteLimits {
  const within = (folders: readonly string[], path: string): boolean =>
    folders.some((folder) => isWithin(path, folder));
  // The nearest mask decides.
  const masks = [...layout.outside, ...layout.kept].sort((a, b) => b.path.length - a.path.length);
  const levelOf = (path: string): string => masks.find((mask) => isWithin(path, mask.path))?.level ?? "open";
  const guarded = [...masks.map(({ path }) => path), ...(frozen ? layout.work : [])];
  const movesGuarded = (path: string, write?: Write): boolean =>
    (write?.kind === "rename" || write?.kind === "exchange") && guarded.some((inner) => isWithin(inner, path));
  return {
    refuses(path, write) {
      if (DEVICES.test(path) && (!write || path.startsWith("/dev/shm/")) && !within(layout.work, path)) return false;
      if (levelOf(path) !== "open" || movesGuarded(path, write)) return true;
      if (within(layout.work, path)) return frozen && !within(layout.granted, path);
      return !within(layout.scratch, path) && !within(layout.granted, path);
    },
    hides(path) {
      if (levelOf(path) === "hidden" || PROCESS_SECRETS.test(path)) return true;
      if (!frozen || !within(layout.work, path) || paths.may("read", path, false)) return false;
      return !(onlyGit && isTracked(path));
    },
  };
}

/**
 * Git is not asked, since it would run outside the sandbox. In an index, a name lies between its length and a zero. One
 * that compresses its names has no match, and the file stays hidden.
 */
function isTracked(path: string): boolean {
  const repository = repositoryOf(dirname(path));
  const index = repository && join(repository.gitFolder, "index");
  if (!index || !statOf(index)?.isFile()) return false;
  const name = Buffer.from(relative(repository.top, path));
  return readFileSync(index).includes(Buffer.concat([Buffer.of(name.length), name, Buffer.of(0)]));
}
