import { within } from "#guards/paths.ts";
import { REBUILDABLE_FOLDERS } from "#guards/rebuildable.ts";
import { realPath } from "#system/files/atomic-write.ts";
import { childOf, folderOf } from "./disk-state.ts";
import { looksRebuildable, WorkspaceExclusions } from "./exclusions.ts";
import { gitFolderAround } from "./git/state.ts";
import { isGitPath } from "./git/watch.ts";
import type { Objects } from "./objects.ts";
import type { HistoryPlace } from "./store.ts";

/** How undo treats a write at a path. */
export type Zone = { kind: "covered" | "outside" | "unrecorded" } | { kind: "rebuildable"; folder: string };

const COVERED: Zone = { kind: "covered" };
const OUTSIDE: Zone = { kind: "outside" };
const UNRECORDED: Zone = { kind: "unrecorded" };

/** Sorts the paths that commands write. It reads only the folders on the way to each, and those once. */
export class Zones {
  readonly #place: HistoryPlace;
  readonly #objects: Objects;
  readonly #ownFolders: string[];
  readonly #home: string;
  /** The zone of each folder's contents. */
  readonly #inside = new Map<string, Zone>();
  #exclusions: WorkspaceExclusions;

  constructor(place: HistoryPlace, objects: Objects) {
    this.#place = place;
    this.#objects = objects;
    this.#ownFolders = [childOf(place.workspace, ".agent"), realOrGiven(place.data)];
    // Git's state has a record of its own, and a folder named .git is known by its name.
    const git = gitFolderAround(place.workspace);
    if (!isGitPath(git)) this.#ownFolders.push(git);
    this.#home = realPath(place.env.HOME || "/");
    this.#exclusions = new WorkspaceExclusions(place.workspace, objects);
  }

  of(path: string): Zone {
    return this.#ownFolders.includes(path) ? UNRECORDED : this.inside(folderOf(path));
  }

  inside(folder: string): Zone {
    let zone = this.#inside.get(folder);
    if (!zone) {
      zone = this.#find(folder);
      this.#inside.set(folder, zone);
    }
    return zone;
  }

  /** Whether git ignores the path, or it is outside the workspace. */
  isIgnored(path: string, isFolder: boolean): boolean {
    return !within(this.#place.workspace, path) || this.#exclusions.around(path).excludes(path, isFolder);
  }

  /** Looks at ordinary folders and ignore files anew. A rebuildable folder stays so while it is being emptied. */
  refresh(): void {
    for (const [folder, zone] of this.#inside) if (zone === COVERED) this.#inside.delete(folder);
    this.#exclusions = new WorkspaceExclusions(this.#place.workspace, this.#objects);
  }

  forget(): void {
    this.#inside.clear();
    this.refresh();
  }

  #find(folder: string): Zone {
    const { workspace } = this.#place;
    if (folder === workspace) return COVERED;
    if (within(workspace, folder) === undefined) return this.#holdsCaches(folder) ? UNRECORDED : OUTSIDE;
    const above = this.of(folder);
    if (above !== COVERED) return above;
    const rebuildable = looksRebuildable(folder) && this.#exclusions.around(folder).isRebuildable(folder);
    return rebuildable ? { kind: "rebuildable", folder } : COVERED;
  }

  /** Tools keep their caches in the home folder's hidden folders. */
  #holdsCaches(folder: string): boolean {
    if (within(this.#home, folder)?.startsWith(".")) return true;
    if (this.#ownFolders.some((own) => within(own, folder) !== undefined)) return true;
    return folder.split("/").some((name) => REBUILDABLE_FOLDERS.includes(name));
  }
}

/** A data folder that cannot exist, such as one below a file, is reported when something is to be stored in it. */
function realOrGiven(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}
