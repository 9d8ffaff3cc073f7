import { join, resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { type PathMatcher, pathMatcher } from "#guards/policy/path-pattern.ts";
import { decodeText } from "#guards/text.ts";
import { type Manifest, parseManifest } from "./manifest.ts";
import type { Tree } from "./tree.ts";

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
export const TASK_FILE = /^task\.md$/i;
const MANIFEST_FILE = /^fixture\.(ya?ml|json)$/i;
const CHECK_FILE = /^(hidden\/)?check\.sh$/;
const LONGEST_TASK = 2 ** 20;

/** `folder` names it in errors. */
export function makeFixture(name: string, folder: string, given: Tree): Fixture {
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
  const idle = manifest.keep.find((pattern) => !pattern.startsWith("!") && matching([pattern]).length === 0);
  if (idle) throw fault(`has "${idle}" under keep, which matches none of its files. Mend it in fixture.yaml.`);
  const holds = (secret: string): boolean => files.some(([, { bytes }]) => Buffer.from(bytes).includes(secret));
  const astray = manifest.secrets.findIndex((secret) => !holds(secret) || task.includes(secret));
  if (astray >= 0) throw fault(`has a secret, number ${astray + 1}, that is in TASK.md or in no file. Mend it.`);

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
