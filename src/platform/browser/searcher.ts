// grep and glob on the page's own thread. Nothing can stop a pattern there, so only linear-time ones are run.
import { join } from "node:path";
import picomatch from "picomatch/posix";
import { RE2JS } from "re2js";
import { messageOf } from "#guards/errors.ts";
import { isDraft } from "#system/files/drafts.ts";
import type { FileSystem } from "#system/files/file-system.ts";
import { IgnoreFiles } from "#system/files/ignore-files.ts";
import { type FileMatches, type Search, type Searcher, SKIPPED_NAMES } from "#system/files/searcher.ts";
import { decode } from "#text/decode.ts";

/** How long a search keeps the page from drawing, or from handling a cancel. */
const SLICE_MS = 30;
const READ_AT_ONCE = 16;
/** picomatch's tests that a name is not "." or "..". No name of a file is. */
const NEEDLESS_LOOKAHEADS = ["(?!(?:^|\\/)\\.{1,2}(?:\\/|$))", "(?!\\.{0,2}(?:\\/|$))", "(?!\\.{1,2}(?:\\/|$))"];

export function linearSearcher(files: FileSystem): Searcher {
  async function under(folder: string, inherited: IgnoreFiles, signal: AbortSignal): Promise<string[]> {
    signal.throwIfAborted();
    const rules = await inherited.enter(folder);
    const found: string[][] = [];
    for (const { name, kind } of await files.list(folder)) {
      const path = join(folder, name);
      if (SKIPPED_NAMES.includes(name) || isDraft(name) || rules.ignores(path, kind === "dir")) continue;
      found.push(kind === "dir" ? await under(path, rules, signal) : [path]);
    }
    return found.flat();
  }

  async function list({ start, signal, unignored }: Search): Promise<string[]> {
    return (await files.entry(start))?.kind === "dir"
      ? under(start, unignored ? IgnoreFiles.off(files) : new IgnoreFiles(files), signal)
      : [start];
  }

  async function* matches(search: Search): AsyncGenerator<FileMatches> {
    const pattern = compiled(search);
    const pace = pacer(search.signal);
    const fitsName = search.names ? globMatcher(`**/${search.names}`) : () => true;
    const paths = (await list(search)).filter((path) => path === search.start || fitsName(path.slice(1)));
    while (paths.length > 0) {
      const batch = paths.splice(0, READ_AT_ONCE);
      const read = batch.map(async (path) => ({ path, bytes: await files.read(path).catch(() => undefined) }));
      for (const { path, bytes } of await Promise.all(read)) {
        if (!bytes) search.notice("grep could not read some files; its result leaves them out.");
        const texts = linesOf((bytes && decode(bytes)?.text) ?? "");
        const hits = new Set<number>();
        for (const [at, text] of texts.entries()) {
          if (pace.isDue()) await pace.rest();
          if (pattern.test(text) && hits.add(at).size === search.perFile) break;
        }
        if (hits.size > 0) yield { path, lines: withContext(texts, hits, search.context ?? 0) };
      }
    }
  }

  return { files: list, matches, globMatcher };
}

function compiled({ pattern, literal, ignoreCase }: Search): RE2JS {
  try {
    return RE2JS.compile(literal ? RE2JS.quote(pattern) : pattern, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    const cure = "Here grep has no look-around or back-references: filter its matches in the program, or set literal.";
    throw new Error(`The pattern cannot be used (${messageOf(error)}). ${cure}`);
  }
}

function globMatcher(pattern: string): (path: string) => boolean {
  if (/^!(?!\()./.test(pattern)) {
    const fits = globMatcher(pattern.slice(1));
    return (path) => !fits(path);
  }
  try {
    const linear = RE2JS.compile(forRe2(picomatch.makeRe(pattern, { dot: true, posix: true }).source));
    return (path) => path === pattern || linear.test(path);
  } catch {
    throw new Error(`The glob ${pattern} cannot be used here, where there is no !(…). Filter a wider one's result.`);
  }
}

function forRe2(source: string): string {
  return (
    NEEDLESS_LOOKAHEADS.reduce((rest, needless) => rest.replaceAll(needless, ""), source)
      // That more follows matters only after `**`, which may otherwise end the path.
      .replaceAll("|$)(?=.)", ")")
      .replaceAll("(?=.)", "")
      // picomatch may put a backslash before any character, and RE2 takes one only before ASCII.
      .replace(/\\([\s\S])/g, (escaped, character) => (character > "~" ? character : escaped))
  );
}

function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function withContext(texts: readonly string[], hits: ReadonlySet<number>, context: number): FileMatches["lines"] {
  const lines: FileMatches["lines"] = [];
  let at = 0;
  for (const hit of hits) {
    for (at = Math.max(at, hit - context); at <= hit + context && at < texts.length; at++)
      lines.push({ line: at + 1, text: texts[at] ?? "", matches: hits.has(at) });
  }
  return lines;
}

function pacer(signal: AbortSignal): { isDue(): boolean; rest(): Promise<void> } {
  let since = performance.now();
  return {
    isDue: () => performance.now() - since > SLICE_MS,
    async rest() {
      // Not a timer, which a hidden tab would hold back for a second.
      const { port1, port2 } = new MessageChannel();
      await new Promise((resolve) => {
        port1.onmessage = resolve;
        port2.postMessage(undefined);
      });
      port1.close();
      signal.throwIfAborted();
      since = performance.now();
    },
  };
}
