import { realpathSync, statSync } from "node:fs";
import type { Aftermath, Confinement, Launch, OsSandbox } from "./confinement.ts";
import { findShell, type ShellProgram } from "./find-shell.ts";
import { monitorProblem } from "./monitor/support.ts";
import type { WatchedCommand } from "./monitor/watched-command.ts";
import type { Namespaces } from "./namespaces.ts";
import { blockedBy } from "./os-sandbox/blocked.ts";
import { realPathOf } from "./os-sandbox/paths.ts";
import { sharedReaper } from "./reaper.ts";
import { selfCommand } from "./self.ts";
import type { Command, CommandOutcome, CommandResult } from "./shell.ts";
import { windowsLaunch } from "./windows/launch.ts";
import type { Attempts, WriteListener, WriteObserver } from "./writes.ts";

export interface LaunchSettings {
  /** The whole environment of a command. */
  env: Record<string, string>;
  /** By default, the one that `env` leads to. */
  shell?: ShellProgram;
  /** Looked for on first use. */
  sandbox(): OsSandbox | undefined;
  /** Told of every command, and of its writes where they can be watched. */
  observer?: WriteObserver;
  /** Commands run in these, where a private copy takes the workspace's place. */
  namespaces?: Namespaces;
}

type Request = Pick<Command, "run" | "cwd" | "confinement">;

/** The first process of a command, which leads a session of its own. */
interface Leader {
  pid: number;
  exited: Promise<unknown>;
}

interface Started<Child> {
  child: Child;
  /** So far. Undefined for a command that the write monitor does not watch. */
  attempts(): Attempts | undefined;
}

/** The guards judge a command in its real folder. Windows would keep a junction in the path, and take `..` from there. */
export function startFolder(cwd: string): string {
  return process.platform === "win32" ? realpathSync.native(cwd) : cwd;
}

/** Starts a command in its sandbox and under the write monitor, whether on pipes or on a pseudo-terminal. */
export class Launcher {
  readonly #settings: LaunchSettings;
  #warmed = false;

  constructor(settings: LaunchSettings) {
    this.#settings = settings;
  }

  async start<Child extends Leader>(
    request: Request,
    terminal: boolean,
    spawn: (launch: Launch) => Child,
  ): Promise<Started<Child>> {
    const { confinement } = request;
    const kind = confinement && this.#settings.sandbox()?.kind;
    const readOnly = confinement !== undefined && (confinement.frozen || confinement.readOnly);
    // Bubblewrap leaves a read-only command nothing to report, and it starts sooner without the monitor.
    const silent = kind === "bwrap" && confinement?.readOnly === true && !confinement.connections?.expected;
    const monitored = confinement !== undefined && (kind === "seccomp" || (!silent && canMonitor(confinement)));
    const launch = this.#entering(await this.#prepare(request, monitored), request);
    const watch = monitored ? await this.#watch(launch, confinement) : undefined;
    // Bubblewrap's processes end with their namespace, and Windows' with their job.
    const reaper = kind === "bwrap" || process.platform === "win32" ? undefined : sharedReaper();
    let journal: WriteListener | undefined;
    let child: Child | undefined;
    try {
      const openFiles = (): string[] => watch?.openFiles() ?? [];
      journal = await this.#settings.observer?.starting({
        watched: monitored || silent,
        readOnly,
        terminal,
        openFiles,
      });
      child = spawn({ ...launch, env: reaper?.marked(launch.env) ?? launch.env, channel: watch?.channel });
    } finally {
      if (watch) watch.begin(child?.pid, journal);
      else if (!child) journal?.ended();
    }
    child.exited.then(() => (watch ? watch.exited() : journal?.ended()));
    reaper?.add(child.pid, child.exited);
    return { child, attempts: () => watch?.attempts() };
  }

  async #watch({ limits, connecting, listening, env }: Launch, { roots }: Confinement): Promise<WatchedCommand> {
    const { WatchedCommand } = await import("./monitor/watched-command.ts");
    const temps = ["/tmp", "/var/tmp", env.TMPDIR || "/tmp"].flatMap((folder) => realPathOf(folder) ?? []);
    return new WatchedCommand({ limits, connecting, listening, usual: [...roots, ...temps] });
  }

  #entering(launch: Launch, { cwd, confinement }: Request): Launch {
    const { namespaces, sandbox } = this.#settings;
    if (!namespaces) return launch;
    const entry = confinement && sandbox()?.nestIn ? [] : [...namespaces.enter, `--wd=${namespaces.reach(cwd)}`, "--"];
    return { ...launch, cwd: "/", argv: [...entry, ...launch.argv] };
  }

  async #prepare({ run, cwd, confinement }: Request, watched: boolean): Promise<Launch> {
    if (!statSync(this.#settings.namespaces?.reach(cwd) ?? cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`cwd ${cwd} is not a folder. Give an existing one, or leave cwd out.`);
    }
    const { env, shell = findShell(env) } = this.#settings;
    const launch =
      shell.kind === "posix"
        ? { argv: typeof run === "string" ? [shell.path, "-c", run] : [...run], env: { ...env, PWD: cwd } }
        : windowsLaunch(run, shell, startFolder(cwd), env);
    if (!confinement) return launch;
    const sandbox = this.#settings.sandbox();
    if (!sandbox) throw new Error("The command must run in an OS sandbox, and there is none. See cst-ptc doctor.");
    // So that a command that is wrongly taken for read-only does no harm.
    const frozen = confinement.frozen || confinement.readOnly;
    return sandbox.confine(launch, cwd, { ...confinement, frozen }, watched);
  }

  /** A failure is ignored here: the first command meets it again, and reports it. */
  warm(usual: () => Confinement | undefined): void {
    if (this.#warmed) return;
    this.#warmed = true;
    const prepare = async (): Promise<void> => {
      const confinement = usual();
      if (!confinement) return;
      const ready = this.#settings.sandbox()?.warm?.(this.#settings.env, confinement);
      await Promise.all([ready, canMonitor(confinement) && startMonitor()]);
    };
    prepare().catch(() => {});
  }

  async aftermath(): Promise<Aftermath> {
    return (await this.#settings.sandbox()?.aftermath?.()) ?? { notices: [], held: [] };
  }

  hiddenReads(): string[] {
    return this.#settings.sandbox()?.hiddenReads?.() ?? [];
  }

  /** What the sandbox seems to have stopped, if that is why a confined command failed. */
  blocked(result: CommandResult, confinement: Confinement): Pick<CommandOutcome, "blocked" | "blockedAt"> {
    const kind = this.#settings.sandbox()?.kind;
    const found = kind && blockedBy(result, kind, confinement);
    return found
      ? { blocked: found.what, blockedAt: found.unstarted ? "start" : found.network ? "network" : undefined }
      : {};
  }
}

async function startMonitor(): Promise<void> {
  (await import("./monitor/receiver.ts")).sharedReceiver();
  await import("./monitor/watched-command.ts");
}

/** The monitor is set up by this executable, which must therefore be in sight from inside the sandbox. */
function canMonitor({ paths }: Confinement): boolean {
  return monitorProblem() === undefined && selfCommand().every((file) => paths.may("read", file, false));
}
