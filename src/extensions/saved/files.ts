// Finds the files of saved commands and scripts. Neither needs trust: a command is only a message, and a script's calls
// pass the guards.
import { realpathSync, statSync } from "node:fs";
import { extname, join, relative, sep } from "node:path";
import { filesBelow } from "#config/files-below.ts";
import { projectFolders } from "#config/imported-files.ts";
import type * as Chain from "#guards/chain.ts";
import type * as Environment from "#guards/config/environment.ts";
import { readTextFile } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { within } from "#guards/paths.ts";
import type { ExtensionPlace } from "../place.ts";

export interface SavedFile {
  /** What follows the slash, in lower case. A subfolder gives `folder:name`. */
  name: string;
  origin: "user" | "project" | "shipped";
  /** Absent for one that ships with the product. */
  file?: string;
  text: string;
}

interface SavedKind {
  /** The folder's name, in the config folder and in `.agent`. */
  folder: string;
  /** Other agents' folders, in a project and in the home folder. */
  others: readonly string[];
  /** Whether the file at this path is one. */
  matches(path: string): boolean;
}

const SAVED_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]*$/u;
const FOLDER_DEPTH = 4;
const MOST_KB = 256;

/** Of two with one name the earlier stays: the user's, the project's from near to far, then the user's for other agents. */
export function findSaved<Saved>(place: ExtensionPlace, kind: SavedKind, read: (file: SavedFile) => Saved): Saved[] {
  const { config, workspace, home } = place.folders;
  const holders = place.workspaceConfig ? projectFolders(workspace) : [];
  const shared = kind.others.map((name) => join(home, name));
  const projects = holders
    .flatMap((holder) => [join(".agent", kind.folder), ...kind.others].map((name) => join(holder, name)))
    .filter((folder) => !shared.includes(folder));
  const found = new Map<string, Saved>();
  for (const folder of [join(config, kind.folder), ...projects, ...shared]) {
    const origin = projects.includes(folder) ? "project" : "user";
    for (const file of filesIn(folder, place).filter(kind.matches)) {
      const name = relative(folder, file).slice(0, -extname(file).length).replaceAll(sep, ":").toLowerCase();
      if (found.has(name) || /(^|:)(\.|readme$|node_modules:)/.test(name)) continue;
      try {
        if (!SAVED_NAME.test(name)) throw new Error("Name it with letters, digits, - and _.");
        if (origin === "project") requireOwnText(file, holders.at(-1) ?? workspace, place);
        if (statSync(file).size > MOST_KB * 1024) throw new Error(`It is over ${MOST_KB} KB. Shorten it.`);
        found.set(name, read({ name, origin, file, text: (readTextFile(file) ?? "").replace(/\r\n?/g, "\n") }));
      } catch (error) {
        place.warn(`${file} is left out of the ${kind.folder}. ${messageOf(error)}`);
      }
    }
  }
  return [...found.values()];
}

function filesIn(folder: string, { warn }: ExtensionPlace): string[] {
  try {
    return [...filesBelow(folder, FOLDER_DEPTH)].sort();
  } catch (error) {
    warn(`${folder} is left out (${messageOf(error)}). Make it a readable folder.`);
    return [];
  }
}

/** Its text reaches the model before any guard is asked, so a link may not pass another file off as one. */
function requireOwnText(file: string, repository: string, { folders, guards }: ExtensionPlace): void {
  const real = realpathSync(file);
  const inner = within(repository, real);
  if (inner === undefined || extname(real) !== extname(file))
    throw new Error("A link leads out of the repository, or to another kind of file. Copy the file in.");
  if (real === file || !guards) return;
  // The guards are loaded only once there is a link to ask them about.
  const { GuardChain }: typeof Chain = require("#guards/chain.ts");
  const { environmentOf }: typeof Environment = require("#guards/config/environment.ts");
  const chain = new GuardChain(guards.scopes, environmentOf(folders));
  if (!chain.readFilter("read_file", { mode: "auto", state: {} }, { allowOutside: true })(real))
    throw new Error("A link leads to a file that the guards do not let be read. Copy the file in.");
}

/** Words as a shell would cut them, except that a quote with no partner is an ordinary character. */
export function splitWords(text: string): string[] {
  const words = text.match(/(?:[\p{L}\p{N}_-]+=)?(?:"[^"]*"|'[^']*')(?=\s|$)|\S+/gu) ?? [];
  return words.map((word) => word.replace(/^([^\s"'=]+=)?(?:"([^"]*)"|'([^']*)')$/, "$1$2$3"));
}
