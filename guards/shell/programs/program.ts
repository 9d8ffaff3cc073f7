// How a row of the program tables is read.
import type { Word } from "../../effect.ts";
import { lazy } from "../../lazy.ts";
import { Arguments, dropStart, type Grammar, list, startOf } from "../options.ts";
import { type PathUse, type Usage, uses } from "../usage.ts";

/** Lists of options are separated by spaces. */
export interface Row {
  /** Why it is never read-only. */
  changes?: string;
  /** What its operands are. They are read by default. */
  operands?: PathUse["use"] | "text" | "guess";
  /** Its first operand is a pattern, script or mode, unless one of these options gives that. */
  pattern?: string;
  /** Options whose value is no path. */
  text?: string;
  /** Options whose value is a file that it reads, or writes. */
  reads?: string;
  writes?: string;
  /** Options that make it not read-only. */
  unsafe?: string;
  /** Options that make it go into folders. True when it always does. */
  recursive?: string | true;
  joined?: string;
  exact?: true;
  singleDash?: true;
}

type Lists = "pattern" | "reads" | "writes" | "unsafe" | "recursive";
export type Program = { row: Row; grammar: Grammar } & Record<Lists, string[] | undefined>;

export function compile(row: Row): Program {
  const names = (text: string | true | undefined): string[] | undefined =>
    typeof text === "string" ? list(text) : undefined;
  const paths = [...(names(row.reads) ?? []), ...(names(row.writes) ?? [])];
  return {
    row,
    grammar: {
      valued: [...paths, ...(names(row.text) ?? [])],
      abbreviable: paths,
      joined: names(row.joined),
      exact: row.exact,
      singleDash: row.singleDash,
    },
    pattern: names(row.pattern),
    reads: names(row.reads),
    writes: names(row.writes),
    unsafe: names(row.unsafe),
    recursive: names(row.recursive),
  };
}

export interface Table<Entry> extends Iterable<[string, Entry]> {
  has(name: string): boolean;
  get(name: string): Entry | undefined;
}

/** A table whose keys each name one or more programs. A row is prepared when it is first needed. */
export function byName<T, U>(table: Record<string, T>, prepare: (row: T) => U): Table<U> {
  const rows = new Map<string, () => U>();
  for (const [names, row] of Object.entries(table)) {
    const prepared = lazy(() => prepare(row));
    for (const name of list(names)) rows.set(name, prepared);
  }
  return {
    has: (name) => rows.has(name),
    get: (name) => rows.get(name)?.(),
    *[Symbol.iterator]() {
      for (const [name, prepared] of rows) yield [name, prepared()];
    },
  };
}

export interface Reading {
  args: readonly Word[];
  parsed: Arguments;
  /** The operands without a leading pattern. */
  files: Word[];
  usage: Usage & Required<Pick<Usage, "paths">>;
}

export function readRow(program: Program, args: readonly Word[]): Reading {
  const { row } = program;
  const parsed = new Arguments(args, program.grammar);
  const files = program.pattern && !parsed.find(program.pattern) ? parsed.operands.slice(1) : parsed.operands;
  const recursive = row.recursive === true || parsed.find(program.recursive) !== undefined;
  const unsafe = parsed.find(program.unsafe) ?? parsed.find(program.writes);
  const paths = [
    ...uses("read", parsed.values(program.reads), { guessed: true }),
    ...uses("write", parsed.values(program.writes), { guessed: true }),
  ];
  const { operands = "read" } = row;
  const reach: Partial<PathUse> = !recursive ? {} : operands === "read" ? { deep: "all" } : { contents: true };
  const named = operands === "text" ? [] : operands === "guess" ? guessPaths(files) : uses(operands, files, reach);
  const changes = row.changes ?? (unsafe && `${unsafe.name} makes it write or run something`);
  return { args, parsed, files, usage: { changes, paths: [...paths, ...named] } };
}

/** The arguments of an unknown program that could be paths. */
export function guessPaths(args: readonly Word[]): PathUse[] {
  return uses("read", args.flatMap(pathsIn), { guessed: true });
}

function pathsIn(word: Word): Word[] {
  const text = startOf(word);
  if (text.includes("\n")) return [];
  const marker = /^(-{0,2}[\w.-]+=[@<]?|@|-[A-Za-z](?=[^=]*\/|[.~]))/.exec(text)?.[0];
  if (marker === undefined && text.startsWith("-")) return [];
  const path = dropStart(word, marker?.length ?? 0);
  const start = startOf(path);
  if (/^file:\/\/\//i.test(start)) return [dropStart(path, "file://".length)];
  const isRange = /[^/.]\.\.\.?([^/.]|$)/.test(start) && !start.split("/").includes("..");
  if (isRange || /^[a-z][a-z\d+.-]*:\/\//i.test(start)) return [];
  return /^[\w.-]+=/.test(start) && marker?.startsWith("-") ? [dropStart(path, start.indexOf("=") + 1)] : [path];
}
