// Definitions, references, renames and diagnostics, from the language server of each file.
import type { Location, LocationLink, Position } from "vscode-languageserver-types";
import { messageOf } from "#guards/errors.ts";
import { escapeRegExp } from "#guards/policy/wildcards.ts";
import { byPath } from "#system/files/file-system.ts";
import { TextFile } from "#system/files/text-file.ts";
import { noticeWithheld, type WalkContext } from "#system/files/walk.ts";
import { firstNames } from "#text/lists.ts";
import { shortened } from "#text/printable.ts";
import type { CodeEdits } from "./edits.ts";
import { commandFor, noServerFor, type ServerSpec, serverSpecs, specFor } from "./known-servers.ts";
import { type LanguageServer, MOST_OPEN, pathOf } from "./language-server.ts";
import { filesWith } from "./languages.ts";
import { NewErrors } from "./new-errors.ts";
import { Lines } from "./positions.ts";
import { renameEdits } from "./rename.ts";
import { type ServerHost, ServerPool } from "./server-pool.ts";
import type { At, CodeSymbols, Place, Problem, ServerContext } from "./services.ts";

const MOST_NAMED = 10;
const LONGEST_LINE = 1000;

type Locations = Location | (Location | LocationLink)[] | null;

/** A name in a file that the server has open. */
interface Subject {
  server: LanguageServer;
  path: string;
  /** Each place where it stands on its line. The first that the server knows counts. */
  positions: Position[];
}

export class Symbols implements CodeSymbols {
  readonly #host: ServerHost;
  readonly #pool: ServerPool;
  readonly #newErrors: NewErrors;

  constructor(host: ServerHost) {
    this.#host = host;
    this.#pool = new ServerPool(host);
    this.#newErrors = new NewErrors(this.#pool, host.editsSince);
  }

  get running(): boolean {
    return this.#pool.running.length > 0;
  }

  definition(at: At, context: ServerContext): Promise<Place[]> {
    return this.#about(at, context, async (subject) => placesOf(await locate(subject, "definition", context), context));
  }

  references(at: At, context: ServerContext): Promise<Place[]> {
    return this.#about(at, context, async (subject) => {
      await openMentions(at.name, subject.server, context);
      return placesOf(await locate(subject, "references", context), context);
    });
  }

  planRename(at: At, to: string, context: ServerContext): Promise<CodeEdits> {
    const name = lastName(at.name);
    if (!/^(r#|[#'@])?[\p{L}_$][\p{L}\p{M}\p{N}_$]*[?!]?$/u.test(to))
      throw new Error(`${to} is not a name. Give one identifier as \`to\`.`);
    return this.#about(at, context, async (given) => {
      const mentions = await openMentions(name, given.server, context);
      const { server, path, positions } = await atDeclaration(given, name, mentions, context);
      for (const position of positions) {
        const edits = await renameEdits(server, { path, position, name, to }, context);
        if (!edits) continue;
        const left = mentions.filter((file) => !edits.writes.some((write) => write.path === file));
        if (left.length > 0) context.notice(`${name} also occurs in ${listed(left, context)}, but not as this symbol.`);
        noticeLeftIn(edits, name, context);
        return edits;
      }
      throw new Error(
        `${server.process.name} cannot rename ${at.name} there. Name a symbol that this project declares.`,
      );
    });
  }

  async diagnostics(paths: readonly string[] | undefined, context: ServerContext): Promise<Problem[]> {
    const { workspace } = context;
    const specs = serverSpecs(this.#host.configured());
    const files = new Set<string>();
    const named = new Set<ServerSpec>();
    for (const path of paths ?? ["."]) {
      const { real, entry } = await workspace.follow(path);
      if (!entry) throw workspace.missing(path);
      if (entry.kind === "dir") {
        const extensions = specs.flatMap((spec) => spec.extensions);
        for (const file of await filesWith({ path, extensions }, context)) files.add(file);
        continue;
      }
      const spec = specFor(real, specs);
      if (spec) named.add(spec);
      else if (paths?.length !== 1) context.notice(noServerFor(workspace.name(path)).message);
      files.add(real);
    }
    const groups = [...Map.groupBy(files, (file) => specFor(file, specs))].flatMap(([spec, own]) =>
      spec ? { spec, own } : [],
    );
    if (groups.length === 0 && paths?.length !== 0) throw noServerFor(paths?.join(", ") ?? "the files here");

    const problems: Problem[] = [];
    const missing: unknown[] = [];
    for (const { spec, own } of groups) {
      const [first = ""] = own;
      try {
        commandFor(spec, first, workspace.root, this.#host.env());
      } catch (error) {
        // A folder may hold a stray file of another language.
        if (named.has(spec) || missing.push(error) === groups.length) throw error;
        continue;
      }
      const checked = own.length > MOST_OPEN ? changedFirst(own, context) : own;
      const found = await this.#pool.use(spec, first, context, (server) => server.findings(checked, context));
      for (const [path, findings] of found) {
        if (findings.length > 0) context.didRead(path);
        for (const finding of findings) problems.push({ path: workspace.name(path), ...finding });
      }
    }
    for (const error of missing) context.notice(`Some files were not checked. ${messageOf(error)}`);
    return problems.sort(inOrder);
  }

  newErrors(mark: number, context: WalkContext): Promise<string[]> {
    return this.#newErrors.since(mark, context);
  }

  close(): void {
    this.#pool.close();
  }

  async #about<T>(at: At, context: ServerContext, work: (subject: Subject) => Promise<T>): Promise<T> {
    const { workspace } = context;
    const { stored } = await workspace.readText(at.path);
    const { real: path } = await workspace.follow(at.path);
    const spec = specFor(path, serverSpecs(this.#host.configured()));
    if (!spec) throw noServerFor(workspace.name(at.path));
    const positions = new Lines(stored).positionsOf(at);
    return this.#pool.use(spec, path, context, async (server) => {
      server.show(path, stored);
      await server.open([], context);
      return work({ server, path, positions });
    });
  }
}

const lastName = (name: string): string => name.split(/\.|::|->/).at(-1) ?? name;
const mentionOf = (name: string): string => String.raw`(^|\W)${escapeRegExp(name)}($|\W)`;

/** With no project file, or with several, a server knows only the files that are open and what they import. */
async function openMentions(name: string, server: LanguageServer, context: WalkContext): Promise<string[]> {
  const regex = mentionOf(lastName(name));
  const files = await filesWith({ path: ".", extensions: server.spec.extensions, regex }, context);
  if (files.length > MOST_OPEN) {
    context.notice(
      `${name} occurs in ${files.length} files. Past ${MOST_OPEN}, only those in the server's own index count.`,
    );
  }
  const step = Math.max(1, files.length / MOST_OPEN);
  // Spread over the whole list, so that each package of a monorepo has some.
  await server.open(
    files.filter((_, index) => index % step < 1),
    context,
  );
  return files;
}

/** Strings, comments and namesakes in the renamed files, which the model may want to change too. */
function noticeLeftIn({ writes }: CodeEdits, name: string, { workspace, notice }: WalkContext): void {
  const word = new RegExp(mentionOf(name));
  const lines = writes.flatMap(({ path, bytes }) =>
    new TextFile(path, bytes).text
      .split("\n")
      .flatMap((text, row) => (word.test(text) ? `${workspace.name(path)}:${row + 1}:${shortened(text, 120)}` : [])),
  );
  if (lines.length === 0) return;
  const more = lines.length > MOST_NAMED ? [`and ${lines.length - MOST_NAMED} more`] : [];
  notice([`${name} stays where it is not this symbol:`, ...lines.slice(0, MOST_NAMED), ...more].join("\n"));
}

async function locate(
  { server, path, positions }: Subject,
  what: string,
  { signal }: WalkContext,
): Promise<Location[]> {
  for (const position of positions) {
    const params = { position, ...(what === "references" && { context: { includeDeclaration: true } }) };
    const found = [(await server.ask<Locations>(`textDocument/${what}`, path, params, signal)) ?? []].flat();
    if (found.length === 0) continue;
    return found.map((each) => ("uri" in each ? each : { uri: each.targetUri, range: each.targetSelectionRange }));
  }
  return [];
}

/** At an import or a use of one, TypeScript would rename only within that file. */
async function atDeclaration(
  subject: Subject,
  name: string,
  mentions: string[],
  context: WalkContext,
): Promise<Subject> {
  const { server } = subject;
  if (server.spec.name !== "typescript") return subject;
  const [found] = await locate(subject, "definition", context);
  const path = found && pathOf(found.uri);
  if (!path || path === subject.path || !mentions.includes(path)) return subject;
  await server.open([path], context);
  const isSame = new Lines(server.textOf(path) ?? "").slice(found.range) === name;
  return isSame ? { server, path, positions: [found.range.start] } : subject;
}

async function placesOf(locations: readonly Location[], context: ServerContext): Promise<Place[]> {
  const { workspace } = context;
  const places: Place[] = [];
  let withheld = 0;
  for (const [path, found] of Map.groupBy(locations, ({ uri }) => pathOf(uri))) {
    if (!path || !context.mayRead(path) || !context.mayRead((await workspace.follow(path)).real)) {
      withheld++;
      continue;
    }
    const lines = new Lines((await workspace.readText(path)).stored);
    context.didRead(path);
    for (const row of new Set(found.map(({ range }) => range.start.line))) {
      places.push({ path: workspace.name(path), line: row + 1, text: lines.at(row).slice(0, LONGEST_LINE) });
    }
  }
  noticeWithheld(withheld, context);
  return places.sort(inOrder);
}

function changedFirst(files: readonly string[], { workspace, notice }: WalkContext): string[] {
  notice(
    `diagnostics checked ${MOST_OPEN} of ${files.length} files, the changed ones first. Give paths for the others.`,
  );
  const changed = new Set(workspace.journal.changedSince(0));
  return files.toSorted((a, b) => Number(changed.has(b)) - Number(changed.has(a))).slice(0, MOST_OPEN);
}

function listed(files: readonly string[], { workspace }: WalkContext): string {
  const names = files.map((file) => workspace.name(file));
  return firstNames(names, MOST_NAMED);
}

const inOrder = (a: Omit<Place, "text">, b: Omit<Place, "text">): number => byPath(a, b) || a.line - b.line;
