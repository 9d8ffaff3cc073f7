// Finds, rewrites and outlines code with ast-grep. ripgrep picks the files, so ast-grep opens none that is ignored or
// may not be read.
import { byPath } from "#system/files/file-system.ts";
import { isAllCrlf } from "#system/files/lines.ts";
import { TextFile } from "#system/files/text-file.ts";
import { astGrep, type Range } from "./ast-grep.ts";
import { type CodeEdits, changedMeanwhile } from "./edits.ts";
import { extensionsOf, filesWith, LANGUAGES, languageNamed, languageOf } from "./languages.ts";
import { patternFault, patternFlags, requiredWord } from "./pattern.ts";
import { replaceMatches, type Span, type SpanMatch, unknownNames } from "./replacement.ts";
import type { CodeContext, CodeMatch, CodeQuery, OutlineItem } from "./services.ts";

/** Characters of paths in one command line. */
const LONGEST_LIST = process.platform === "win32" ? 10_000 : 100_000;
const BOM_BYTES = 3;

/** Almost any text parses in these, so that says nothing about a pattern. */
const LENIENT = ["markdown", "yaml", "html", "bash", "css", "json"];
/** Their own variables look like `$NAME`. */
const WITH_DOLLARS = ["php", "bash"];
const OUTLINED = "typescript tsx javascript python go rust c cpp csharp java kotlin swift ruby php markdown".split(" ");

interface Node {
  text: string;
  range: Range;
}

/** One line of `--json=stream`. Offsets count the UTF-8 bytes of what ast-grep read. */
interface RawMatch extends Node {
  file: string;
  /** Leaves out what the node has past the pattern's end, such as a semicolon. */
  replacementOffsets?: Span;
  metaVariables?: { single: Record<string, Node>; multi: Record<string, Node[]> };
}

interface FileMatches {
  path: string;
  language: string;
  matches: RawMatch[];
  /** ast-grep read the file itself, BOM and all, and not its decoded text. */
  fromDisk: boolean;
}

export async function findCode(query: CodeQuery, context: CodeContext): Promise<CodeMatch[]> {
  return (await matchFiles(query, [], context)).flatMap(({ path, matches }) => {
    context.didRead(path);
    const name = context.workspace.name(path);
    return matches.map((match) => {
      const { text, range } = match;
      const captures: Record<string, string> = {};
      for (const [name, span] of capturesOf(match)) captures[name] = span ? withLf(textOf(span, match)) : "";
      return { path: name, line: range.start.line + 1, text: withLf(text), captures };
    });
  });
}

export async function planRewrite(query: CodeQuery, replacement: string, context: CodeContext): Promise<CodeEdits> {
  const { workspace } = context;
  const [unknown] = unknownNames(query.pattern, replacement);
  const writes: CodeEdits["writes"] = [];
  // Any --rewrite makes ast-grep say how much of each node to replace.
  const files = await matchFiles(query, ["--rewrite=x"], context);
  for (const { path, language, matches, fromDisk } of files) {
    if (unknown && !WITH_DOLLARS.includes(language)) {
      throw new Error(
        `The replacement has ${unknown}, which the pattern does not capture. Use $NAME or $$$NAME in both.`,
      );
    }
    const before = (await workspace.readBytes(path)) ?? new Uint8Array();
    const file = new TextFile(workspace.name(path), before);
    const bytes = Buffer.from(file.stored);
    const shift = fromDisk && before.length === bytes.length + BOM_BYTES ? BOM_BYTES : 0;
    const moved = ({ start, end }: Span): Span => ({ start: start - shift, end: end - shift });
    const spans = matches.map((match): SpanMatch => {
      const { start, end } = moved(match.range.byteOffset);
      if (bytes.toString("utf8", start, end) !== match.text) throw changedMeanwhile(file.name);
      const captures = new Map(capturesOf(match).map(([name, span]) => [name, span && moved(span)]));
      return { ...moved(match.replacementOffsets ?? match.range.byteOffset), captures };
    });
    const stored = replaceMatches(file.stored, spans, replacement);
    if (stored !== file.stored) writes.push({ path, before, bytes: file.encode(stored) });
  }
  if (files.length === 0) context.notice(`rewrite_code found no match for ${query.pattern}, and changed nothing.`);
  return { writes, moves: [] };
}

interface RawItem {
  name: string;
  symbolType: string;
  range: Range;
  members?: RawItem[];
}

export async function outline(path: string, { workspace, signal }: CodeContext): Promise<OutlineItem[]> {
  const file = await workspace.readText(path);
  const language = languageOf(path);
  if (!language || !OUTLINED.includes(language)) {
    throw new Error(
      `${file.name} has no outline: ast-grep makes one for ${OUTLINED.join(", ")}. Use find_code or grep.`,
    );
  }
  // A .h file may be C++, whose grammar also reads C.
  const grammar = /\.h$/i.test(path) ? "cpp" : language;
  const { stdout } = await astGrep(["outline", `--lang=${grammar}`, "--json=compact"], signal, file.stored);
  const files: { items: RawItem[] }[] = JSON.parse(stdout || "[]");
  const flat = ({ name, symbolType, range: { start, end }, members = [] }: RawItem): OutlineItem[] => {
    const endLine = end.column === 0 && end.line > start.line ? end.line : end.line + 1;
    const kind = language === "markdown" ? "heading" : symbolType;
    return [{ name, kind, line: start.line + 1, endLine }, ...members.flatMap(flat)];
  };
  return files.flatMap(({ items }) => items.flatMap(flat)).sort((a, b) => a.line - b.line);
}

/** By path. Throws when nothing matches because the pattern does not parse. */
async function matchFiles(query: CodeQuery, more: readonly string[], context: CodeContext): Promise<FileMatches[]> {
  const { pattern } = query;
  const path = query.path || ".";
  const named = query.language ? languageNamed(query.language) : undefined;
  const { entry } = await context.workspace.follow(path);
  const ofFile = entry?.kind === "file" ? (named ?? languageOf(path)) : undefined;
  if (entry?.kind === "file" && !ofFile)
    throw new Error(`The language of ${path} is not known. Give language, or use grep.`);
  const languages = ofFile ? [ofFile] : named ? withDialects(named) : LANGUAGES;
  const extensions = [...languages.flatMap(extensionsOf), ...(named === "cpp" ? ["h"] : [])];
  const candidates = await filesWith({ path, extensions, regex: requiredWord(pattern), ignoreCase: true }, context);

  const byLanguage = Map.groupBy(
    candidates,
    (file) => (languages.length === 1 ? languages[0] : languageOf(file)) ?? "",
  );
  const found: FileMatches[] = [];
  for (const [language, files] of byLanguage) {
    const flags = [...(await patternFlags(pattern, language, context.signal)), ...more];
    found.push(...(await matchIn(files, language, flags, context)));
  }
  if (found.length === 0) {
    const likely = languages === LANGUAGES ? await likelyLanguages([...byLanguage.keys()], path, context) : languages;
    await requireParsing(pattern, likely, context.signal);
  }
  return found.sort(byPath);
}

/** Whoever asks for TypeScript means its .tsx files too. */
function withDialects(language: string): string[] {
  return language === "typescript" ? [language, "tsx"] : [language];
}

async function matchIn(
  files: readonly string[],
  language: string,
  flags: readonly string[],
  { workspace, signal }: CodeContext,
): Promise<FileMatches[]> {
  const args = ["run", ...flags, "--json=stream"];
  const found: FileMatches[] = [];
  // ast-grep passes over a file with another extension, one that is not UTF-8, and a very long one.
  const { own = [], skipped = [] } = Object.groupBy(files, (file) =>
    extensionsOf(language).some((extension) => file.endsWith(`.${extension}`)) ? "own" : "skipped",
  );
  // In a private copy of the workspace, another process reaches the files by other paths.
  const byDiskPath = new Map(own.map((file) => [workspace.onDisk(file), file]));
  const known = (file: string): string => byDiskPath.get(file) ?? file;
  for (const batch of batches([...byDiskPath.keys()])) {
    const { stdout, stderr, badPattern } = await astGrep([...args, "--inspect=entity", "--", ...batch], signal);
    if (badPattern) return [];
    for (const [path, matches] of Map.groupBy(parsed(stdout), ({ file }) => known(file))) {
      found.push({ path, language, matches, fromDisk: true });
    }
    for (const [, path = ""] of stderr.matchAll(/^sg: entity\|file\|(.*): skipped=/gm)) skipped.push(known(path));
  }
  for (const path of skipped) {
    const matches = parsed((await astGrep(args, signal, (await workspace.readText(path)).stored)).stdout);
    if (matches.length > 0) found.push({ path, language, matches, fromDisk: false });
  }
  return found;
}

function* batches(paths: readonly string[]): Generator<string[]> {
  let batch: string[] = [];
  let length = 0;
  for (const path of paths) {
    batch.push(path);
    length += path.length;
    if (length < LONGEST_LIST) continue;
    yield batch;
    [batch, length] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function parsed(stream: string): RawMatch[] {
  return stream.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
}

/** The languages that a pattern was probably meant for: those of the files with its words, else of all the files. */
async function likelyLanguages(searched: string[], path: string, context: CodeContext): Promise<readonly string[]> {
  const { workspace, signal } = context;
  const strict = (languages: string[]): string[] => languages.filter((language) => !LENIENT.includes(language));
  if (strict(searched).length > 0) return strict(searched);
  const { real } = await workspace.follow(path);
  const files = await workspace.searcher.files({ pattern: "", start: real, signal, notice() {} });
  const present = [...new Set(files.map(languageOf))].filter((language) => language !== undefined);
  return [strict(present), present].find(({ length }) => length > 0) ?? strict([...LANGUAGES]);
}

async function requireParsing(pattern: string, languages: readonly string[], signal: AbortSignal): Promise<void> {
  let fault: string | undefined;
  for (const language of languages) {
    const own = await patternFault(pattern, language, signal);
    if (!own) return;
    fault ??= own;
  }
  throw new Error(
    `The pattern does not parse as ${languages.join(" or ")}: ${fault}. Write whole, valid code, with $NAME for one node and $$$NAME for any number, as in f($FIRST, $$$REST). For text or a regex, use grep.`,
  );
}

function capturesOf({ metaVariables }: RawMatch): [name: string, span: Span | undefined][] {
  const { single = {}, multi = {} } = metaVariables ?? {};
  const lists = [...Object.entries(single).map(([name, node]) => [name, [node]] as const), ...Object.entries(multi)];
  return lists.map(([name, nodes]) => {
    // A trailing comma would double the one that a replacement puts after the list.
    const [first, last] = [nodes[0], nodes.findLast(({ text }) => text !== ",")];
    return [name, first && last && { start: first.range.byteOffset.start, end: last.range.byteOffset.end }];
  });
}

function textOf({ start, end }: Span, { text, range: { byteOffset } }: RawMatch): string {
  return Buffer.from(text).toString("utf8", start - byteOffset.start, end - byteOffset.start);
}

/** As read_file shows it. */
function withLf(text: string): string {
  return isAllCrlf(text) ? text.replaceAll("\r\n", "\n") : text;
}
