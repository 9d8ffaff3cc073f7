// Turns what the write monitor reports into changes. A path is noted, with a copy of what is there, before a command
// first writes it, and settled, by reading it again, once the command is done with it.
import type { Stats } from "node:fs";
import { REBUILDABLE_MARKERS } from "#guards/rebuildable.ts";
import type { CommandStart, Write } from "#system/process/writes.ts";
import { ABSENT, type Change, isWhole, type State, sameState, type Unkept } from "./change.ts";
import {
  childOf,
  DiskView,
  folderOf,
  identityStamp,
  MAX_FILE_BYTES,
  nameOf,
  namesIn,
  statsIfReachable,
  unread,
} from "./disk-state.ts";
import { isGitPath } from "./git/watch.ts";
import type { Objects } from "./objects.ts";
import type { HistoryPlace } from "./store.ts";
import type { NotedWrite } from "./turn-file.ts";
import { type Zone, Zones } from "./zones.ts";

/** A path is left alone for this long after a write, since more usually follow. */
const QUIET_MS = 100;
/** A call that was let through and shows no effect after this long has failed, or changed nothing. */
const IN_FLIGHT_MS = 10_000;

interface Pending {
  before: State;
  /** When the monitor last reported it. */
  at: number;
  /** Its `versionOf` then. While that is still so, the call may not have run yet. */
  notedAs: string;
  /** For a file that stays open: its `versionOf` when it was last read. */
  readAs?: string;
  /** Another name of the same file, by which a command writes it. */
  writtenAs?: string;
}

export interface Settled {
  changes: Change[];
  settled: string[];
  rebuilt: string[];
}

export class WatchedWrites {
  /** The watched commands that still have a process. */
  readonly commands = new Set<CommandStart>();
  readonly #objects: Objects;
  readonly #zones: Zones;
  readonly #pending = new Map<string, Pending>();
  readonly #rebuilt = new Set<string>();
  /** By stamp. Such a folder stays one thing under any new name. */
  readonly #wholeFolders = new Map<string, Unkept>();
  /** The stamps of large files that were moved, and so not copied. */
  readonly #movedLarge = new Set<string>();
  /** The stamps of files of which no copy could be made. */
  readonly #uncopied = new Set<string>();
  /** What commands made outside the workspace. Nobody misses it when they remove it. */
  readonly #madeOutside = new Set<string>();
  /** By inode, the files to which a command gave a second name. A write by that name changes them too. */
  readonly #linked = new Map<number, string>();
  #fresh: NotedWrite[] = [];

  constructor(place: HistoryPlace, objects: Objects) {
    this.#objects = objects;
    this.#zones = new Zones(place, objects);
  }

  get isIdle(): boolean {
    return this.#pending.size === 0 && this.#rebuilt.size === 0;
  }

  /** False for a git folder in a cache, in a rebuildable folder, or among a command's own temporary files. */
  belongsToUser(gitPath: string): boolean {
    const top = gitPath.slice(0, gitPath.search(/\/\.git(\/|$)/)) || "/";
    const { kind } = this.#zones.inside(top);
    return kind === "covered" || (kind === "outside" && !this.#wasMade(top));
  }

  /** Keeps what the write is about to displace. Gives what must be on record before it goes ahead. */
  before(write: Write): NotedWrite[] {
    this.#fresh = [];
    if (write.kind === "rename" || write.kind === "exchange") {
      this.#moving(write.from, write.path);
      if (write.kind === "exchange") this.#moving(write.path, write.from);
    } else this.#writing(write);
    if (write.kind === "link") this.#linking(write.from);
    else if (write.kind === "overwrite" || write.kind === "attributes") this.#noteFirstName(write.path);
    return this.#fresh;
  }

  /** After `before`: whether the write would take the contents of a file in the workspace, of which there is no copy. */
  wouldLose({ kind, path }: Write): boolean {
    if (this.#uncopied.size === 0 || !(kind === "delete" || kind === "overwrite" || kind === "rename")) return false;
    const stats = statsIfReachable(path);
    return stats !== undefined && this.#uncopied.has(identityStamp(stats)) && this.#zoneOf(path).kind === "covered";
  }

  /**
   * Reads the noted paths again. `quietOnly` passes over those that a command may still be writing. Otherwise they are
   * read too, and stay noted.
   */
  settle(quietOnly: boolean): Settled {
    const done: Settled = { changes: [], settled: [], rebuilt: [...this.#rebuilt] };
    this.#rebuilt.clear();
    const open = new Set(this.#pending.size > 0 ? [...this.commands].flatMap((command) => command.openFiles()) : []);
    const disk = new DiskView(this.#objects.keep);
    this.#zones.refresh();
    for (const [path, pending] of this.#pending) {
      const busy = open.has(path) || open.has(pending.writtenAs ?? path) || this.#isInFlight(path, pending);
      if (busy && quietOnly) continue;
      const change = this.#changeAt(path, pending, disk);
      if (change) done.changes.push(change);
      if (busy) continue;
      this.#pending.delete(path);
      done.settled.push(path);
    }
    if (!quietOnly) this.#zones.forget();
    return done;
  }

  /** Others of the session's own changes, which are recorded already. */
  passOver(changes: readonly Change[]): void {
    for (const { path, after } of changes) {
      const pending = this.#pending.get(path);
      if (pending) pending.before = after;
    }
  }

  #isInFlight(path: string, { at, notedAs }: Pending): boolean {
    const age = performance.now() - at;
    return (
      this.commands.size > 0 &&
      (age < QUIET_MS || (age < IN_FLIGHT_MS && versionOf(statsIfReachable(path)) === notedAs))
    );
  }

  #changeAt(path: string, pending: Pending, disk: DiskView): Change | undefined {
    const stats = statsIfReachable(path);
    const readAs = versionOf(stats);
    if (readAs === pending.readAs) return undefined;
    const { before } = pending;
    // A folder is known as rebuildable only once its marker is there.
    const zone = this.#zones.of(path);
    if (before.kind === "absent" && zone.kind === "rebuildable" && this.#pending.has(zone.folder)) return undefined;
    const after = this.#stateOf(path, disk, before.kind !== "folder");
    pending.before = after;
    pending.readAs = stats && Date.now() - stats.ctimeMs > QUIET_MS ? readAs : undefined;
    if (sameState(before, after)) return undefined;
    const isFolder = [before, after].some((state) => state.kind === "folder" || isWhole(state));
    return {
      path,
      before,
      after,
      ignored: zone.kind !== "covered" || this.#zones.isIgnored(path, isFolder) || undefined,
    };
  }

  #stateOf(path: string, disk: DiskView, mayBeWhole = true): State {
    const state = disk.stateOrStamp(path);
    const stats = state.kind === "folder" && mayBeWhole ? statsIfReachable(path) : undefined;
    if (!stats) return state;
    const stamp = identityStamp(stats);
    const zone = this.#zones.inside(path);
    if (nameOf(path) === ".git") this.#wholeFolders.set(stamp, { kind: "unkept", stamp, whole: "repository" });
    else if (zone.kind === "rebuildable" && zone.folder === path) {
      this.#wholeFolders.set(stamp, { kind: "unkept", stamp, whole: "rebuildable" });
    }
    return this.#wholeFolders.get(stamp) ?? state;
  }

  #writing({ kind, path }: Write): void {
    const zone = this.#zoneOf(path);
    const action = kind === "delete" ? "delete" : "write";
    if (zone.kind === "rebuildable") this.#rebuilt.add(zone.folder);
    if (zone.kind === "covered" || this.#pending.has(path)) this.#note(path, action);
    else if (zone.kind === "outside" && !this.#wasMade(path)) {
      // A move from another file system is a copy and then a deletion.
      if (kind === "delete" || (kind === "overwrite" && this.#isUsersOutside(path))) this.#note(path, action);
      else if (kind !== "overwrite" && kind !== "attributes") this.#madeOutside.add(path);
    } else if (kind === "delete") this.#madeOutside.delete(path);
    if (zone.kind === "covered" && REBUILDABLE_MARKERS.includes(nameOf(path))) this.#zones.refresh();
  }

  #linking(from: string): void {
    const inode = this.#zoneOf(from).kind === "covered" ? statsIfReachable(from)?.ino : undefined;
    if (inode !== undefined && !this.#firstName(inode)) this.#linked.set(inode, from);
  }

  #firstName(inode: number): string | undefined {
    const name = this.#linked.get(inode);
    return name && statsIfReachable(name)?.ino === inode ? name : undefined;
  }

  #noteFirstName(path: string): void {
    const stats = this.#linked.size > 0 ? statsIfReachable(path) : undefined;
    const first = stats && this.#firstName(stats.ino);
    if (!first || first === path) return;
    this.#note(first, "write");
    const pending = this.#pending.get(first);
    if (pending) pending.writtenAs = path;
  }

  #moving(from: string, to: string): void {
    const [source, target] = [this.#zoneOf(from), this.#zoneOf(to)];
    for (const zone of [source, target]) if (zone.kind === "rebuildable") this.#rebuilt.add(zone.folder);
    const isTemporary =
      (source.kind === "outside" && this.#wasMade(from) && !this.#pending.has(from)) || isGitPath(folderOf(from));
    if (source.kind === "covered" || target.kind === "covered" || (source.kind === "outside" && !isTemporary)) {
      this.#noteMove(from, to, !isTemporary, !isGitPath(folderOf(to)));
      if (statsIfReachable(from)?.isDirectory()) this.#zones.refresh();
    } else if (target.kind === "outside" && this.#isUsersOutside(to)) this.#note(to, "write");
    else if (target.kind === "outside") this.#madeOutside.add(to);
  }

  /** Whether a file outside the workspace, as in the temp folder, was there before any command made it. */
  #isUsersOutside(path: string): boolean {
    return !this.#wasMade(path) && statsIfReachable(path)?.isFile() === true;
  }

  /** What is in a git folder has a record of its own. */
  #zoneOf(path: string): Zone {
    return isGitPath(folderOf(path)) ? { kind: "unrecorded" } : this.#zones.of(path);
  }

  /** Notes both names of what is moved, and of all that is in it. */
  #noteMove(from: string, to: string, noteSource: boolean, noteTarget: boolean): void {
    if (noteSource) this.#note(from, "move");
    if (noteTarget) this.#note(to, "write");
    const stats = statsIfReachable(from);
    if (stats?.isFile() && stats.size > MAX_FILE_BYTES) this.#movedLarge.add(identityStamp(stats));
    if (!stats?.isDirectory() || this.#stateOf(from, new DiskView(this.#objects.keep)).kind !== "folder") return;
    for (const name of namesIfReadable(from))
      this.#noteMove(childOf(from, name), childOf(to, name), noteSource, noteTarget);
  }

  #note(path: string, action: "write" | "delete" | "move"): void {
    const pending = this.#pending.get(path);
    const stats = statsIfReachable(path);
    const noted = { at: performance.now(), notedAs: versionOf(stats) };
    const removing = action !== "write" || undefined;
    if (pending) {
      Object.assign(pending, noted);
      if (removing) this.#fresh.push({ path, before: pending.before, removing });
      if (action !== "move") this.#copyIfMoved(path);
      return;
    }
    const before = stats ? this.#stateOf(path, new DiskView(this.#objects.keep)) : ABSENT;
    if (action !== "move") this.#copy(path, before);
    this.#pending.set(path, { before, ...noted });
    this.#fresh.push({ path, before, removing });
  }

  #copyIfMoved(path: string): void {
    const stats = this.#movedLarge.size > 0 ? statsIfReachable(path) : undefined;
    if (stats && this.#movedLarge.delete(identityStamp(stats))) this.#copy(path, unread(stats));
  }

  #copy(path: string, state: State): void {
    if (state.kind !== "unkept" || !state.copy) return;
    if (this.#objects.keepUnread(path, state)) this.#uncopied.delete(state.stamp);
    else this.#uncopied.add(state.stamp);
  }

  #wasMade(path: string): boolean {
    return this.#madeOutside.has(path) || (folderOf(path) !== path && this.#wasMade(folderOf(path)));
  }
}

/** Any change to a file or to its name gives another. */
function versionOf(stats: Stats | undefined): string {
  return stats ? `${identityStamp(stats)} ${stats.ctimeMs}` : "absent";
}

function namesIfReadable(folder: string): string[] {
  try {
    return namesIn(folder);
  } catch {
    return [];
  }
}
