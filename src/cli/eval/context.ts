// Where trials and checks run: a fresh folder each, under the same flags and limits.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { messageOf } from "#guards/errors.ts";
import type { Environment } from "#system/process/environment.ts";
import { type Tree, writeTree } from "./tree.ts";

export interface TrialContext {
  /** The folder in which each copy is made. */
  temp: string;
  /** A trial's environment. */
  env: Environment;
  /** A check's environment, which holds no key. */
  checkEnv: Environment;
  /** For a trial's command line, beside its model, protocol and preset. */
  agentFlags: readonly string[];
  checkFlags: readonly string[];
  /** Kept out of everything that is saved or shown. */
  keys: readonly string[];
  seconds: number;
  signal: AbortSignal;
}

export interface Copy {
  workspace: string;
  /** Snapshots and memory, so that no trial learns from another and the user's own are left alone. */
  data: string;
}

export function makeTemp(parent: string): string {
  try {
    return realpathSync(mkdtempSync(join(parent, "cst-ptc-eval-")));
  } catch (error) {
    throw new ConfigError(`Cannot make a folder in ${parent} (${messageOf(error)}). Set TMPDIR to a writable one.`);
  }
}

export function removeTemp(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A trial can leave a folder that may not be entered. That costs only room in the temp folder.
  }
}

export async function inCopy<T>({ temp }: TrialContext, files: Tree, work: (copy: Copy) => Promise<T>): Promise<T> {
  const top = makeTemp(temp);
  try {
    const copy = { workspace: join(top, "project"), data: join(top, "data") };
    mkdirSync(copy.workspace);
    writeTree(copy.workspace, files);
    return await work(copy);
  } finally {
    removeTemp(top);
  }
}
