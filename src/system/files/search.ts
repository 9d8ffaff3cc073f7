import { dirname, join, posix } from "node:path";
import { within } from "#guards/paths.ts";
import { byPath } from "./file-system.ts";
import { globMatcher, mayHoldMatch, namedFolder } from "./glob-pattern.ts";
import { IgnoreFiles } from "./ignore-files.ts";
import { MAX_BYTES } from "./limits.ts";
import { type FileMatches, type Search, SKIPPED_NAMES } from "./searcher.ts";
import { countWithheld, noticeIgnored, noticeWithheld, type WalkContext, walk } from "./walk.ts";

export interface Query {
  pattern: string;
  path: string;
  glob?: string;
  ignoreCase?: boolean;
  literal?: boolean;
  context?: number;
  limit?: number;
  /** A hint: no more matches than this are wanted from one file. */
  perFile?: number;
}

export interface Match {
  path: string;
  line: number;
  text: string;
  before?: string[];
  after?: string[];
}

const MOST_LONG_LINES = 200;

/** Matching lines by path and line, without files that are ignored or may not be read. */
export async function search(query: Query, context: WalkContext & { didRead(path: string): void }): Promise<Match[]> {
  if (spansLines(query)) throw new Error("grep matches line by line: take the line break out of the pattern.");
  const { workspace, signal } = context;
  const { real, entry } = await workspace.follow(query.path);
  if (!entry) throw workspace.missing(query.path);
  if (entry.kind === "special") throw new Error(`${workspace.name(query.path)} is not a regular file or a folder.`);
  const start = workspace.absolute(query.path);
  const isFolder = entry.kind === "dir";
  const named = isFolder ? namedFolder(query.glob ?? "") : "";
  const inherited = await IgnoreFiles.toward(isFolder ? real : dirname(real), named, workspace);
  const isIgnored = ignoreTest(real, inherited);
  const isReadable = readTest(start, context);
  const fitsGlob = globTest(query.glob, workspace.searcher.globMatcher);
  const fits = (inside: string, path: string): boolean => !query.glob || fitsGlob(inside, workspace.name(path));
  const matches = new FirstMatches(query.limit);

  const wanted: Search = {
    pattern: query.pattern,
    start: real,
    ignoreCase: query.ignoreCase,
    literal: query.literal,
    context: query.context,
    // One more, to learn whether the limit cut anything.
    perFile: query.perFile ?? (query.limit && query.limit + 1),
    names: query.glob?.match(/^(?:[\w.*/-]*\/)?(\*\.(?:[\w.]+|\{\w+(?:,\w+)+\}))$/)?.[1],
    ignoreFile: inherited.nearestGitignore,
    unignored: inherited.isOff,
    signal,
    notice: (text) => context.notice(text),
  };
  /** The path by which the tools know a file, if the query is about it. */
  async function selected(file: string, tracked: boolean): Promise<string | undefined> {
    const inside = within(real, file);
    if (inside === undefined) return undefined;
    const path = join(start, inside);
    return inside && (!fits(inside, path) || (!tracked && (await isIgnored(file)))) ? undefined : path;
  }
  const collected = new Set<string>();
  async function collect(only: readonly string[] | undefined, tracked: boolean): Promise<void> {
    if (only?.length === 0) return;
    for await (const file of workspace.searcher.matches({ ...wanted, only })) {
      const path = await selected(file.path, tracked);
      if (!path || !isReadable(path) || collected.has(path)) continue;
      collected.add(path);
      context.didRead(path);
      const room = Math.max(MOST_LONG_LINES - workspace.longLineMatches.length, 0);
      workspace.longLineMatches.push(...(file.longLineMatches?.slice(0, room) ?? []));
      matches.add(matchesIn(file, workspace.name(path), query.context));
    }
  }
  // Counted whether they match or not: a count of matches would let a secret be guessed letter by letter.
  const [withheld] = await Promise.all([
    isFolder ? countWithheld({ path: start, real, inherited, named }, fits, context) : 0,
    collect(inherited.isOff && named ? [join(real, named)] : undefined, false),
    isFolder && !inherited.isOff && trackedIgnored(real, workspace).then((files) => collect(files, true)),
  ]);
  noticeWithheld(withheld, context);
  const result = matches.sorted();
  if (result.length < matches.seen) context.notice(`grep stopped at its limit of ${query.limit}; there are more.`);
  if (result.length === 0 && isFolder)
    await (query.glob ? noticeOnlyIgnored(query, fits, context) : noticeIgnoredFolders(query.path, context));
  return result;
}

/** The regular files under `folder` that git tracks although they are ignored. A link is never followed. */
async function trackedIgnored(folder: string, { searcher, files }: WalkContext["workspace"]): Promise<string[]> {
  const found: string[] = [];
  for (const path of (await searcher.trackedIgnored?.(folder)) ?? []) {
    const inside = within(folder, path);
    if (!inside || inside.split("/").some((name) => SKIPPED_NAMES.includes(name))) continue;
    const entry = await files.entry(path).catch(() => undefined);
    if (entry?.kind === "file" && (await files.realPath(path)) === path) found.push(path);
  }
  return found;
}

/** Says so when the query's glob fits no file that is searched. */
async function noticeOnlyIgnored(
  { path, glob = "" }: Query,
  fits: (inside: string, path: string) => boolean,
  context: WalkContext,
): Promise<void> {
  await walk(
    path,
    {
      wants: (inside, type) => type === "file" && fits(inside, join(path, inside)),
      enters: (folder) => !glob.includes("/") || path !== "." || mayHoldMatch(glob, folder),
      named: namedFolder(glob),
      onlyIgnored: (names) => noticeIgnored(names, context),
    },
    { ...context, notice() {} },
  );
}

/** Names the ignored folders right under `path`. Deeper ones would cost a second walk of the whole tree. */
async function noticeIgnoredFolders(path: string, context: WalkContext): Promise<void> {
  const onlyIgnored = (names: string[]): void => noticeIgnored(names, context);
  await walk(
    path,
    { wants: () => false, enters: (folder) => !folder.includes("/"), onlyIgnored },
    { ...context, notice() {} },
  );
}

/** Such a pattern would silently match nothing. A line break in a class, as in [^\n], is harmless. */
function spansLines({ pattern, literal }: Query): boolean {
  if (pattern.includes("\n") && literal) return true;
  const tokens = literal ? [] : Array.from(pattern.match(/\[(?:\\.|[^\]\\])*\]|\\.|\n/g) ?? []);
  return tokens.includes("\n") || tokens.includes("\\n");
}

/** As in .gitignore, a glob with no slash is for names at any depth. Others may start at `path` or the workspace. */
function globTest(glob: string | undefined, matcher = globMatcher): (inside: string, name: string) => boolean {
  if (!glob) return () => true;
  const negated = /^![^(]/.test(glob);
  const pattern = (negated ? glob.slice(1) : glob).replace(/\/$/, "/**");
  const fits = matcher(pattern);
  if (!pattern.includes("/")) return (inside) => fits(posix.basename(inside)) !== negated;
  return (inside, name) => (fits(inside) || fits(name)) !== negated;
}

/** The searcher knows only the nearest of the ignore files above the start. */
function ignoreTest(start: string, inherited: IgnoreFiles): (file: string) => Promise<boolean> {
  const known = new Map<string, IgnoreFiles>();
  async function rulesIn(folder: string): Promise<IgnoreFiles> {
    let rules = known.get(folder);
    if (!rules) {
      const outer = folder === start ? inherited : await rulesIn(dirname(folder));
      rules = await outer.enter(folder);
      known.set(folder, rules);
    }
    return rules;
  }
  return async (file) => !inherited.isEmpty && (await rulesIn(dirname(file))).ignores(file, false);
}

/** A file is readable only when the folders on the way to it are, or have exceptions. */
function readTest(start: string, context: WalkContext): (path: string) => boolean {
  const known = new Map([[start, true]]);
  return function isReadable(path: string, folder = false): boolean {
    const passes = (): boolean => context.mayRead(path, folder) || (folder && context.hasExceptionIn?.(path) === true);
    const readable = known.get(path) ?? (isReadable(dirname(path), true) && passes());
    known.set(path, readable);
    return readable;
  };
}

function matchesIn({ lines }: FileMatches, path: string, context = 0): Match[] {
  const texts = (from: number, to: number) => lines.slice(Math.max(from, 0), to).map(({ text }) => text);
  return lines.flatMap(({ line, text, matches }, at) => {
    if (!matches) return [];
    if (context === 0) return { path, line, text };
    return { path, line, text, before: texts(at - context, at), after: texts(at + 1, at + 1 + context) };
  });
}

/** Keeps the first matches by path, in bounded memory, while files arrive in any order. */
class FirstMatches {
  seen = 0;
  #kept: Match[] = [];
  #size = 0;
  readonly #limit: number;

  constructor(limit = Number.POSITIVE_INFINITY) {
    this.#limit = limit;
  }

  add(matches: Match[]): void {
    this.seen += matches.length;
    for (const match of matches) this.#kept.push(match);
    this.#size += sizeOf(matches);
    if (this.#kept.length > this.#limit * 2) {
      this.#kept = this.sorted();
      this.#size = sizeOf(this.#kept);
    }
    if (this.#size > MAX_BYTES) throw new Error("Too many matches to return. Narrow the search, or set a limit.");
  }

  /** The sort is stable, so each file's lines stay in order. */
  sorted(): Match[] {
    return this.#kept.sort(byPath).slice(0, this.#limit);
  }
}

function sizeOf(matches: Match[]): number {
  let size = 0;
  for (const { path, text, before = [], after = [] } of matches) {
    size += path.length + text.length + before.join().length + after.join().length;
  }
  return size;
}
