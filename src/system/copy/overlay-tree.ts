// A private copy as an overlay, mounted on the workspace's own path in namespaces that one idle process holds. Absolute
// paths and links therefore lead into the copy. It takes Linux 5.11 and any bubblewrap, and no privileges.
import { chmodSync, type Dirent, mkdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Environment } from "#system/process/environment.ts";
import type { Namespaces } from "#system/process/namespaces.ts";
import { HomeLayer } from "#system/process/os-sandbox/home-layer.ts";
import { entriesOf, realPathOf, statOf, systemProgram } from "#system/process/os-sandbox/paths.ts";
import { type Reading, readState, type Tree, unignored } from "./tree.ts";

/** Its arguments are `mount` and the folders. Each line of input remounts the first, so that it forgets the names it has looked up. */
const SCRIPT = `mount=$1; shift; n=0
for folder; do
  "$mount" -n -t overlay -o lowerdir=$n/lower,upperdir=$n/upper,workdir=$n/work,userxattr,volatile overlay "$folder" || exit
  n=$((n + 1))
done
echo $$
while read _; do "$mount" -n -o remount overlay "$1"; echo; done`;
const FLAGS = ["--unshare-user", "--die-with-parent", "--cap-add", "ALL", "--dev-bind", "/", "/"];

type Mounter = Bun.Subprocess<"pipe", "pipe", "ignore">;

/** Mounts over each of `folders`, and keeps what changes in `store`. Undefined where that cannot be done. */
export async function overlayTree(
  folders: readonly [top: string, ...others: string[]],
  store: string,
  workspace: string,
  env: Environment,
): Promise<Tree | undefined> {
  if (process.platform !== "linux" || !folders.every(isOwn)) return undefined;
  const [bwrap, nsenter, mount] = ["bwrap", "nsenter", "mount"].map((name) => systemProgram(name, env));
  if (!bwrap || !nsenter || !mount) return undefined;
  for (const [at, folder] of folders.entries()) {
    for (const name of ["upper", "work"]) mkdirSync(join(store, String(at), name), { recursive: true });
    chmodSync(join(store, String(at), "upper"), statSync(folder).mode);
    symlinkSync(folder, join(store, String(at), "lower"));
  }
  const layer = await HomeLayer.open(bwrap, env, [workspace]);
  const inLayer = layer ? [nsenter, ...layer.entry] : [];
  const argv = [...inLayer, bwrap, ...FLAGS, "--chdir", store, "/bin/sh", "-c", SCRIPT, "sh", mount, ...folders];
  const mounter = Bun.spawn(argv, { cwd: "/", env: {}, detached: true, stdin: "pipe", stderr: "ignore" });
  const replies = mounter.stdout[Symbol.asyncIterator]();
  const pid = Number.parseInt(Buffer.from((await replies.next()).value ?? []).toString(), 10);
  const tree = new OverlayTree({
    top: folders[0],
    upper: join(store, "0/upper"),
    mounter,
    replies,
    pid,
    nsenter,
    layer,
  });
  if (pid > 0 && statOf(tree.place(workspace))) return tree;
  tree.close();
  return undefined;
}

/** A user namespace knows one user and one group, and can change no file of another. */
function isOwn(folder: string): boolean {
  const { uid, gid } = statSync(folder);
  return uid === process.getuid?.() && gid === process.getgid?.();
}

interface Parts {
  top: string;
  /** Holds what has changed under `top`. */
  upper: string;
  mounter: Mounter;
  replies: AsyncIterator<Uint8Array>;
  pid: number;
  nsenter: string;
  layer: HomeLayer | undefined;
}

class OverlayTree implements Tree {
  readonly top: string;
  readonly namespaces: Namespaces;
  readonly #parts: Parts;
  #refreshed: Promise<unknown> = Promise.resolve();
  /** The times of the last two refreshes. A real file that is older than both is what commands have seen. */
  #times: [earlier: number, later: number] = [Date.now(), Date.now()];

  constructor(parts: Parts) {
    const { top, pid, nsenter, layer } = parts;
    this.#parts = parts;
    this.top = top;
    const enter = [nsenter, "-t", String(pid), "-U", "-m", "--preserve-credentials"];
    this.namespaces = { enter, reach: this.place, layer };
  }

  readonly place = (path: string): string => `/proc/${this.#parts.pid}/root${path}`;

  touched(): string[] {
    return unignored(this, (folder) => [...entriesOf(this.#upper(folder)), ...this.#removedFrom(folder)]);
  }

  isTouched(path: string): boolean {
    return statOf(this.#upper(path)) !== undefined || (statOf(path) !== undefined && !statOf(this.place(path)));
  }

  original(path: string): Reading {
    if (realPathOf(dirname(path)) !== dirname(path)) return {};
    const reading = readState(path);
    const savedMeanwhile = reading.state && (statOf(path)?.ctimeMs ?? 0) >= this.#times[0] + 1;
    return savedMeanwhile ? { ...reading, problem: "was saved while a command of the attempt changed it" } : reading;
  }

  async refresh(): Promise<void> {
    const { mounter, replies } = this.#parts;
    this.#refreshed = this.#refreshed.then(async () => {
      this.#times = [this.#times[1], Date.now()];
      mounter.stdin.write("\n");
      await mounter.stdin.flush();
      if ((await replies.next()).done)
        throw new Error("The process that held the private copy has ended. Start again.");
    });
    await this.#refreshed;
  }

  close(): void {
    this.#parts.mounter.kill("SIGKILL");
    this.#parts.layer?.close();
  }

  #upper(path: string): string {
    return join(this.#parts.upper, relative(this.top, path));
  }

  /** The real folder's entries that the copy no longer has, or has as something else. */
  #removedFrom(folder: string): Dirent[] {
    if (realPathOf(folder) !== folder) return [];
    if (!statOf(this.#upper(folder))?.isDirectory()) return entriesOf(folder);
    const kept = new Map(entriesOf(this.place(folder)).map((entry) => [entry.name, entry.isDirectory()]));
    const isKept = (entry: Dirent): boolean =>
      (kept.get(entry.name) ?? statOf(this.place(join(folder, entry.name)))?.isDirectory()) === entry.isDirectory();
    return entriesOf(folder).filter((entry) => !isKept(entry));
  }
}
