// Writes a planned reversal to the workspace, all of it or none. Whatever needs room is written under temporary names
// first. Then come only renames and changes of mode, each of which can be taken back.
import fs from "node:fs";
import { codeOf } from "#guards/errors.ts";
import { writeAtomically } from "#system/files/atomic-write.ts";
import { type Change, contentId, type Owner, type State, sameState } from "./change.ts";
import { childOf, DiskView, folderOf, onDisk, sizeAndTime, statsIfReachable, statsOf } from "./disk-state.ts";
import { blobId, type Objects } from "./objects.ts";

/** What a restore may leave behind if it is killed. */
export interface Staging {
  drafts: string[];
  /** Files that were moved out of the way, and their own names. */
  asides: [aside: string, path: string][];
  /** What is on its way to another name, of which there may be no copy, and the name that it had. */
  moving: [aside: string, path: string][];
  /** Folders that were made writable, and their own modes. */
  modes: [folder: string, mode: number][];
}

interface Step extends Change {
  draft: string;
  aside: string;
}

const OWNER_ALL = 0o700;

/**
 * Takes each path to its `after`, or throws and leaves everything as it was. `note` is told of the temporary files before
 * they are made, and again, with nothing, once they are gone. Gives the folders that stay because they are not empty.
 */
export async function restore(
  changes: readonly Change[],
  objects: Objects,
  note: (staging?: Staging) => void,
): Promise<string[]> {
  if (changes.length === 0) return [];
  const restoring = new Restoring(changes, objects);
  note(restoring.staging);
  try {
    return await restoring.run();
  } finally {
    note();
  }
}

/** Removes what a killed restore left, and puts back each file that it had moved out of the way and not replaced. */
export function clearStaging({ drafts, asides, moving, modes }: Staging): void {
  for (const [aside, path] of moving) {
    if (!statsIfReachable(aside) || statsIfReachable(path)) continue;
    attempt(() => fs.mkdirSync(onDisk(folderOf(path)), { recursive: true }));
    attempt(() => fs.renameSync(onDisk(aside), onDisk(path)));
  }
  for (const [aside, path] of asides) {
    if (!statsIfReachable(path)) attempt(() => fs.renameSync(onDisk(aside), onDisk(path)));
  }
  for (const path of [...drafts, ...asides.map(([aside]) => aside)]) attempt(() => fs.unlinkSync(onDisk(path)));
  for (const [folder, mode] of modes.toReversed()) setFolderMode(folder, mode);
}

class Restoring {
  readonly staging: Staging;
  readonly #objects: Objects;
  readonly #disk = new DiskView(blobId);
  /** Folders before their contents. */
  readonly #steps: Step[];
  readonly #movedAway: Set<string | undefined>;
  readonly #inPlace = new Set<Step>();
  /** How to take back what has been done so far. */
  readonly #inverses: (() => void)[] = [];
  readonly #stayed: string[] = [];

  constructor(changes: readonly Change[], objects: Objects) {
    this.#objects = objects;
    this.#movedAway = new Set(changes.map(({ movedTo }) => movedTo));
    const leaving = new Set(changes.filter(({ after }) => after.kind !== "folder").map(({ path }) => path));
    const token = crypto.randomUUID().slice(0, 8);
    const folders = new Set<string>();
    this.#steps = changes
      .toSorted((a, b) => a.path.length - b.path.length)
      .map((change, at) => {
        if (change.before.kind === "folder") folders.add(change.path);
        let shelter = folderOf(change.path);
        for (; !this.#disk.isFolder(shelter) || leaving.has(shelter); shelter = folderOf(shelter)) folders.add(shelter);
        folders.add(shelter);
        const name = (use: string): string => childOf(shelter, `.cst-${token}-${use}${at}.tmp`);
        return { ...change, draft: name("new"), aside: name("old") };
      });
    const modes = [...folders]
      .filter((folder) => this.#disk.isFolder(folder))
      .sort((a, b) => a.length - b.length)
      .map((folder): [string, number] => [folder, (statsOf(folder)?.mode ?? OWNER_ALL) & 0o7777]);
    this.staging = {
      drafts: this.#steps.filter(needsDraft).map(({ draft }) => draft),
      asides: this.#steps.filter((step) => this.#displaces(step)).map(({ aside, path }) => [aside, path]),
      moving: this.#steps.flatMap(({ aside, movedTo }) => (movedTo ? [[aside, movedTo]] : [])),
      modes: modes.filter(([, mode]) => (mode & OWNER_ALL) !== OWNER_ALL),
    };
  }

  async run(): Promise<string[]> {
    try {
      for (const [folder, mode] of this.staging.modes) setFolderMode(folder, mode | OWNER_ALL);
      await this.#writeDrafts();
      await this.#swap();
    } catch (error) {
      for (const inverse of this.#inverses.reverse()) attempt(inverse);
      clearStaging(this.staging);
      throw error;
    }
    for (const [aside] of this.staging.asides) attempt(() => fs.unlinkSync(onDisk(aside)));
    for (const [folder, mode] of this.staging.modes.toReversed()) setFolderMode(folder, mode);
    for (const { path, after } of this.#steps.toReversed())
      if (after.kind === "folder") setFolderMode(path, after.mode);
    return this.#stayed;
  }

  #displaces(step: Step): boolean {
    const { path, before } = step;
    return before.kind !== "absent" && before.kind !== "folder" && !this.#movedAway.has(path) && !keepsContent(step);
  }

  async #writeDrafts(): Promise<void> {
    const byContent = new Map<string, Step[]>();
    const paths = new Set(this.#steps.map(({ path }) => path));
    for (const step of this.#steps.filter(needsDraft)) {
      const { path, after, draft, twin } = step;
      const id = contentId(after);
      if (after.kind === "link") {
        fs.symlinkSync(onDisk(after.target), onDisk(draft));
        setOwner(draft, after.owner);
      } else if (mustWriteInPlace(step)) this.#inPlace.add(step);
      else if (twin && twin !== path && !paths.has(twin) && sameState(this.#disk.state(twin), after)) {
        fs.linkSync(onDisk(twin), onDisk(draft));
      } else if (id) byContent.set(id, [...(byContent.get(id) ?? []), step]);
    }
    await this.#objects.each(byContent.keys(), (id, content) => {
      const linked = new Map<number | undefined, string>();
      for (const step of byContent.get(id) ?? []) {
        const inode = step.after.kind === "file" ? step.after.inode : undefined;
        const twin = linked.get(inode);
        if (twin) fs.linkSync(onDisk(twin), onDisk(step.draft));
        else writeDraft(step, content);
        if (inode) linked.set(inode, step.draft);
      }
    });
  }

  async #swap(): Promise<void> {
    for (const [aside, path] of this.staging.moving) this.#rename(path, aside);
    for (const step of this.#steps.toReversed()) {
      if (step.before.kind === "folder" && step.after.kind !== "folder") this.#removeFolder(step, step.before);
      else if (this.#displaces(step) && !needsDraft(step)) this.#rename(step.path, step.aside);
    }
    for (const step of this.#steps) {
      const { path, before, after } = step;
      if (after.kind === "folder") {
        this.#makeFolder(path);
        this.#setAttributes(path, after.mode | OWNER_ALL, after.owner);
      } else if (step.movedTo) this.#rename(step.aside, path);
      else if (keepsContent(step) && after.kind === "file") this.#setAttributes(path, after.mode, after.owner);
      else if (this.#inPlace.has(step)) await this.#overwrite(path, before, after);
      else if (needsDraft(step)) {
        if (this.#displaces(step)) this.#rename(path, step.aside);
        this.#rename(step.draft, path);
      }
    }
  }

  #rename(from: string, to: string): void {
    fs.renameSync(onDisk(from), onDisk(to));
    this.#inverses.push(() => fs.renameSync(onDisk(to), onDisk(from)));
  }

  #makeFolder(path: string): void {
    if (statsOf(path)?.isDirectory()) return;
    fs.mkdirSync(onDisk(path));
    this.#inverses.push(() => fs.rmdirSync(onDisk(path)));
  }

  #removeFolder({ path, after }: Step, { mode, owner }: State & { kind: "folder" }): void {
    try {
      fs.rmdirSync(onDisk(path));
    } catch (error) {
      if (after.kind !== "absent" || !["ENOTEMPTY", "EEXIST"].includes(codeOf(error))) throw error;
      this.#stayed.push(path);
      return;
    }
    this.#inverses.push(() => {
      fs.mkdirSync(onDisk(path));
      setAttributes(path, mode | OWNER_ALL, owner);
    });
  }

  #setAttributes(path: string, mode: number, owner: Owner | undefined): void {
    const old = fs.lstatSync(onDisk(path));
    this.#inverses.push(() => setAttributes(path, old.mode & 0o7777, [old.uid, old.gid]));
    setAttributes(path, mode, owner);
  }

  async #overwrite(path: string, before: State, after: State): Promise<void> {
    if (before.kind !== "file" || after.kind !== "file") return;
    const bytes = (await this.#objects.read([after.id])).get(after.id);
    if (!bytes) throw new Error(`The saved copy of ${path} is missing.`);
    this.#setAttributes(path, before.mode | 0o600, after.owner);
    const old = fs.readFileSync(path);
    writeAtomically(path, bytes);
    this.#inverses.push(() => writeAtomically(path, old));
    this.#setAttributes(path, after.mode, undefined);
  }
}

function keepsContent({ before, after }: Change): boolean {
  return before.kind === "file" && after.kind === "file" && before.id === after.id;
}

function needsDraft(step: Change): boolean {
  return step.after.kind !== "absent" && step.after.kind !== "folder" && !step.movedTo && !keepsContent(step);
}

/** So that its other names follow, or because its folder takes no new file. */
function mustWriteInPlace({ path, before, after }: Change): boolean {
  if (before.kind !== "file" || after.kind !== "file" || !path.isWellFormed()) return false;
  if (before.inode !== undefined && before.inode === after.inode) return true;
  try {
    fs.accessSync(folderOf(path), fs.constants.W_OK);
    return false;
  } catch {
    return true;
  }
}

function writeDraft({ path, after, draft }: Step, content: Buffer | string): void {
  if (after.kind !== "file" && after.kind !== "unkept") return;
  const target = onDisk(draft);
  if (typeof content === "string")
    fs.copyFileSync(content, target, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
  else fs.writeFileSync(target, content, { flag: "wx", mode: 0o600 });
  // A file that was not read is recognised by its size and time.
  if (after.kind === "unkept") fs.utimesSync(target, Date.now() / 1000, sizeAndTime(after).modified / 1000);
  // A turn that root did not record has no owners, and root must not take over another user's files.
  const nearby = statsIfReachable(path) ?? statsOf(folderOf(draft));
  setAttributes(draft, after.mode ?? 0o600, after.owner ?? (nearby && [nearby.uid, nearby.gid]));
}

function setAttributes(path: string, mode: number, owner: Owner | undefined): void {
  // The owner comes first, since changing it clears the set-user-id bit.
  setOwner(path, owner);
  if ((fs.lstatSync(onDisk(path)).mode & 0o7777) !== mode) fs.chmodSync(onDisk(path), mode);
}

function setOwner(path: string, owner: Owner | undefined): void {
  if (!owner || process.getuid?.() !== 0) return;
  const { uid, gid } = fs.lstatSync(onDisk(path));
  if (uid !== owner[0] || gid !== owner[1]) fs.lchownSync(onDisk(path), ...owner);
}

/** A folder of another user keeps its mode. If that matters, the step that needs it fails. */
function setFolderMode(path: string, mode: number): void {
  if (statsIfReachable(path)?.isDirectory()) attempt(() => setAttributes(path, mode, undefined));
}

/** For tidying up, where one failure must not stop the rest. */
function attempt(work: () => void): void {
  try {
    work();
  } catch {
    // Usually there was nothing to tidy.
  }
}
