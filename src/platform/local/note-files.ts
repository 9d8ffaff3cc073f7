// The AGENTS.md files on this machine's disk.
import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { NoteFiles } from "#agent/context/notes.ts";
import type { Emit } from "#agent/events.ts";
import type { SessionSettings } from "#conversation/platform.ts";
import type { Folders } from "#guards/config/folders.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { shownFrom } from "#guards/paths.ts";
import { decodeText } from "#guards/text.ts";

const NAME = "AGENTS.md";
/** Well over what the model is told of one file, in any encoding. */
const MOST_BYTES = 256 * 1024;
/** What lies in these was not written for this project. */
const FOREIGN = ["node_modules", ".git"];

export class LocalNoteFiles implements NoteFiles {
  readonly #folders: Folders;
  readonly #settings: () => SessionSettings;
  readonly #emit: Emit;
  readonly #workspace: string;
  /** The repository's root, or the workspace when it is in none. */
  readonly #root: string;
  readonly #usersOwn: string;
  readonly #complaints = new Set<string>();

  constructor(folders: Folders, settings: () => SessionSettings, emit: Emit) {
    this.#folders = folders;
    this.#settings = settings;
    this.#emit = emit;
    this.#workspace = folders.workspace;
    this.#root = repositoryOf(this.#workspace) ?? this.#workspace;
    this.#usersOwn = join(folders.config, NAME);
  }

  standing(): string[] {
    return [this.#usersOwn, ...this.over(["."])];
  }

  over(paths: Iterable<string>): string[] {
    const folders = new Set<string>();
    for (const path of paths) {
      const steps = stepsDown(this.#root, resolve(this.#workspace, path));
      if (!steps) continue;
      let folder = this.#root;
      folders.add(folder);
      for (const step of steps) {
        folder = join(folder, step);
        if (FOREIGN.includes(step) && !stepsDown(folder, this.#workspace)) break;
        folders.add(folder);
      }
    }
    return [...folders].map((folder) => shownFrom(this.#workspace, join(folder, NAME)));
  }

  async read(name: string): Promise<string | undefined> {
    const path = resolve(this.#workspace, name);
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
      const real = realpathSync(path);
      if (name !== this.#usersOwn) await this.#requireOpen(path, real);
      return decodeText(readStart(real));
    } catch (error) {
      if (codeOf(error) !== "ENOTDIR") this.#complain(`${name} was left out: ${messageOf(error)}.`);
      return undefined;
    }
  }

  async #requireOpen(path: string, real: string): Promise<void> {
    if (!stepsDown(this.#root, real)) throw new Error("a link leads out of the repository");
    const above = !stepsDown(this.#workspace, path) && stepsDown(dirname(path), this.#workspace);
    const mayRead = await this.#readFilter(Boolean(above));
    if (!mayRead(path) || !mayRead(real)) throw new Error("the guards do not let it be read");
  }

  /** The guards are loaded only once there is a file to ask them about. */
  async #readFilter(allowOutside: boolean): Promise<(path: string) => boolean> {
    const { scopes, guards } = this.#settings();
    const [{ GuardChain }, { environmentOf }] = await Promise.all([
      import("#guards/chain.ts"),
      import("#guards/config/environment.ts"),
    ]);
    const context = { mode: guards.mode, confirm: guards.confirm, state: {} };
    return new GuardChain(scopes, environmentOf(this.#folders)).readFilter("read_file", context, { allowOutside });
  }

  #complain(text: string): void {
    if (!this.#complaints.has(text)) this.#emit({ type: "notice", text });
    this.#complaints.add(text);
  }
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** The names that lead from `folder` to `path`. Undefined when it lies outside. */
function stepsDown(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path);
  const steps = way.split(sep).filter(Boolean);
  return steps[0] === ".." || isAbsolute(way) ? undefined : steps;
}

function readStart(path: string): Uint8Array {
  const file = openSync(path, "r");
  try {
    const bytes = new Uint8Array(MOST_BYTES);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
