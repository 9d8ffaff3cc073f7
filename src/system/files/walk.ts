import { child } from "#guards/links.ts";
import { isDraft } from "./drafts.ts";
import { byPath, type EntryKind, explained } from "./file-system.ts";
import { IgnoreFiles } from "./ignore-files.ts";
import { SKIPPED_NAMES } from "./searcher.ts";
import type { Workspace } from "./workspace.ts";

export interface WalkContext {
  workspace: Workspace;
  signal: AbortSignal;
  /** Takes an absolute path. */
  mayRead(path: string, folder?: boolean): boolean;
  /** Whether a rule could depend on this name. If not, an entry with it is readable whenever its folder is. */
  isSignificant?(name: string): boolean;
  /** Whether a folder that may not be read could hold something that may. */
  hasExceptionIn?(folder: string): boolean;
  notice(text: string): void;
}

export interface Found {
  path: string;
  type: Exclude<EntryKind, "special">;
}

/** Both take a path relative to the start of the walk, with forward slashes. */
export interface Selection {
  wants(path: string, type: Found["type"]): boolean;
  enters(folder: string): boolean;
}

/** Where a walk begins: as the tools spell it, with every link followed, and with the ignore rules from above. */
export interface Start {
  path: string;
  real: string;
  inherited: IgnoreFiles;
}

/** A file, folder or link that a walk has reached. */
interface WalkEntry {
  name: string;
  /** Relative to the start, with forward slashes. */
  inside: string;
  /** Absolute, by way of the start's `path`. */
  path: string;
  type: Found["type"];
}

/** Returns the visitor for the contents of a folder that is to be entered. `ignored` is slow, so it is asked last. */
type Visitor = (entry: WalkEntry, ignored: (entry: WalkEntry) => boolean) => Visitor | undefined;

/** What is under a folder, sorted, without what is ignored or may not be read. Links are listed, never followed. */
export async function walk(path: string, selection: Selection, context: WalkContext): Promise<Found[]> {
  const { workspace } = context;
  const { real, entry } = await workspace.follow(path);
  if (!entry) throw workspace.missing(path);
  if (entry.kind !== "dir") throw new Error(`${workspace.name(path)} is not a folder. Use read_file for a file.`);
  const start = { path: workspace.absolute(path), real, inherited: await IgnoreFiles.above(real, workspace) };
  const found: Found[] = [];
  let withheld = 0;
  const visitor: Visitor = (entry, ignored) => {
    const { inside, type } = entry;
    const wanted = selection.wants(inside, type);
    const entered = type === "dir" && selection.enters(inside);
    if (!(wanted || entered) || ignored(entry)) return undefined;
    if (!context.mayRead(entry.path, type === "dir")) {
      if (entered && context.hasExceptionIn?.(entry.path)) return visitor;
      withheld++;
      return undefined;
    }
    if (wanted) found.push({ path: workspace.name(entry.path), type });
    return entered ? visitor : undefined;
  };
  await traverse(start, visitor, context, (error, { inside, path }) => {
    const failure = explained(error, `list ${workspace.name(path)}`);
    if (!inside) throw failure;
    context.notice(failure.message);
  });
  noticeWithheld(withheld, context);
  return found.sort(byPath);
}

/** How many of the files that `fits` selects may not be read, or lie in a folder that may not. No file is opened. */
export async function countWithheld(
  start: Start,
  fits: (inside: string, path: string) => boolean,
  context: WalkContext,
): Promise<number> {
  let count = 0;
  const closed: Visitor = (entry, ignored) => {
    if (entry.type === "dir") return ignored(entry) ? undefined : closed;
    if (entry.type === "file" && fits(entry.inside, entry.path) && !ignored(entry)) count++;
    return undefined;
  };
  const mixed: Visitor = (entry, ignored) => {
    if (context.mayRead(entry.path, entry.type === "dir"))
      return entry.type === "dir" && !ignored(entry) ? open : undefined;
    if (entry.type === "dir" && context.hasExceptionIn?.(entry.path)) return ignored(entry) ? undefined : mixed;
    return closed(entry, ignored);
  };
  const open: Visitor = (entry, ignored) => {
    // The user may have approved the start folder alone, so its direct children are always checked.
    const doubtful = entry.name.length === entry.inside.length || (context.isSignificant?.(entry.name) ?? true);
    if (doubtful && !context.mayRead(entry.path, entry.type === "dir")) return mixed(entry, ignored);
    return entry.type === "dir" && !ignored(entry) ? open : undefined;
  };
  // The search itself tells of folders that cannot be listed.
  await traverse(start, open, context, () => {});
  return count;
}

async function traverse(
  start: Start,
  first: Visitor,
  { workspace, signal }: WalkContext,
  unlisted: (error: unknown, folder: WalkEntry) => void,
): Promise<void> {
  async function visit(folder: WalkEntry, real: string, inherited: IgnoreFiles, visitor: Visitor): Promise<void> {
    signal.throwIfAborted();
    const entries = await workspace.files.list(real).catch((error) => unlisted(error, folder));
    if (!entries) return;
    const names = entries.map(({ name }) => name);
    const rules = await inherited.enter(real, names);
    const [above, prefix] = [folder.inside && `${folder.inside}/`, child(folder.path, "")];
    const ignored = ({ name, type }: WalkEntry) => rules.ignores(child(real, name), type === "dir");
    const subfolders: Parameters<typeof visit>[] = [];
    for (const { name, kind } of entries) {
      if (kind === "special" || SKIPPED_NAMES.includes(name) || isDraft(name)) continue;
      const entry = { name, inside: above + name, path: prefix + name, type: kind };
      const next = visitor(entry, ignored);
      if (next) subfolders.push([entry, child(real, name), rules, next]);
    }
    if (subfolders.length > 0) await Promise.all(subfolders.map((subfolder) => visit(...subfolder)));
  }
  await visit({ name: "", inside: "", path: start.path, type: "dir" }, start.real, start.inherited, first);
}

export function noticeWithheld(count: number, context: WalkContext): void {
  if (count === 0) return;
  context.notice(`${count} ${count === 1 ? "path was" : "paths were"} left out: the policy restricts reading there.`);
}
