import { basename } from "node:path";
import type { Confinement, Launch, OsSandbox } from "../confinement.ts";
import { confinedCommand, type Directive } from "./directives.ts";
import { type GitMask, GitView, withGitSettings } from "./git-view.ts";
import { DENIED_FOLDER, NamespaceHolder, STORE } from "./holder.ts";
import { type Layout, madeFolder, Planner } from "./layout.ts";
import type { Mask } from "./masks.ts";
import { ancestorsOf, isWithin, realPathOf, statOf } from "./paths.ts";
import { hostSockets } from "./sockets.ts";

export interface Programs {
  bwrap: string;
  nsenter: string;
  env: string;
}

/** Without dropping capabilities, root could unmount the masks. */
export const COMMAND_FLAGS = [
  ...["--unshare-user", "--unshare-ipc", "--cap-drop", "ALL"],
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
];
/** The processes around a command ignore these, so that the command alone decides what Ctrl+C does. */
const SIGNALS = "INT,QUIT,TERM";
/** Where a command sees the holder's store. */
const SHOWN_STORE = "/dev/.cst-ptc";
/** Past this many masks, starting ourselves again to mount them is quicker. */
const MOST_MASKS = 64;

export class Bubblewrap implements OsSandbox {
  readonly kind = "bwrap";
  readonly #programs: Programs;
  readonly #planner = new Planner();
  readonly #git = new GitView(async (argv, cwd) =>
    this.#command(await this.#readyHolder(), false, ["--chdir", cwd], argv),
  );
  #holder: NamespaceHolder | undefined;

  constructor(programs: Programs) {
    this.#programs = programs;
  }

  async confine(launch: Launch, cwd: string, confinement: Confinement): Promise<Launch> {
    const holder = await this.#readyHolder();
    const layout = this.#planner.layOut(confinement, launch.env);
    const masks = await this.#masks(layout, launch, confinement);
    const excludes = await this.#git.excludes(masks, launch.env, confinement.paths);
    const hasPlaceholders = masks.some((mask) => mask.tracked && !mask.folder);
    const env = withGitSettings(launch.env, {
      ...(excludes ? { "core.excludesFile": `${SHOWN_STORE}/${holder.keep(excludes)}` } : {}),
      // Git then knows a file by its size and time alone, which its placeholder shares.
      ...(hasPlaceholders ? { "core.checkStat": "minimal", "core.trustctime": "false" } : {}),
    });

    const flags = [...writableFlags(layout, confinement.frozen), "--ro-bind", STORE, SHOWN_STORE, "--chdir", cwd];
    let argv = this.#withOwnSignals(launch.argv);
    if (masks.length <= MOST_MASKS) flags.push(...masks.flatMap((mask) => maskFlags(mask, holder)));
    else {
      flags.push("--cap-add", "CAP_SYS_ADMIN");
      argv = confinedCommand([...masks.flatMap((mask) => maskDirectives(mask, holder)), ["cwd", cwd]], launch.argv);
    }
    const command = this.#command(holder, confinement.network, flags, argv);
    return { argv: [this.#programs.env, `--ignore-signal=${SIGNALS}`, ...command], env };
  }

  close(): void {
    this.#holder?.close();
  }

  async #readyHolder(): Promise<NamespaceHolder> {
    if (!this.#holder || this.#holder.ended) this.#holder = new NamespaceHolder(this.#programs.bwrap);
    const holder = this.#holder;
    await holder.ready;
    return holder;
  }

  #command(holder: NamespaceHolder, network: boolean, flags: string[], argv: string[]): string[] {
    const { nsenter, bwrap } = this.#programs;
    return [nsenter, ...holder.entry(network), bwrap, ...COMMAND_FLAGS, ...flags, "--", ...argv];
  }

  #withOwnSignals(argv: string[]): string[] {
    // `env` would take such a program's name for an assignment.
    const through = argv[0]?.includes("=") ? ["/bin/sh", "-c", 'exec "$@"', "sh"] : [];
    return [this.#programs.env, `--default-signal=${SIGNALS}`, "--", ...through, ...argv];
  }

  async #masks(layout: Layout, { env }: Launch, confinement: Confinement): Promise<GitMask[]> {
    const { onlyGit, readOnly, frozen, network, roots } = confinement;
    const writable = [...layout.scratch, ...layout.granted, ...layout.work];
    const inWork = (path: string) => layout.work.some((folder) => isWithin(path, folder));
    const inControls = (path: string) => layout.controls.some((control) => isWithin(path, control));
    const matters = ({ path, level }: Mask): boolean => {
      if (level === "open") return !frozen && inWork(path) && !inControls(path);
      return level === "hidden" || writable.some((place) => isWithin(path, place) || isWithin(place, path));
    };
    // Git skips a folder that it may not enter, so that mask has to go only when git changes files.
    const lifts = (mask: Mask) => onlyGit && (!readOnly || (!mask.folder && mask.level === "hidden"));
    const sockets = hostSockets(env, network).filter((path) => !roots.some((root) => isWithin(path, root)));
    return inMountOrder([
      ...(await this.#git.review(layout.inside().filter(matters), env, lifts)),
      ...(await this.#git.review(layout.outside.filter(matters), env, () => false)),
      ...controlMasks(layout.controls, frozen).filter(matters),
      ...sockets.map((path): GitMask => ({ path, folder: false, level: "hidden", tracked: false })),
    ]);
  }
}

function writableFlags({ scratch, work, granted, outside }: Layout, frozen: boolean): string[] {
  const within = (folders: string[], path: string) => folders.some((folder) => isWithin(path, folder));
  const movable = (path: string) => (within(work, path) ? !frozen : within([...scratch, ...granted], path));
  // A mount point cannot be renamed, so the credentials cannot be moved away from the name that hides them.
  const pinned = [...new Set(outside.flatMap(({ path }) => ancestorsOf(path)))].filter(movable);
  const binds = [
    ...pinned.map((path) => ({ path, flag: "--bind-try" })),
    ...scratch.map((path) => ({ path, flag: "--bind-try" })),
    ...work.map((path) => ({ path, flag: frozen ? "--ro-bind" : "--bind" })),
    ...granted.map((path) => ({ path, flag: "--bind-try" })),
  ];
  return binds.sort((a, b) => a.path.length - b.path.length).flatMap(({ path, flag }) => [flag, path, path]);
}

/** Only for paths that exist, since mounting on a missing one would leave a stub. */
function controlMasks(controls: string[], frozen: boolean): GitMask[] {
  return controls.flatMap((control) => {
    const path = !frozen && basename(control) === "hooks" ? madeFolder(control) : realPathOf(control);
    return path ? [{ path, folder: statOf(path)?.isDirectory() ?? false, level: "read-only", tracked: false }] : [];
  });
}

/** One mask a path, folders before what they hold, and nothing inside a hidden folder. */
function inMountOrder(masks: GitMask[]): GitMask[] {
  const byPath = new Map<string, GitMask>();
  for (const mask of masks) if (byPath.get(mask.path)?.level !== "hidden") byPath.set(mask.path, mask);
  return [...byPath.values()]
    .filter((mask) => !ancestorsOf(mask.path).some((folder) => byPath.get(folder)?.level === "hidden"))
    .sort((a, b) => a.path.length - b.path.length);
}

/** What is mounted over a hidden path. */
function coverOf(mask: GitMask, holder: NamespaceHolder, store: string): string {
  if (mask.folder) return `${store}/${DENIED_FOLDER}`;
  const stats = mask.tracked && statOf(mask.path);
  return stats ? `${store}/${holder.placeholder(stats)}` : "/dev/null";
}

function maskFlags(mask: GitMask, holder: NamespaceHolder): string[] {
  const { level, path } = mask;
  if (level !== "hidden") return [level === "open" ? "--bind-try" : "--ro-bind-try", path, path];
  return statOf(path) ? ["--ro-bind", coverOf(mask, holder, STORE), path] : [];
}

function maskDirectives(mask: GitMask, holder: NamespaceHolder): Directive[] {
  if (mask.level !== "hidden") return [[mask.level, mask.path]];
  return [
    ["source", coverOf(mask, holder, SHOWN_STORE)],
    ["cover", mask.path],
  ];
}
