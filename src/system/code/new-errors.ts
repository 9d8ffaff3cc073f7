// The errors that a program's changes have caused, as the running language servers see them.
import { basename, dirname, extname } from "node:path";
import { escapeRegExp } from "#guards/policy/wildcards.ts";
import type { WalkContext } from "#system/files/walk.ts";
import type { FileEdit } from "#system/undo/file-edits.ts";
import { specFor } from "./known-servers.ts";
import type { Finding, LanguageServer } from "./language-server.ts";
import { filesWith } from "./languages.ts";
import type { ServerHost, ServerPool } from "./server-pool.ts";

const WAIT_MS = 1500;
const MOST_FILES = 50;
const MOST_SHOWN = 10;
const LONGEST_MESSAGE = 240;
/** Such a file is imported by its folder's name. */
const FOLDER_MODULE = /^(index|__init__|mod|lib)$/;

interface Check {
  /** The journal's marks between which it looks. */
  from: number;
  to: number;
  stop: AbortController;
  notices: Promise<string[]>;
}

export class NewErrors {
  readonly #pool: ServerPool;
  readonly #editsSince: ServerHost["editsSince"];
  /** One that was not done in time for its program's report. */
  #late: Check | undefined;

  constructor(pool: ServerPool, editsSince: ServerHost["editsSince"]) {
    this.#pool = pool;
    this.#editsSince = editsSince;
  }

  async since(mark: number, context: WalkContext): Promise<string[]> {
    const { journal } = context.workspace;
    const [late, to] = [this.#late, journal.mark()];
    if (!late && journal.changedSince(mark).length === 0) return [];
    const check = late?.to === to ? late : this.#begin(Math.min(mark, late?.from ?? mark), to, context);
    if (check !== late) late?.stop.abort();
    this.#late = check;
    const { promise: timeUp, resolve } = Promise.withResolvers<undefined>();
    const timer = setTimeout(resolve, check === late ? 0 : WAIT_MS);
    const notices = await Promise.race([check.notices, timeUp]);
    clearTimeout(timer);
    if (notices && this.#late === check) this.#late = undefined;
    return notices ?? [];
  }

  #begin(from: number, to: number, given: WalkContext): Check {
    const stop = new AbortController();
    const context = { ...given, signal: stop.signal };
    const { running } = this.#pool;
    const look = async (): Promise<string[]> => {
      const edits = await this.#editsSince(from);
      const found = running.map((spec) => {
        const own = edits.filter(({ path }) => specFor(path, running) === spec && context.mayRead(path));
        return own.length > 0 ? this.#pool.useRunning(spec, context, (server) => causedBy(own, server, context)) : [];
      });
      return describe((await Promise.all(found)).flatMap((lines) => lines ?? []));
    };
    // Nobody asked for this. The next call of a tool reports a server that has failed.
    return { from, to, stop, notices: look().catch(() => []) };
  }
}

/** Looks at the changed files, at those that name one of them, and at those that the server has open. */
async function causedBy(edits: readonly FileEdit[], server: LanguageServer, context: WalkContext): Promise<string[]> {
  const changed = edits.map(({ path }) => path);
  const regex = String.raw`\b(${[...new Set(changed.slice(0, MOST_FILES).map(moduleName))].map(escapeRegExp).join("|")})\b`;
  const importers = await filesWith({ path: ".", extensions: server.spec.extensions, regex }, context);
  const unknown = new Set(edits.flatMap(({ path, texts }) => (texts ? [] : path)));
  const files = [...new Set([...changed, ...importers, ...server.openFiles])]
    .filter((path) => context.mayRead(path) && !unknown.has(path))
    .slice(0, MOST_FILES);
  const after = [...(await server.findings(files, context))].filter(([, found]) => found.some(isError));
  if (after.length === 0) return [];

  const before = await findingsBefore(
    edits,
    after.map(([path]) => path),
    server,
    context,
  );
  return after.flatMap(([path, found]) => {
    // By message alone, since lines move.
    const old = Map.groupBy(before.get(path) ?? [], ({ message }) => message);
    return found
      .filter((finding) => isError(finding) && !old.get(finding.message)?.pop())
      .map(
        ({ line, message }) =>
          `${context.workspace.name(path)}:${line}: ${message.replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE)}`,
      );
  });
}

/** Shows the server the old texts for a moment. The disk is not touched. */
async function findingsBefore(
  edits: readonly FileEdit[],
  paths: readonly string[],
  server: LanguageServer,
  context: WalkContext,
): Promise<Map<string, Finding[]>> {
  const known = edits.flatMap(({ path, texts }) =>
    texts ? { path, old: texts.before, now: server.textOf(path) } : [],
  );
  try {
    for (const { path, old } of known) server.show(path, old?.replace(/^\ufeff/, "") ?? "");
    return await server.findings(paths, context);
  } finally {
    for (const { path, now } of known) {
      if (now === undefined) server.close(path);
      else server.show(path, now);
    }
  }
}

const isError = ({ severity }: Finding): boolean => severity === "error";

/** What another file would call it in an import. */
function moduleName(path: string): string {
  const name = basename(path, extname(path));
  return FOLDER_MODULE.test(name) || path.endsWith(".go") ? basename(dirname(path)) : name;
}

function describe(errors: readonly string[]): string[] {
  if (errors.length === 0) return [];
  const more = errors.length > MOST_SHOWN ? [`And ${errors.length - MOST_SHOWN} more: see diagnostics.`] : [];
  return [["New errors after your changes:", ...errors.slice(0, MOST_SHOWN), ...more].join("\n")];
}
