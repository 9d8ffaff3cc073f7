import { realpathSync, statSync } from "node:fs";
import type { Aftermath, Confinement, Launch, OsSandbox } from "./confinement.ts";
import { findShell, type ShellProgram } from "./find-shell.ts";
import { blockedBy } from "./os-sandbox/blocked.ts";
import type { Command, CommandResult } from "./shell.ts";
import { windowsLaunch } from "./windows/launch.ts";
import type { WriteObserver } from "./writes.ts";

export interface LaunchSettings {
  /** The whole environment of a command. */
  env: Record<string, string>;
  /** By default, the one that `env` leads to. */
  shell?: ShellProgram;
  /** Looked for on first use. */
  sandbox(): OsSandbox | undefined;
  /** Told of every command, and of its writes where they can be watched. */
  observer?: WriteObserver;
}

/** The guards judge a command in its real folder. Windows would keep a junction in the path, and take `..` from there. */
export function startFolder(cwd: string): string {
  return process.platform === "win32" ? realpathSync.native(cwd) : cwd;
}

/** Works out what to spawn for a command, whether on pipes or on a pseudo-terminal. */
export class Launcher {
  readonly #settings: LaunchSettings;

  constructor(settings: LaunchSettings) {
    this.#settings = settings;
  }

  async prepare({ run, cwd, confinement }: Pick<Command, "run" | "cwd" | "confinement">): Promise<Launch> {
    if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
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
    return sandbox.confine(launch, cwd, confinement);
  }

  async aftermath(): Promise<Aftermath> {
    return (await this.#settings.sandbox()?.aftermath?.()) ?? { notices: [], held: [] };
  }

  /** What the sandbox seems to have stopped, if that is why a confined command failed. */
  blocked(result: CommandResult, confinement: Confinement): string | undefined {
    const kind = this.#settings.sandbox()?.kind;
    return kind && blockedBy(result, kind, confinement)?.what;
  }
}
