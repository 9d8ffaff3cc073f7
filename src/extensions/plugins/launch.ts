// Starts a plugin's processes, and ends them.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { isAbsolute, resolve } from "node:path";
import { kindOf } from "#config/files-below.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { Groups } from "#system/process/group.ts";
import { WINDOWS_BASICS } from "#system/process/platform.ts";
import { startProgram } from "#system/process/start-program.ts";
import { type OwnSandbox, sandboxFor } from "../own-sandbox.ts";
import type { ExtensionPlace } from "../place.ts";
import { distrustOf, type Plugin } from "./discover.ts";

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Says how it ended, once its output has been read. */
  ended: Promise<{ ok: boolean; how: string }>;
  kill(): void;
}

/** What every worker gets, since few programs run without it. */
const BASIC_VARIABLES = ["PATH", "HOME", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP"];
/** How long to wait, after the exit, for pipes that a background process may hold for ever. */
const LINGER_MS = 150;

export class Launcher {
  readonly #groups = new Groups();
  #sandbox: OwnSandbox | undefined;

  constructor(
    readonly plugin: Plugin,
    readonly place: ExtensionPlace,
  ) {}

  command(argv: readonly string[]): Promise<Running> {
    return this.#start(argv, this.place.folders.workspace, this.place.inheritable());
  }

  /** It starts unasked, so not in the workspace, where an interpreter could pick up files that nobody trusted. */
  worker(argv: readonly string[], listed: readonly string[]): Promise<Running> {
    const names = [...BASIC_VARIABLES, ...listed];
    const onWindows = [...names, ...WINDOWS_BASICS].map((name) => name.toUpperCase());
    const env = Object.entries(this.place.inheritable()).filter(([name]) =>
      process.platform === "win32" ? onWindows.includes(name.toUpperCase()) : names.includes(name),
    );
    return this.#start(argv, this.plugin.folder, Object.fromEntries(env));
  }

  requireTrust(): void {
    const distrust = distrustOf(this.plugin, this.place);
    if (distrust) throw new Error(distrust);
  }

  close(): void {
    this.#groups.kill();
    this.#sandbox?.close();
  }

  async #start(argv: readonly string[], cwd: string, inherited: Record<string, string>): Promise<Running> {
    this.requireTrust();
    const { name, folder, manifest } = this.plugin;
    const [program = "", ...args] = argv.map((word, at) => ownFile(word, folder, at === 0));
    const env = {
      ...inherited,
      CST_WORKSPACE: this.place.folders.workspace,
      CST_PLUGIN_DIR: folder,
      // A __pycache__ in the plugin's folder would count as a change, and end its trust.
      PYTHONDONTWRITEBYTECODE: "1",
    };
    const plain = { argv: [program, ...args], env };
    this.#sandbox ??= manifest.sandbox && sandboxFor(`The plugin ${name}`, manifest.sandbox, this.place);
    const launch = this.#sandbox ? await this.#sandbox.confine(plain, cwd) : plain;
    const child = startProgram(launch.argv, cwd, launch.env);
    const ended = endingOf(child, program);
    // A process need not read its input.
    child.stdin?.on("error", () => {});
    const { pid } = child;
    const signalGroup = pid ? this.#groups.add(pid, ended) : undefined;
    return { child, ended, kill: () => signalGroup?.("SIGKILL") };
  }
}

/** An argument must look like a file's name, so that a file named `test` does not capture `npm test`. */
function ownFile(word: string, folder: string, isProgram: boolean): string {
  if (isAbsolute(word) || !(isProgram || /[./]/.test(word))) return word;
  const path = resolve(folder, word);
  return (isProgram && word.includes("/")) || kindOf(path) === "file" ? path : word;
}

function endingOf(child: ChildProcessWithoutNullStreams, program: string): Running["ended"] {
  return new Promise((settle) => {
    const finish = (code: number | null, signal: string | null): void =>
      settle({ ok: code === 0, how: signal ? `was ended by ${signal}` : `exited with code ${code}` });
    child.on("error", (error) => settle({ ok: false, how: `could not start (${whyNot(program, error)})` }));
    child.on("exit", (code, signal) => setTimeout(finish, LINGER_MS, code, signal));
    child.on("close", finish);
  });
}

function whyNot(program: string, error: unknown): string {
  if (codeOf(error) === "ENOENT") return `${program} was not found: install it, or mend the command in plugin.json`;
  if (codeOf(error) === "EACCES") return `${program} is not executable: chmod +x it, or name its interpreter`;
  return messageOf(error);
}
