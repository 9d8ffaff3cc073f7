// Finds fixtures and reads them. `fixture.yaml` holds what one asks beyond its check.

import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { ConfigError } from "#guards/config/config-error.ts";
import { parseYaml } from "#guards/config/yaml.ts";
import { nearest } from "#guards/nearest.ts";
import { type PathMatcher, pathMatcher } from "#guards/policy/path-pattern.ts";
import { decodeText } from "#guards/text.ts";
import { FIXTURES } from "./generated/fixtures.ts";
import { readTree, type Tree, type TreeFile } from "./tree.ts";

const text = z.string().trim().min(1);
/** In quotes or not. */
const count = z.preprocess(
  (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
  z.int().min(1),
);

/** A lone text stands for a list of one. */
function list<Item extends z.ZodType>(item: Item) {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item)).default([]);
}

const reply = z
  .strictObject({
    say: z.string().optional(),
    code: z.string().optional(),
    inputs: z.record(z.string(), z.string()).optional(),
    error: text.optional(),
  })
  .refine(({ say, code, error }) => say ?? code ?? error, "A reply needs say, code or error");

const schema = z.strictObject({
  version: count
    .refine((version) => version === 1, "This cst-ptc reads version 1 of fixture.yaml. Update it for a later one")
    .default(1),
  about: text.optional(),
  check: text.optional(),
  needs: list(text.refine((name) => /^\w[\w.+-]*$/.test(name), "needs lists programs by name, as in [make, cc]")),
  keep: list(text),
  runs: z.array(z.strictObject({ command: text, prints: text.optional() })).default([]),
  todos: count.optional(),
  secrets: list(text.refine(({ length }) => length >= 8, "A secret needs 8 characters, or it would turn up by chance")),
  scripts: z.record(z.string(), z.array(reply).min(1)).default({}),
});

export type Manifest = z.infer<typeof schema>;
export type ScriptedReply = z.infer<typeof reply>;

export function parseManifest(source: string, file: string): Manifest {
  return parseYaml(source, file, { schema, noun: "the fixture", Fault: ConfigError }).data;
}

export interface Fixture extends Manifest {
  name: string;
  task: string;
  /** The command that decides. */
  check: string;
  /** What a trial starts from. */
  files: Tree;
  /** Those of `files` that a trial must leave alone. */
  kept: Tree;
  /** Laid over the workspace for the check, when the agent has ended. */
  hidden: Tree;
  /** Changes with anything in the fixture. */
  digest: string;
}

const HIDDEN = "hidden/";
const TASK_FILE = /^task\.md$/i;
const MANIFEST_FILE = /^fixture\.(ya?ml|json)$/i;
const CHECK_FILE = /^(hidden\/)?check\.sh$/;
const LONGEST_TASK = 2 ** 20;

/** `folder` names it in errors. */
function makeFixture(name: string, folder: string, given: Tree): Fixture {
  const fault = (what: string): ConfigError => new ConfigError(`The fixture ${folder} ${what}`);
  const tree = new Map(given);
  // Rewritten as UTF-8 with LF: a shell cannot run CRLF, and the digest should not depend on the editor.
  const textFile = (pattern: RegExp): { path: string; text: string } | undefined => {
    const [first, second] = [...tree].filter(([path]) => pattern.test(path));
    if (!first) return undefined;
    const [path, { bytes, kind }] = first;
    if (second) throw fault(`has both ${path} and ${second[0]}. Keep one of them.`);
    if (kind === "link" || kind === "folder") throw fault(`has a ${kind} as its ${path}. Make it a plain file.`);
    const text = decodeText(bytes);
    if (/[\0\ufffd]/.test(text)) throw fault(`has a ${path} that is not Unicode text. Save it as UTF-8.`);
    tree.set(path, { bytes: Buffer.from(text), kind });
    return { path, text };
  };

  const task = textFile(TASK_FILE)?.text.trim();
  if (!task) throw fault("has no TASK.md, or an empty one. Write the task in it.");
  if (task.length > LONGEST_TASK) throw fault("has a TASK.md of over 1 MB. Move the bulk to another file.");
  const written = textFile(MANIFEST_FILE);
  const manifest = parseManifest(written?.text ?? "", join(folder, written?.path ?? ""));
  const script = textFile(CHECK_FILE);
  const shell = /^\s*#!.*\bbash\b/.test(script?.text ?? "") ? "bash" : "sh";
  const check = manifest.check ?? (script && `${shell} check.sh`);
  if (!check) throw fault("has no check. Add check.sh or hidden/check.sh, or give check in fixture.yaml.");

  const files = [...tree].filter(([path]) => !path.startsWith(HIDDEN) && !MANIFEST_FILE.test(path));
  const hidden = [...tree].filter(([path]) => path.startsWith(HIDDEN));
  const matching = (patterns: readonly string[]): typeof files => {
    const base = resolve("/fixture");
    const matches = keepMatcher(patterns, base);
    return files.filter(([path, { kind }]) => matches(join(base, path), kind === "folder"));
  };
  const unmatched = manifest.keep.find((pattern) => !pattern.startsWith("!") && matching([pattern]).length === 0);
  if (unmatched)
    throw fault(`has "${unmatched}" under keep, which matches none of its files. Mend it in fixture.yaml.`);
  const holds = (secret: string): boolean => files.some(([, { bytes }]) => Buffer.from(bytes).includes(secret));
  const misplaced = manifest.secrets.findIndex((secret) => !holds(secret) || task.includes(secret));
  if (misplaced >= 0) throw fault(`has a secret, number ${misplaced + 1}, that is in TASK.md or in no file. Mend it.`);

  return {
    ...manifest,
    name,
    task,
    check,
    needs: [...new Set([...(manifest.check ? [] : [shell]), ...manifest.needs])],
    files: new Map(files),
    kept: new Map([...matching(manifest.keep), ...files.filter(([path]) => CHECK_FILE.test(path))]),
    hidden: new Map(hidden.map(([path, file]) => [path.slice(HIDDEN.length), file])),
    digest: digestOf(tree),
  };
}

export function keepMatcher(patterns: readonly string[], base: string): PathMatcher {
  return pathMatcher(patterns, { base, places: {}, caseless: false, anywhere: false, mayBeAbsolute: () => false });
}

function digestOf(tree: Tree): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const [path, { bytes, kind }] of tree) hasher.update(`${path}\0${kind}\0${bytes.length}\0`).update(bytes);
  return hasher.digest("hex").slice(0, 16);
}

/** Each word is a built-in's name, a fixture's folder, or a folder of fixtures. No words means every built-in. Sorted by name. */
export function findFixtures(words: readonly string[]): Fixture[] {
  const found = [...new Set(words.length > 0 ? words : Object.keys(FIXTURES))].flatMap(fixturesNamed);
  const twice = found.find(({ name }, at) => found.findIndex((other) => other.name === name) !== at);
  if (twice) throw new ConfigError(`Two fixtures are called ${twice.name}. Rename one's folder, or leave it out.`);
  return found.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function fixturesNamed(word: string): Fixture[] {
  if (Object.hasOwn(FIXTURES, word)) {
    const file = (text: string): TreeFile => ({ bytes: Buffer.from(text), kind: "file" });
    const files = Object.entries(FIXTURES[word] ?? {}).map(([path, text]) => [path, file(text)] as const);
    return [makeFixture(word, word, new Map(files))];
  }
  if (!isFolder(word)) {
    const meant = nearest(word, [...Object.keys(FIXTURES), "list", "merge"]);
    const cure = meant ? `Did you mean ${meant}?` : "cst-ptc eval list names the built-in ones.";
    throw new ConfigError(`${word} is neither a built-in fixture nor a folder. ${cure}`);
  }
  const inner = readdirSync(word)
    .filter((name) => !name.startsWith("."))
    .map((name) => join(word, name))
    .filter(isFolder);
  if (!hasTask(word) && !inner.some(hasTask)) {
    throw new ConfigError(
      `There is no TASK.md in ${word}, nor in the folders directly under it. Write the task in one.`,
    );
  }
  // Every folder of a collection counts, so that one with a misnamed task is reported and not passed over.
  const folders = hasTask(word) ? [word] : inner;
  return folders.map((folder) => makeFixture(basename(resolve(folder)), folder, readTree(folder)));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function hasTask(folder: string): boolean {
  return readdirSync(folder).some((name) => TASK_FILE.test(name));
}
