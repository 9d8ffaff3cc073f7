// The instruction files on this machine's disk.
import { closeSync, openSync, readSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { InstructionFiles, NOTE_NAMES, type NoteDisk, OWN_NOTES } from "#agent/context/instruction-files.ts";
import type { Emit } from "#agent/events.ts";
import { kindOf } from "#config/files-below.ts";
import { projectFolders } from "#config/imported-files.ts";
import type { SessionSettings } from "#conversation/platform.ts";
import type { Folders } from "#guards/config/folders.ts";
import { messageOf } from "#guards/errors.ts";
import { absolutePath, shownFrom } from "#guards/paths.ts";
import { decodeText } from "#guards/text.ts";

/** Well over what the model is told of one file, in any encoding. */
const MOST_BYTES = 256 * 1024;
/** What lies in these was not written for this project. */
const FOREIGN = ["node_modules", ".git"];

export class LocalNoteFiles extends InstructionFiles {
  constructor(folders: Folders, settings: () => SessionSettings, emit: Emit) {
    super(new LocalDisk(folders, settings, emit));
  }
}

class LocalDisk implements NoteDisk {
  readonly usersOwn: readonly string[];
  readonly #folders: Folders;
  readonly #settings: () => SessionSettings;
  readonly #emit: Emit;
  readonly #workspace: string;
  /** The repository's root, or the workspace when it is in none. */
  readonly #root: string;
  readonly #complaints = new Set<string>();

  constructor(folders: Folders, settings: () => SessionSettings, emit: Emit) {
    const { workspace, config, home } = folders;
    this.#folders = folders;
    this.#settings = settings;
    this.#emit = emit;
    this.#workspace = workspace;
    this.#root = projectFolders(workspace).at(-1) ?? workspace;
    this.usersOwn = [join(config, OWN_NOTES), join(home, ".claude", "CLAUDE.md"), join(home, ".gemini", "GEMINI.md")];
  }

  over(paths: Iterable<string>): string[][] {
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
    return [...folders]
      .filter((folder) => this.#kindOf(folder) === "folder")
      .map((folder) => NOTE_NAMES.map((name) => shownFrom(this.#workspace, join(folder, name))));
  }

  readonly exists = (name: string): boolean => this.#kindOf(name) === "file";

  resolve(from: string, written: string): string {
    const cwd = dirname(resolve(this.#workspace, from));
    return shownFrom(this.#workspace, absolutePath(written, { cwd, home: this.#folders.home }));
  }

  async read(name: string, importedBy?: string): Promise<string | undefined> {
    const path = resolve(this.#workspace, name);
    try {
      const real = realpathSync(path);
      if (importedBy) await this.#requireImportable(path, real, importedBy);
      else if (!this.usersOwn.includes(name)) await this.#requireOpen(path, real);
      return decodeText(readStart(real));
    } catch (error) {
      this.complain(`${name} was left out: ${messageOf(error)}.`);
      return undefined;
    }
  }

  #kindOf(name: string): ReturnType<typeof kindOf> {
    try {
      return name.includes("\0") ? undefined : kindOf(resolve(this.#workspace, name));
    } catch (error) {
      this.complain(`${name} was left out: ${messageOf(error)}.`);
      return undefined;
    }
  }

  async #requireOpen(path: string, real: string): Promise<void> {
    if (!stepsDown(this.#root, real)) throw new Error("a link leads out of the repository");
    const holder = dirname(path).replace(/[/\\]\.claude$/, "");
    const above = !stepsDown(this.#workspace, path) && stepsDown(holder, this.#workspace);
    await this.#requireReadable([path, real], Boolean(above));
  }

  /** The user's own file may import from anywhere, and a project's from its repository. All other rules hold. */
  #requireImportable(path: string, real: string, importedBy: string): Promise<void> {
    const inRepository = [path, real].every((file) => stepsDown(this.#root, file));
    return this.#requireReadable([path, real], inRepository || this.usersOwn.includes(importedBy));
  }

  /** The guards are loaded only once there is a file to ask them about. */
  async #requireReadable(paths: readonly string[], allowOutside: boolean): Promise<void> {
    const { scopes, guards } = this.#settings();
    const [{ GuardChain }, { environmentOf }] = await Promise.all([
      import("#guards/chain.ts"),
      import("#guards/config/environment.ts"),
    ]);
    const context = { mode: guards.mode, confirm: guards.confirm, state: {} };
    const chain = new GuardChain(scopes, environmentOf(this.#folders));
    const mayRead = chain.readFilter("read_file", context, { allowOutside });
    if (!paths.every((path) => mayRead(path))) throw new Error("the guards do not let it be read");
  }

  complain(text: string): void {
    if (!this.#complaints.has(text)) this.#emit({ type: "notice", text });
    this.#complaints.add(text);
  }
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
