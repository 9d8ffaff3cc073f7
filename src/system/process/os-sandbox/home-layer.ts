// A private, writable layer over the home folder, in which any tool can keep its state while the real files stay as they are.

import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../environment.ts";
import { tryLock } from "../lock.ts";
import type { Bind } from "./binds.ts";
import { entriesOf, isWithin, realPathOf, statOf, systemProgram } from "./paths.ts";
import { PrivateChanges } from "./private-changes.ts";

/** Two mounts may not share a layer, so each session that runs at the same time in a workspace takes its own. */
const MOST_LAYERS = 16;
const KEPT_MS = 30 * 86_400_000;
/** Without `volatile`, unmounting would flush the whole disk. The paths are relative, so that none needs escaping. */
const OPTIONS = "lowerdir=lower,upperdir=upper,workdir=work,userxattr,volatile";
/** An overlay remembers the names that it has looked up, until it is remounted. */
const SCRIPT = `"$1" -n -t overlay -o ${OPTIONS} overlay merged && echo $$ && while read _; do "$1" -n -o remount overlay merged; echo; done`;

type Mounter = Bun.Subprocess<"pipe", "pipe", "ignore">;

/** What one command gets of the layer. */
export interface HomeView {
  home: string;
  binds(): Bind[];
}

interface Parts {
  home: string;
  /** Holds the layers of all workspaces. */
  layers: string;
  folder: string;
  mounter: Mounter;
  unlock(): void;
  changes: PrivateChanges;
}

/**
 * The overlay is mounted by a process in a user namespace of its own, which takes Linux 5.11 and any bubblewrap. The
 * sandbox's other namespaces are made inside that one. A workspace's layer lasts from one session to the next.
 */
export class HomeLayer implements HomeView {
  readonly home: string;
  /** Commands must not see this folder: the whole home is mounted in it, without masks. */
  readonly layers: string;
  readonly changes: PrivateChanges;
  readonly #parts: Parts;
  readonly #replies: AsyncIterator<Uint8Array>;
  #refreshed: Promise<unknown> = Promise.resolve();
  #pid = "";

  private constructor(parts: Parts) {
    this.#parts = parts;
    this.home = parts.home;
    this.layers = parts.layers;
    this.changes = parts.changes;
    this.#replies = parts.mounter.stdout[Symbol.asyncIterator]();
  }

  /** Undefined where it cannot be mounted: on an old kernel, on NFS, or in a home that has other mounts inside it. */
  static async open(bwrap: string, env: Environment, roots: readonly string[]): Promise<HomeLayer | undefined> {
    const home = env.HOME && realPathOf(env.HOME);
    const mount = systemProgram("mount", env);
    if (!home || !mount || home === "/" || roots.some((root) => isWithin(home, root))) return undefined;
    let layer: HomeLayer;
    try {
      const claimed = claimFolder(
        join(env.XDG_CACHE_HOME || join(home, ".cache"), "cst-ptc", "layers"),
        roots[0] ?? "",
      );
      if (!claimed) return undefined;
      const { folder } = claimed;
      removeUnused(claimed.layers);
      for (const name of ["work", "lower"]) rmSync(join(folder, name), { recursive: true, force: true });
      for (const name of ["work", "upper", "merged"]) mkdirSync(join(folder, name), { recursive: true, mode: 0o700 });
      symlinkSync(home, join(folder, "lower"));
      const changes = new PrivateChanges(home, join(folder, "upper"), env);
      changes.dropOverrides();
      const flags = ["--unshare-user", "--die-with-parent", "--cap-add", "ALL", "--dev-bind", "/", "/"];
      const argv = [bwrap, ...flags, "/bin/sh", "-c", SCRIPT, "sh", mount];
      const mounter = Bun.spawn(argv, { cwd: folder, env: {}, detached: true, stdin: "pipe", stderr: "ignore" });
      layer = new HomeLayer({ ...claimed, home, mounter, changes });
    } catch {
      // The cache folder cannot be written. The listed tools still work.
      return undefined;
    }
    if (await layer.#start()) return layer;
    layer.close();
    return undefined;
  }

  /** The arguments with which `nsenter` joins the namespaces that have the overlay. */
  get entry(): string[] {
    return ["-t", this.#pid, "-U", "-m", "--preserve-credentials"];
  }

  /** The user's own folders, such as other projects, are not state: a write there must fail. */
  binds(): Bind[] {
    const own = entriesOf(this.home).filter((entry) => entry.name[0] !== "." && !entry.isSymbolicLink());
    return [
      { flag: "--bind", source: join(this.#parts.folder, "merged"), path: this.home },
      ...own
        .map(({ name }) => join(this.home, name))
        .map((path): Bind => ({ flag: "--ro-bind-try", source: path, path })),
    ];
  }

  /** The layer over `~/.cache` alone, where hooks keep their state. */
  cacheOnly(): HomeView | undefined {
    const { home, layers, folder } = this.#parts;
    const path = join(home, ".cache");
    // Only a folder that holds a mask cannot have been replaced by a link.
    if (!isWithin(layers, path)) return undefined;
    return { home, binds: () => [{ flag: "--bind", source: join(folder, "merged/.cache"), path }] };
  }

  /** Makes what has changed in the real home visible. */
  async refresh(): Promise<void> {
    const { stdin } = this.#parts.mounter;
    this.#refreshed = this.#refreshed.then(async () => {
      stdin.write("\n");
      await stdin.flush();
      await this.#replies.next();
    });
    await this.#refreshed;
  }

  get ended(): boolean {
    const { exitCode, signalCode } = this.#parts.mounter;
    return exitCode !== null || signalCode !== null;
  }

  close(): void {
    this.#parts.mounter.kill("SIGKILL");
    this.#parts.unlock();
  }

  async #start(): Promise<boolean> {
    const { mounter, folder } = this.#parts;
    this.#pid = Buffer.from((await this.#replies.next()).value ?? [])
      .toString()
      .trim();
    mounter.unref();
    // The kernel leaves folders here that nobody may enter, and so `rm -r` could not clear the cache.
    for (const name of ["work", "work/incompat", "work/incompat/volatile"]) {
      const path = realPathOf(join(folder, "work", name));
      if (path) chmodSync(path, 0o700);
    }
    return this.#pid !== "";
  }
}

/** In the background, since a layer may hold whole toolchains. */
function removeUnused(layers: string): void {
  for (const { name } of entriesOf(layers)) {
    const lock = join(layers, name, "lock");
    const used = statOf(lock)?.mtimeMs;
    if (!used || Date.now() - used < KEPT_MS || typeof tryLock(lock) === "number") continue;
    rm(join(layers, name), { recursive: true, force: true }).catch(() => {
      // It only takes up room, and is tried again once its lock is old.
    });
  }
}

function claimFolder(named: string, workspace: string): Pick<Parts, "layers" | "folder" | "unlock"> | undefined {
  mkdirSync(named, { recursive: true, mode: 0o700 });
  const layers = realPathOf(named) ?? named;
  for (let number = 0; number < MOST_LAYERS; number++) {
    const folder = join(layers, `v1-${Bun.hash(workspace).toString(36)}-${number}`);
    mkdirSync(join(folder, "lock"), { recursive: true });
    const unlock = tryLock(join(folder, "lock"));
    if (typeof unlock !== "number") return { layers, folder, unlock };
  }
  return undefined;
}
