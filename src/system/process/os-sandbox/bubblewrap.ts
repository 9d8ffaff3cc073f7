import { basename, join } from "node:path";
import { isDotenv } from "#guards/hidden-files.ts";
import type { Aftermath, Confinement, Launch, OsSandbox } from "../confinement.ts";
import { TRIAL_MS } from "../monitor/support.ts";
import type { Namespaces } from "../namespaces.ts";
import { areSimple, type Bind, bindFlags, SHOWN_STORE } from "./binds.ts";
import { confinedCommand, type Directive, monitorDirectives } from "./directives.ts";
import { GitCopies } from "./git-copies.ts";
import { type GitMask, GitView, withGitSettings } from "./git-view.ts";
import { DENIED_FOLDER, NamespaceHolder, STORE } from "./holder.ts";
import { HomeLayer, type HomeView } from "./home-layer.ts";
import { type Layout, Planner } from "./layout.ts";
import type { Mask } from "./masks.ts";
import { BubblewrapNetwork } from "./network/bubblewrap-network.ts";
import { ancestorsOf, isWithin, madeFolder, realPathOf, statOf, systemProgram } from "./paths.ts";
import { filePlaceholder, folderPlaceholder, type Stamp, stampOf } from "./placeholders.ts";
import { CAPABILITY_FLAGS, IGNORED_SIGNALS, QuickConfine } from "./quick-confine.ts";
import { controlPaths, type Repository } from "./repository.ts";
import { Signing } from "./signing.ts";
import { hostSockets } from "./sockets.ts";
import { pnpmVariables } from "./tool-folders.ts";
import { WatchedCovers } from "./watched-covers.ts";

export interface Programs {
  bwrap: string;
  nsenter: string;
  env: string;
}

/** Without dropping capabilities, root could unmount the masks. */
const ISOLATION = ["--unshare-user", "--unshare-ipc", "--cap-drop", "ALL"];
/** Root needs no capability to write these, and bubblewrap leaves them open, since their folder says it is read-only. */
const KERNEL_SETTINGS = process.getuid?.() === 0 ? ["--ro-bind-try", "/proc/sys", "/proc/sys"] : [];
const OWN_TREES = ["--dev", "/dev", "--proc", "/proc", ...KERNEL_SETTINGS];
export const COMMAND_FLAGS = [...ISOLATION, "--ro-bind", "/", "/", ...OWN_TREES];
/** For the program that mounts the binds. Before the command starts, it makes these read-only and gives up these rights. */
const MOUNTING_FLAGS = [
  ...ISOLATION,
  "--bind",
  "/",
  "/",
  ...OWN_TREES,
  "--bind",
  STORE,
  SHOWN_STORE,
  ...CAPABILITY_FLAGS,
];
const SIGNALS = IGNORED_SIGNALS.join(",");
/** A shell by its whole path, which needs no `env` to find it or to say why it cannot run. */
const SHELL = /^\/(usr\/)?bin\/(ba)?sh$/;
/** A git command that shows, saves or discards uncommitted changes. */
const GIT_ON_CHANGES = /\bgit\b.*\b(status|diff|add|commit|stash|reset|restore|checkout)\b/s;
/**
 * Their libraries pass over an unreadable `.env` in silence. Other lines keep a tracked one unreadable, since a shell
 * complains of that, and would copy or commit a blank one without a word.
 */
const RUNTIMES =
  /\b(node|npm|npx|pnpm|yarn|bunx?|deno|tsx|python[\d.]*|pytest|uv|poetry|go|cargo|ruby|bundle|rails|php|java|mvn|gradlew?|dotnet|make)\b/;
/** Past this many masks, starting ourselves again to mount them is quicker. */
const MOST_MASKS = 64;

interface Mounting {
  binds: Bind[];
  /** What bubblewrap cannot mount. They come after the binds. */
  mounts: Directive[];
  cwd: string;
  watched: boolean;
}

export class Bubblewrap implements OsSandbox {
  readonly kind = "bwrap";
  readonly #programs: Programs;
  readonly #planner = new Planner();
  readonly #git = new GitView(async (argv, cwd, flags) =>
    this.#command(await this.#readyHolder(), false, [...COMMAND_FLAGS, ...flags, "--chdir", cwd], argv),
  );
  readonly #signing = new Signing();
  #holder: NamespaceHolder | undefined;
  #opening: Promise<HomeLayer | undefined> | undefined;
  #layer: HomeLayer | undefined;
  #copies: GitCopies | undefined;
  #covers: WatchedCovers | undefined;
  /** Hidden tracked files that a line with git in it has been shown as unchanged. */
  readonly #unseenEdits = new Set<string>();
  #quick: QuickConfine | undefined;
  #mountTrial: Promise<boolean> | undefined;
  #outer: Namespaces | undefined;
  #roots: readonly string[] = [];
  #network: BubblewrapNetwork | undefined;
  onServers: OsSandbox["onServers"];

  constructor(programs: Programs) {
    this.#programs = programs;
  }

  nestIn(namespaces: Namespaces): void {
    this.#outer = namespaces;
  }

  async confine(launch: Launch, cwd: string, confinement: Confinement, watched = false): Promise<Launch> {
    const line = launch.argv.join(" ");
    const changesGit = !confinement.frozen && !confinement.readOnly;
    this.#roots = confinement.roots;
    await this.#openLayer(launch.env);
    const holder = await this.#readyHolder();
    const layout = this.#planner.layOut(confinement, launch, this.#layer?.home);
    if (this.#layer) layout.outside.push({ path: this.#layer.layers, folder: true, level: "hidden" });
    const layer = this.#layerFor(layout, confinement);
    // It takes a process, which runs while the rest is worked out.
    const refreshed = layer && this.#layer?.refresh();
    refreshed?.catch(() => {});
    const copies = changesGit
      ? this.#copiesIn(holder, launch.env)?.mounts(layout.controls, confinement.onlyGit)
      : undefined;
    const signing = await this.#signing.access(launch, cwd, confinement);
    const replaced = [...(copies?.replaced ?? []), ...signing.shown.map(([, path]) => path)];
    const closed = (await this.#masks(layout, launch, confinement, layer)).filter(
      ({ path }) => !replaced.includes(path),
    );
    const { masks, ...network } = await this.#networkOf(holder).prepare(closed, launch.env, confinement, watched);
    const loadable = masks
      .filter(({ folder, path }) => !folder && isDotenv(path) && confinement.paths.loading?.mayAsk(path))
      .filter(({ tracked }) => !tracked || RUNTIMES.test(line));
    if (changesGit) {
      const namesGit = /\bgit\b/.test(line);
      const flagsFor = (found: Repository): string[] => indexFlags(found, layout);
      const edited = await this.#git.matchIndexes(namesGit ? masks : loadable, launch.env, flagsFor);
      if (GIT_ON_CHANGES.test(line)) for (const path of edited) this.#unseenEdits.add(path);
    }
    this.#watchLoads(loadable, holder);
    const excludes = await this.#git.excludes(masks, launch.env, confinement.paths);
    const hasPlaceholders = masks.some((mask) => mask.tracked && mask.level === "hidden");
    const env = withGitSettings(
      { ...network.env, ...pnpmVariables(launch.env, cwd, line) },
      {
        ...signing.gitSettings,
        ...(excludes ? { "core.excludesFile": `${SHOWN_STORE}/${holder.keep(excludes)}` } : {}),
        // Git then knows a file by its size and time alone, which its placeholder shares.
        ...(hasPlaceholders ? { "core.checkStat": "minimal", "core.trustctime": "false" } : {}),
      },
    );

    const few = masks.length <= MOST_MASKS;
    const binds: Bind[] = [
      ...writableBinds(layout, confinement.frozen, layer),
      ...(few ? masks.flatMap((mask) => maskBinds(mask, holder)) : []),
      ...(copies?.binds ?? []),
      ...signing.shown.map(([source, path]): Bind => ({ flag: "--ro-bind-try", source, path })),
      ...network.binds,
    ];
    const mounts = [
      ...[...(few ? [] : masks), ...network.uncertain].flatMap((mask) => maskDirectives(mask, holder)),
      ...(copies?.directives ?? []),
    ];
    await refreshed;
    const { flags, argv } = await this.#mounting({ binds, mounts, cwd, watched }, launch.argv, holder);
    const command = this.#command(holder, network.outside, [...flags, "--chdir", cwd], argv);
    return {
      argv: [this.#programs.env, `--ignore-signal=${SIGNALS}`, ...command],
      env,
      connecting: network.connecting,
      listening: network.listening,
    };
  }

  async warm(env: Launch["env"], confinement: Confinement): Promise<void> {
    this.#roots = confinement.roots;
    if (!(await this.#openLayer(env))) return;
    const tried = this.#mountsQuickly(await this.#readyHolder());
    this.#planner.layOut(confinement, { argv: [], env }, this.#layer?.home).inside();
    await tried;
  }

  async aftermath(): Promise<Aftermath> {
    const { notices = [], held = [] } = (await this.#copies?.settle(this.#roots)) ?? {};
    const unseen = [...this.#unseenEdits].map(
      (path) =>
        `${path} is hidden, so git in that line left out its uncommitted changes. They are still in the file. To include them, run git in a line of its own.`,
    );
    this.#unseenEdits.clear();
    return { notices: [...notices, ...unseen, ...(this.#layer?.changes.notices(this.#roots) ?? [])], held };
  }

  hiddenReads(): string[] {
    return this.#covers?.takeOpened() ?? [];
  }

  close(): void {
    this.#covers?.close();
    this.#covers = undefined;
    for (const part of [this.#network, this.#holder, this.#layer, this.#signing]) part?.close();
    this.#network = this.#holder = this.#layer = this.#opening = this.#copies = undefined;
  }

  /** A tracked file only if git will trust the size and time of its cover, and so has no cause to read it. */
  #watchLoads(masks: GitMask[], { store }: NamespaceHolder): void {
    for (const mask of masks) {
      const recorded = mask.recorded?.get("");
      if (mask.tracked && !recorded) continue;
      if (this.#covers?.store !== store) {
        this.#covers?.close();
        this.#covers = new WatchedCovers(store);
      }
      mask.cover = this.#covers.coverFor(mask.path, recorded);
    }
  }

  /** False if the sandbox was closed meanwhile. */
  async #openLayer(env: Launch["env"]): Promise<boolean> {
    if (this.#layer?.ended) this.close();
    const outer = this.#outer;
    this.#opening ??= outer
      ? Promise.resolve(outer.layer?.ended ? undefined : outer.layer)
      : HomeLayer.open(this.#programs.bwrap, env, this.#roots);
    const opening = this.#opening;
    const layer = await opening;
    if (this.#opening === opening) this.#layer = layer;
    else layer?.close();
    return this.#opening === opening;
  }

  /** The layer, unless this command must have the real home. */
  #layerFor({ scratch, work, granted }: Layout, { onlyGit, network }: Confinement): HomeView | undefined {
    const layer = this.#layer;
    if (!layer || [...scratch, ...work, ...granted].some((place) => isWithin(layer.home, place))) return undefined;
    // Such a line can read the user's keys, so it must not run a setting or a program that another command left.
    return onlyGit && network && layer.changes.list().length > 0 ? layer.cacheOnly() : layer;
  }

  #copiesIn(holder: NamespaceHolder, env: Launch["env"]): GitCopies | undefined {
    const git = systemProgram("git", env);
    // What they save would go to the real repository.
    if (git && !this.#outer)
      this.#copies ??= new GitCopies(git, { host: holder.store, holder: STORE, command: SHOWN_STORE });
    return this.#copies;
  }

  #networkOf(holder: NamespaceHolder): BubblewrapNetwork {
    if (this.#network?.holder === holder) return this.#network;
    this.#network?.close();
    this.#network = new BubblewrapNetwork(holder, this.#programs.nsenter, { onServers: this.onServers });
    return this.#network;
  }

  async #readyHolder(): Promise<NamespaceHolder> {
    if (!this.#holder || this.#holder.ended) {
      const { bwrap, nsenter } = this.#programs;
      this.#holder = new NamespaceHolder(bwrap, [
        ...(this.#outer?.enter ?? (this.#layer ? [nsenter, ...this.#layer.entry] : [])),
      ]);
      this.#copies = undefined;
    }
    const holder = this.#holder;
    await holder.ready;
    return holder;
  }

  #command(holder: NamespaceHolder, network: boolean, flags: string[], argv: string[]): string[] {
    const { nsenter, bwrap } = this.#programs;
    return [nsenter, ...holder.entry(network), bwrap, ...flags, "--", ...argv];
  }

  /** Bubblewrap's flags, and what it starts. */
  async #mounting(
    { binds, mounts, cwd, watched }: Mounting,
    argv: string[],
    holder: NamespaceHolder,
  ): Promise<{ flags: string[]; argv: string[] }> {
    const opensStore = binds.some(({ flag, source }) => flag.startsWith("--bind") && isWithin(STORE, source));
    if (opensStore) this.#quickIn(holder).disable();
    const monitor = monitorDirectives(watched);
    const directives: Directive[] = [...mounts, ["cwd", cwd], ...monitor];
    const quickly = (await this.#mountsQuickly(holder)) && areSimple(binds, holder.root);
    const program = quickly && this.#quickIn(holder).programFor(directives, binds);
    if (program) return { flags: MOUNTING_FLAGS, argv: this.#through(program, argv) };
    const flags = [...COMMAND_FLAGS, "--ro-bind", STORE, SHOWN_STORE, ...bindFlags(binds)];
    if (mounts.length === 0) return { flags, argv: this.#confined(monitor, argv, holder) };
    return { flags: [...flags, ...CAPABILITY_FLAGS], argv: this.#confined(directives, argv, holder) };
  }

  /** It takes Linux 5.12, and a system that lets what bubblewrap starts make mounts. */
  #mountsQuickly(holder: NamespaceHolder): Promise<boolean> {
    const attempt = async (): Promise<boolean> => {
      const program = this.#quickIn(holder).programFor([], []);
      if (!program) return false;
      const argv = this.#command(holder, false, MOUNTING_FLAGS, [join(SHOWN_STORE, program), "/bin/sh", "-c", ":"]);
      const stdio = { stdout: "ignore", stderr: "ignore" } as const;
      return (await Bun.spawn(argv, { cwd: "/", env: {}, detached: true, timeout: TRIAL_MS, ...stdio }).exited) === 0;
    };
    this.#mountTrial ??= attempt().catch(() => false);
    return this.#mountTrial;
  }

  #confined(directives: Directive[], argv: string[], holder: NamespaceHolder): string[] {
    if (directives.length === 0) return this.#withOwnSignals(argv);
    const quick = this.#quickIn(holder).programFor(directives);
    return quick ? this.#through(quick, argv) : confinedCommand(directives, argv);
  }

  #through(program: string, argv: string[]): string[] {
    return [join(SHOWN_STORE, program), ...(SHELL.test(argv[0] ?? "") ? argv : this.#withOwnSignals(argv))];
  }

  #quickIn({ store }: NamespaceHolder): QuickConfine {
    if (this.#quick?.store !== store) this.#quick = new QuickConfine(store);
    return this.#quick;
  }

  #withOwnSignals(argv: string[]): string[] {
    // `env` would take such a program's name for an assignment.
    const through = argv[0]?.includes("=") ? ["/bin/sh", "-c", 'exec "$@"', "sh"] : [];
    return [this.#programs.env, `--default-signal=${SIGNALS}`, "--", ...through, ...argv];
  }

  async #masks(layout: Layout, { env }: Launch, confinement: Confinement, layer?: HomeView): Promise<GitMask[]> {
    const { onlyGit, readOnly, frozen, network, roots } = confinement;
    const writable = [...layout.scratch, ...layout.granted, ...layout.work, ...(layer ? [layer.home] : [])];
    const inWork = (path: string) => layout.work.some((folder) => isWithin(path, folder));
    const inControls = (path: string) => layout.controls.some((control) => isWithin(path, control));
    const matters = ({ path, level }: Mask): boolean => {
      if (level === "open") return !frozen && inWork(path) && !inControls(path);
      return level === "hidden" || writable.some((place) => isWithin(path, place) || isWithin(place, path));
    };
    // Git skips a folder that it may not enter, so that mask has to go only when git changes files.
    const lifts = (mask: Mask) => onlyGit && (!readOnly || (!mask.folder && mask.level === "hidden"));
    const sockets = hostSockets(env, network).filter((path) => !roots.some((root) => isWithin(path, root)));
    const inside = await this.#git.review(layout.inside().filter(matters), env, lifts);
    return inMountOrder([
      ...layout.kept.map((mask): GitMask => ({ ...mask, tracked: false })),
      // A command that only reads cannot age the index, so for it git had better skip a hidden folder.
      ...inside.map((mask) => (readOnly || frozen ? { ...mask, files: undefined } : mask)),
      ...(await this.#git.review(layout.outside.filter(matters), env, () => false)),
      ...controlMasks(layout.controls, frozen).filter(matters),
      ...sockets.map((path) => ({ path, folder: false, level: "hidden", tracked: false, socket: true }) as const),
    ]);
  }
}

function writableBinds({ scratch, work, granted, outside }: Layout, frozen: boolean, layer?: HomeView): Bind[] {
  const within = (folders: string[], path: string) => folders.some((folder) => isWithin(path, folder));
  const movable = (path: string) => (within(work, path) ? !frozen : within([...scratch, ...granted], path));
  // A mount point cannot be renamed, so the credentials cannot be moved away from the name that hides them.
  const pinned = [...new Set(outside.flatMap(({ path }) => ancestorsOf(path)))].filter(movable);
  const binds = [
    ...(layer?.binds() ?? []),
    ...[...pinned, ...scratch].map((path) => inPlace("--bind-try", path)),
    ...work.map((path) => inPlace(frozen ? "--ro-bind" : "--bind", path)),
  ];
  const byLength = (a: { path: string }, b: { path: string }): number => a.path.length - b.path.length;
  for (const grant of granted.map((path) => inPlace("--bind-try", path)).sort(byLength)) {
    const around = binds.sort(byLength).findLast(({ path }) => isWithin(grant.path, path));
    // What is writable already gets no mount of its own, which would keep it from being removed or replaced.
    if (!around?.flag.startsWith("--bind") || around.source !== around.path) binds.push(grant);
  }
  return binds.sort(byLength);
}

const inPlace = (flag: Bind["flag"], path: string): Bind => ({ flag, source: path, path });

/** Let git write a repository's index, and none of its hooks or settings. */
function indexFlags(repository: Repository, { work }: Layout): string[] {
  const { gitFolder } = repository;
  if (!work.some((folder) => isWithin(gitFolder, folder))) return [];
  return ["--bind", gitFolder, gitFolder, ...controlPaths(repository).flatMap((path) => ["--ro-bind-try", path, path])];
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
  const { path, files, recorded } = mask;
  const stampFor = (file: string): Stamp | undefined => recorded?.get(file) ?? stampOf(join(path, file));
  if (mask.folder) return join(store, files ? folderPlaceholder(holder.store, files, stampFor) : DENIED_FOLDER);
  if (mask.cover) return join(store, mask.cover);
  const stamp = mask.tracked && stampFor("");
  return stamp ? join(store, filePlaceholder(holder.store, stamp)) : "/dev/null";
}

function maskBinds(mask: GitMask, holder: NamespaceHolder): Bind[] {
  const { level, path } = mask;
  if (level !== "hidden") return [inPlace(level === "open" ? "--bind-try" : "--ro-bind-try", path)];
  return statOf(path) ? [{ flag: "--ro-bind", source: coverOf(mask, holder, STORE), path }] : [];
}

function maskDirectives(mask: GitMask, holder: NamespaceHolder): Directive[] {
  if (mask.level !== "hidden") return [[mask.level, mask.path]];
  return [
    ["source", coverOf(mask, holder, SHOWN_STORE)],
    ["cover", mask.path],
  ];
}
