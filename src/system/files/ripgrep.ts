import fs from "node:fs";
import { dirname } from "node:path";
import { RIPGREP } from "#generated/ripgrep.ts";
import { messageOf } from "#guards/errors.ts";
import { EmbeddedProgram } from "#system/process/embedded-program.ts";
import { isEmbedded } from "#system/process/self.ts";
import { decodeLoosely, likelyEncodings } from "#text/decode.ts";
import { DRAFT_GLOB } from "./drafts.ts";
import { MAX_BYTES } from "./limits.ts";
import { withoutEnd } from "./lines.ts";
import { type FileMatches, type Search, type Searcher, SKIPPED_NAMES } from "./searcher.ts";

/** ripgrep gives what is not UTF-8 as base64. */
type Data = { text: string } | { bytes: string };

interface Line {
  type: "match" | "context";
  data: { path: Data; lines: Data; line_number: number; submatches: { start: number }[] };
}

interface Found extends FileMatches {
  notUtf8?: boolean;
}

const EMBEDDED = new EmbeddedProgram("rg", RIPGREP);

const FIXED_FLAGS = [
  "--no-config",
  "--hidden",
  "--crlf",
  // PCRE2 takes over for look-around and back-references.
  "--engine=auto",
  // Only the project's own ignore rules count, in a repository or not.
  "--no-require-git",
  "--no-ignore-parent",
  "--no-ignore-global",
  "--no-ignore-dot",
  // Leaves only fatal errors on stderr.
  "--no-messages",
  "--no-ignore-messages",
  ...[...SKIPPED_NAMES, DRAFT_GLOB].map((name) => `--glob=!${name}`),
];

const TAIL = String.raw`[\x80-\xBF]`;
const NO_TAIL = String.raw`(?:[^\x80-\xBF]|$)`;
/** Matches bytes that are not UTF-8: a character with too few or too many bytes, or one that is out of range. */
const NOT_UTF8 = `(?-iu:${[
  String.raw`[\xC0\xC1\xF5-\xFF]|\xE0[\x80-\x9F]|\xED[\xA0-\xBF]|\xF0[\x80-\x8F]|\xF4[\x90-\xBF]`,
  String.raw`(?:[\xC2-\xF4]|[\xE0-\xF4]${TAIL}|[\xF0-\xF4]${TAIL}{2})${NO_TAIL}`,
  String.raw`(?:^|[\x01-\x7F]|[\xC2-\xDF]${TAIL}|[\xE0-\xEF]${TAIL}{2}|${TAIL}{3})${TAIL}`,
].join("|")})`;
/** Characters of a line that a report may shorten, and bytes by which it finds the match in such a line. */
const LONG_LINE = 300;
const EXCERPT_BYTES = 80;
const FILES_PER_RUN = 200;
const IN_ANOTHER_NAMESPACE = /^\/proc\/\d+\/root\//;

/** After a small piece of output, more is left to gather: a read costs much more than a line does. */
const SMALL_PIECE = 16_384;
const GATHERING_MS = 4;
/** So that a short search never waits. */
const PROMPT_PIECES = 20;

export const ripgrep: Searcher = {
  async *matches(search) {
    const task = ["--json", "--regexp", search.pattern];
    // ASCII is the same in every legacy encoding, so only other patterns need those files decoded.
    if (!/\P{ASCII}/u.test(search.pattern)) return yield* runOn(search, task);
    const notUtf8 = new Set<string>();
    for await (const file of withLegacyFiles(search)) {
      if (file.notUtf8) notUtf8.add(file.path);
      else if (!notUtf8.has(file.path)) yield file;
    }
    for (const [encoding, only] of await byEncoding(notUtf8, search.signal)) {
      yield* runOn({ ...search, only }, [`--encoding=${encoding}`, ...task]);
    }
  },
  files: (search) => listFiles(search, ["--files"]),
};

class PatternError extends Error {}

/** The files that match, and those that are not UTF-8. One pass finds both, since opening the files is most of the cost. */
async function* withLegacyFiles(search: Search): AsyncGenerator<Found> {
  const pattern = search.literal ? search.pattern.replace(/[\\.+*?()|[\]{}^$#&~-]/g, "\\$&") : search.pattern;
  const asRegex = { ...search, literal: false };
  const legacy = ["--json", "--engine=default", "--regexp", NOT_UTF8];
  try {
    yield* runOn(asRegex, [...legacy, "--regexp", pattern]);
  } catch (error) {
    if (!(error instanceof PatternError)) throw error;
    // The pattern needs PCRE2, which cannot match such bytes beside it.
    yield* runOn({ ...asRegex, perFile: 1 }, legacy);
    yield* runOn(search, ["--json", "--regexp", search.pattern]);
  }
}

async function* runOn(search: Search, task: string[]): AsyncGenerator<Found> {
  const paths = [...(search.only ?? [search.start])];
  while (paths.length > 0) yield* run(search, task, readMatches, paths.splice(0, FILES_PER_RUN));
}

async function listFiles(search: Search, task: string[]): Promise<string[]> {
  const pieces = await Array.fromAsync(run(search, [...task, "--null"], (output) => output));
  return pieces.join("").split("\0").slice(0, -1);
}

/** By the legacy encoding that is likeliest, or "auto" for none. */
async function byEncoding(paths: Iterable<string>, signal: AbortSignal): Promise<Map<string, string[]>> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    signal.throwIfAborted();
    const name = await encodingOf(path).catch(() => undefined);
    const encoding = name && !name.startsWith("UTF") ? name : "auto";
    const group = groups.get(encoding) ?? [];
    group.push(path);
    groups.set(encoding, group);
  }
  return groups;
}

async function encodingOf(path: string): Promise<string | undefined> {
  return fs.statSync(path).size > MAX_BYTES ? undefined : likelyEncodings(await fs.promises.readFile(path))[0];
}

async function* run<T>(
  search: Search,
  task: string[],
  read: (output: AsyncIterable<string>) => AsyncIterable<T>,
  paths = [search.start],
): AsyncGenerator<T> {
  const { signal } = search;
  signal.throwIfAborted();
  // The rules of an --ignore-file are relative to the working folder. ripgrep cannot work from a folder in another
  // mount namespace, so there it gets no such file, and reads more files for the caller to filter.
  const isElsewhere = IN_ANOTHER_NAMESPACE.test(search.start);
  const cwd = isElsewhere ? "/" : dirname(search.ignoreFile ?? search.start);
  const args = [...flagsFor(isElsewhere ? { ...search, ignoreFile: undefined } : search), ...task, "--", ...paths];
  const child = start(args, cwd, signal);
  const complaining = child.stderr.text();
  try {
    yield* read(piecesOf(child.stdout));
    const [code, complaint] = await Promise.all([child.exited, complaining]);
    signal.throwIfAborted();
    if (code === 0 || code === 1) return;
    if (code !== 2 || complaint) throw failure(complaint);
    search.notice("grep could not read some files; its result leaves them out.");
  } finally {
    child.kill();
  }
}

function start(args: string[], cwd: string, signal: AbortSignal) {
  const program = isEmbedded(RIPGREP) ? EMBEDDED.path() : RIPGREP;
  try {
    return Bun.spawn([program, ...args], {
      cwd,
      env: {},
      windowsHide: true,
      signal,
      stdin: "ignore",
      stdout: "pipe",
      stderr: "pipe",
    });
  } catch (error) {
    throw failure(messageOf(error));
  }
}

async function* piecesOf(output: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let pieces = 0;
  for await (const bytes of output) {
    yield decoder.decode(bytes, { stream: true });
    if (++pieces > PROMPT_PIECES && bytes.length < SMALL_PIECE) await Bun.sleep(GATHERING_MS);
  }
}

function flagsFor(search: Search): string[] {
  const flags = [...FIXED_FLAGS];
  if (search.ignoreCase) flags.push("--ignore-case");
  if (search.unignored) flags.push("--no-ignore");
  if (search.literal) flags.push("--fixed-strings");
  if (search.context) flags.push(`--context=${search.context}`);
  if (search.perFile) flags.push(`--max-count=${search.perFile}`);
  if (search.ignoreFile) flags.push(`--ignore-file=${search.ignoreFile}`);
  // A file type, unlike --glob, does not override ignore files.
  if (search.names) flags.push(`--type-add=wanted:${search.names}`, "--type=wanted");
  return flags;
}

async function* readMatches(output: AsyncIterable<string>): AsyncGenerator<Found> {
  let file: Found | undefined;
  let unfinished = "";
  for await (const piece of output) {
    const lines = piece.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      // Most of the output is the messages around each file's lines, which are not worth parsing.
      if (line.startsWith('{"type":"end"')) {
        if (file && line.includes('"binary_offset":null')) yield file;
        file = undefined;
      } else if (line.startsWith('{"type":"match"') || line.startsWith('{"type":"context"')) {
        const { type, data }: Line = JSON.parse(line);
        file ??= { path: textOf(data.path), lines: [] };
        file.lines.push({ line: data.line_number, text: withoutEnd(textOf(data.lines)), matches: type === "match" });
        const [first] = data.submatches;
        if ("bytes" in data.lines) file.notUtf8 = true;
        else if (first && data.lines.text.length > LONG_LINE) {
          file.longLineMatches ??= [];
          file.longLineMatches.push(excerpt(data.lines.text, first.start));
        }
      }
    }
  }
}

/** `start` counts bytes. */
function excerpt(line: string, start: number): string {
  return withoutEnd(Buffer.from(line).toString("utf8", start, start + EXCERPT_BYTES)).replace(/\ufffd+$/, "");
}

function textOf(data: Data): string {
  if ("text" in data) return data.text;
  return decodeLoosely(Buffer.from(data.bytes, "base64"));
}

function failure(complaint: string): Error {
  if (!/regex|pattern/i.test(complaint)) return new Error(`The search failed: ${complaint.trim() || "it was killed"}.`);
  const cause = /^error: (.+)/m.exec(complaint)?.[1] ?? complaint.trim();
  return new PatternError(
    `The pattern is not a valid regex: ${cause}. Escape its special characters, or set literal: true.`,
  );
}
