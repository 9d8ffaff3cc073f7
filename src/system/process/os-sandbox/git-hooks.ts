// Reads, compares and writes the contents of a hooks folder.

import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { HeldChange } from "../confinement.ts";
import { entriesOf, statOf } from "./paths.ts";

const LARGEST_HOOK = 2 ** 26;

type Hook = { link: string } | { bytes: Buffer; mode: number };
/** By path in the hooks folder. */
export type Hooks = Map<string, Hook>;

/** Git never runs these. */
export const isSample = (name: string): boolean => name.endsWith(".sample");

/** Files and links, relative to `folder`. */
function hookNames(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.isDirectory()) return hookNames(join(folder, entry.name)).map((name) => join(entry.name, name));
    return isSample(entry.name) ? [] : entry.name;
  });
}

export function stampOf(folder: string): string {
  const stamps = hookNames(folder).map((name) => {
    const stats = statOf(join(folder, name));
    return [name, stats?.ino, stats?.size, stats?.ctimeMs];
  });
  return JSON.stringify(stamps);
}

export function readHooks(folder: string): Hooks {
  const hooks = new Map<string, Hook>();
  for (const name of hookNames(folder)) {
    const path = join(folder, name);
    const stats = statOf(path);
    if (stats?.isSymbolicLink()) hooks.set(name, { link: readlinkSync(path) });
    if (!stats?.isFile()) continue;
    // A background job could swap it for a link or a pipe meanwhile.
    const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const { dev, size, mode } = fstatSync(fd);
      if (size > LARGEST_HOOK) throw new Error(`the hook ${name} is over ${LARGEST_HOOK / 2 ** 20} MB.`);
      if (dev === stats.dev) hooks.set(name, { bytes: readFileSync(fd), mode: mode & 0o777 });
    } finally {
      closeSync(fd);
    }
  }
  return hooks;
}

export function writeHook(path: string, hook: Hook | undefined): void {
  rmSync(path, { force: true, recursive: true });
  if (!hook) return;
  mkdirSync(dirname(path), { recursive: true });
  if ("link" in hook) symlinkSync(hook.link, path);
  else {
    writeFileSync(path, hook.bytes, { flag: "wx" });
    chmodSync(path, hook.mode);
  }
}

/** Removals come first, so that a file is never written through a link that its folder replaces. */
export function changedHooks(folder: string, before: Hooks, after: Hooks): HeldChange[] {
  const shown = (hook: Hook | undefined): string => {
    if (!hook) return "";
    return "link" in hook ? `A link to ${hook.link}\n` : hook.bytes.toString();
  };
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => !name.endsWith(".lock") && !Bun.deepEquals(before.get(name), after.get(name)))
    .map((name) => ({
      what: `${after.has(name) ? "" : "the removal of "}the git hook ${name}`,
      path: join(folder, name),
      before: shown(before.get(name)),
      after: shown(after.get(name)),
      apply: async () => writeHook(join(folder, name), after.get(name)),
    }));
}
