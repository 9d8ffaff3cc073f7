import type { PathEffect } from "./effect.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { child } from "./links.ts";
import type { Machine } from "./machine.ts";
import { wildcards } from "./policy/wildcards.ts";

/** Large, and not the project's own files. */
const SKIPPED = [".git", "node_modules"];

/** A recursive read, perhaps of only the files whose names match. */
type DeepRead = PathEffect & { only?: RegExp };

/** `names` may hold `*` and `?`. */
export function narrowed(read: PathEffect, names: readonly string[]): DeepRead {
  return { ...read, only: wildcards(names.map((name) => name.replaceAll("?", "*"))) };
}

/** The files whose contents a recursive read of `top` would reach. */
export function* filesUnder(top: DeepRead, machine: Machine, outer = new IgnoreRules()): Generator<PathEffect> {
  const visibleOnly = top.deep === "visible";
  const rules = visibleOnly ? outer.with(top.real, machine.readText(child(top.real, ".gitignore"))) : outer;
  for (const { name, kind } of machine.list(top.real)) {
    if (kind === "link" || SKIPPED.includes(name) || (visibleOnly && name.startsWith("."))) continue;
    const entry = { ...top, path: child(top.path, name), real: child(top.real, name), folder: kind === "folder" };
    if (rules.ignores(entry.real, entry.folder)) continue;
    if (entry.folder) yield* filesUnder(entry, machine, rules);
    else if (top.only?.test(name) ?? true) yield entry;
  }
}
