import { dirname } from "node:path";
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

/** `wants` and `enters` take a path relative to the start of the walk, with forward slashes. */
export interface Selection {
  wants(path: string, type: Found["type"]): boolean;
  enters(folder: string): boolean;
  /** The folder that all of it is in, with a slash after it. It is searched even if it is ignored. */
  named?: string;
  /** Nothing was found, and these are some of the ignored paths that were passed over. */
  onlyIgnored?(names: string[]): void;
}

/** Where a walk begins: as the tools spell it, with every link followed, and with the ignore rules from above. */
export interface Start {
  path: string;
  real: string;
  inherited: IgnoreFiles;
  /** As in `Selection`. */
  named?: string;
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

const MOST_NAMED = 5;

/** What is under a folder, sorted, without what is ignored or may not be read. Links are listed, never followed. */
export async function walk(path: string, selection: Selection, context: WalkContext): Promise<Found[]> {
  const { workspace } = context;
  const { real, entry } = await workspace.follow(path);
  if (!entry) throw workspace.missing(path);
  if (entry.kind !== "dir") throw new Error(`${workspace.name(path)} is not a folder. Use read_file for a file.`);
  const start = {
    path: workspace.absolute(path),
    real,
    inherited: await IgnoreFiles.toward(real, selection.named ?? "", workspace),
    named: selection.named,
  };
  const found: Found[] = [];
  const passedOver: string[] = [];
  let withheld = 0;
  const visitor: Visitor = (entry, ignored) => {
    const { inside, type } = entry;
    const wanted = selection.wants(inside, type);
    const entered = type === "dir" && selection.enters(inside);
    if (!(wanted || entered)) return undefined;
    if (ignored(entry)) {
      const worthNaming = found.length === 0 && passedOver.length < MOST_NAMED;
      if (worthNaming && context.mayRead(entry.path, type === "dir"))
        passedOver.push(workspace.name(entry.path) + (type === "dir" ? "/" : ""));
      return undefined;
    }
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
  if (found.length === 0 && passedOver.length > 0) selection.onlyIgnored?.(passedOver.sort());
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
  const named = (start.inherited.isOff && start.named) || "";
  // The files that git tracks although they are ignored, and the folders on the way to them.
  let tracked: Set<string> | undefined;
  let loading: Promise<void> | undefined;
  async function loadTracked(): Promise<void> {
    const paths = new Set<string>();
    for (const file of (await workspace.searcher.trackedIgnored?.(start.real)) ?? []) {
      for (let path = file; !paths.has(path); path = dirname(path)) paths.add(path);
    }
    tracked = paths;
  }
  async function visit(folder: WalkEntry, real: string, inherited: IgnoreFiles, visitor: Visitor): Promise<void> {
    signal.throwIfAborted();
    const entries = await workspace.files.list(real).catch((error) => unlisted(error, folder));
    if (!entries) return;
    const names = entries.map(({ name }) => name);
    const rules = await inherited.enter(real, names);
    const [above, prefix] = [folder.inside && `${folder.inside}/`, child(folder.path, "")];
    if (!tracked && !rules.isEmpty) {
      loading ??= loadTracked();
      await loading;
    }
    const ignored = ({ name, type }: WalkEntry): boolean =>
      rules.ignores(child(real, name), type === "dir") && !tracked?.has(child(real, name));
    const subfolders: Parameters<typeof visit>[] = [];
    for (const { name, kind } of entries) {
      // With no ignore rules, only the way to the named folder is walked, even through node_modules.
      const onTheWay = named.length > above.length;
      if (onTheWay ? !named.startsWith(`${above}${name}/`) : SKIPPED_NAMES.includes(name)) continue;
      if (kind === "special" || isDraft(name)) continue;
      const entry = { name, inside: above + name, path: prefix + name, type: kind };
      const next = visitor(entry, ignored);
      if (next) subfolders.push([entry, child(real, name), rules, next]);
    }
    if (subfolders.length > 0) await Promise.all(subfolders.map((subfolder) => visit(...subfolder)));
  }
  await visit({ name: "", inside: "", path: start.path, type: "dir" }, start.real, start.inherited, first);
}

export function noticeIgnored(names: readonly string[], context: WalkContext): void {
  context.notice(
    `Nothing was found, but ignored paths were passed over, such as ${names.join(", ")}. Give one as path to look there.`,
  );
}

export function noticeWithheld(count: number, context: WalkContext): void {
  if (count === 0) return;
  context.notice(`${count} ${count === 1 ? "path was" : "paths were"} left out: the policy restricts reading there.`);
}
