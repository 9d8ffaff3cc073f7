// Puts another executable in place, wholly or not at all, while the old one may be running.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import type { Installation } from "./installation.ts";

const START_SECONDS = 60;
/** A younger draft may belong to a download that is still going. */
const ABANDONED_AFTER_MS = 6 * 60 * 60 * 1000;

interface Swap {
  /** False when the very same bytes were there. */
  changed: boolean;
  /** There was another file, which is now the backup. */
  backedUp: boolean;
}

/** `write` makes the new executable, at a path in a folder of its own. It must start, and say that it is `version`. */
export async function replaceExecutable(
  installation: Installation,
  version: string,
  write: (path: string) => void | Promise<void>,
): Promise<Swap> {
  const drafts = makeDrafts(installation);
  try {
    const draft = join(drafts, installation.windows ? "new.exe" : "new");
    await write(draft);
    fs.chmodSync(draft, 0o755);
    if (sameBytes(draft, installation.executable)) return { changed: false, backedUp: false };
    flush(draft);
    const found = probe(draft);
    if (found.version !== version) {
      const fault = found.fault ?? `says it is version ${found.version}, not ${version}`;
      throw new Error(`The new executable ${fault}, so nothing was changed. Get a build that is made for this system.`);
    }
    return { changed: true, backedUp: swap(installation, draft) };
  } finally {
    discard(drafts);
  }
}

/** Runs it with `--version`. */
export function probe(executable: string): { version?: string; fault?: string } {
  const { stdout, stderr, status, signal, error } = spawnSync(executable, ["--version"], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    timeout: START_SECONDS * 1000,
    killSignal: "SIGKILL",
  });
  const version = status === 0 ? /^cst-ptc (\S+)\s*$/.exec(stdout)?.[1] : undefined;
  if (version) return { version };
  if (status === 0) return { fault: "is not cst-ptc" };
  const cause = error ? codeOf(error) : (signal ?? (stderr.trim().slice(0, 200) || `exit code ${status}`));
  return { fault: `does not start (${cause})` };
}

function swap({ executable, backup, windows }: Installation, draft: string): boolean {
  if (!fs.existsSync(executable)) {
    fs.renameSync(draft, executable);
    return false;
  }
  const old = join(dirname(draft), "old");
  if (windows) {
    // Windows lets a running executable be renamed, but neither replaced nor deleted. The backup may be running too.
    const olderBackup = join(dirname(draft), "older");
    const aside: [string, string][] = fs.existsSync(backup) ? [[backup, olderBackup]] : [];
    renameAll([...aside, [executable, backup], [draft, executable]]);
    return true;
  }
  try {
    fs.linkSync(fs.realpathSync(executable), old);
  } catch {
    // Android and FAT have no hard links.
    fs.copyFileSync(executable, old);
  }
  fs.renameSync(draft, executable);
  fs.renameSync(old, backup);
  return true;
}

function renameAll([step, ...rest]: [from: string, to: string][]): void {
  if (!step) return;
  const [from, to] = step;
  fs.renameSync(from, to);
  try {
    renameAll(rest);
  } catch (error) {
    fs.renameSync(to, from);
    throw error;
  }
}

function makeDrafts({ executable, store }: Installation): string {
  try {
    fs.mkdirSync(store, { recursive: true });
    fs.accessSync(dirname(executable), fs.constants.W_OK);
    for (const name of fs.readdirSync(store)) {
      if (Date.now() - Number(/^draft-(\d+)-/.exec(name)?.[1]) > ABANDONED_AFTER_MS) discard(join(store, name));
    }
    return fs.mkdtempSync(join(store, `draft-${Date.now()}-`));
  } catch (error) {
    throw new ConfigError(
      `Cannot write to ${dirname(executable)} (${codeOf(error) || messageOf(error)}). Run this as the folder's owner, or install elsewhere with cst-ptc install --prefix DIR.`,
    );
  }
}

function discard(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // On Windows it holds an executable that still runs. A later update removes it.
  }
}

/** False too when the installed file lacks its execute permission. */
function sameBytes(draft: string, executable: string): boolean {
  const [wanted, present] = [fs.statSync(draft), fs.lstatSync(executable, { throwIfNoEntry: false })];
  if (!present?.isFile() || present.size !== wanted.size || (wanted.mode & ~present.mode & 0o100) !== 0) return false;
  return fs.readFileSync(draft).equals(fs.readFileSync(executable));
}

/** Otherwise a power cut could leave an empty file under the executable's name. */
function flush(path: string): void {
  const file = fs.openSync(path, "r+");
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}
