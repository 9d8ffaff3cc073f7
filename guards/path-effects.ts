import type { Access, PathEffect } from "./effect.ts";
import { Refusal } from "./errors.ts";
import { child, locate } from "./links.ts";
import type { CallLocation, Machine } from "./machine.ts";
import { absolutePath, pathsLike, within } from "./paths.ts";
import { checkToolPath, isWindowsPath } from "./windows/paths.ts";

const MOST_ENTRIES = 100_000;
/** No everyday work moves or deletes the home folder, so little time is spent on it. */
const MOST_AROUND_HOME = 5000;
/** Installed packages come by the hundred thousand and are replaced whole, so only their upper levels are judged. */
const PACKAGE_FOLDERS = ["node_modules", "site-packages"];
const MOST_INSTALLED = 5000;
const IN_GIT_FOLDER = /[/\\]\.git([/\\]|$)/;

/** A file tool's path, in which `..` is taken out before any link is followed. */
export function resolvePath(
  use: "read" | "write" | "delete",
  given: string,
  { machine, cwd }: CallLocation,
): PathEffect {
  if (isWindowsPath(cwd)) checkToolPath(given, cwd);
  const path = absolutePath(given, { cwd, home: machine.home });
  // Deleting a link leaves its target alone.
  const { real, kind } = locate(machine, cwd, within(cwd, path) ?? path, { keepLastLink: use === "delete" });
  const written: Access = kind ? "modify" : "create";
  return { kind: "path", access: use === "write" ? written : use, path, real, folder: kind === "folder" };
}

/** What is moved is readable at its new place, and gone from the old one. */
export function resolveMove(from: PathEffect, to: PathEffect, machine: Machine): PathEffect[] {
  const removed = withContents(from, machine);
  const placed = removed.slice(1).flatMap(({ real, folder }): PathEffect | [] => {
    const rest = real.slice(from.real.length);
    // A repository that goes whole to a new place gains no hook or setting by that.
    if (to.access === "create" && IN_GIT_FOLDER.test(rest)) return [];
    const access = machine.kind(to.real + rest) ? "modify" : "create";
    return { ...to, access, path: to.path + rest, real: to.real + rest, folder };
  });
  const read = removed.map((effect): PathEffect => ({ ...effect, access: "read" }));
  return [...removed, ...read, { ...to, folder: to.folder || from.folder }, ...placed];
}

/** The effect itself and, for a folder, the same effect on what is in it. Throws when that is too much to check. */
export function withContents(top: PathEffect, machine: Machine): PathEffect[] {
  const holdsHome = within(top.real, machine.home) !== undefined;
  const most = holdsHome ? MOST_AROUND_HOME : MOST_ENTRIES;
  const own = [top];
  const installed: PathEffect[] = [];
  for (const effect of own) {
    if (!effect.folder) continue;
    const into = PACKAGE_FOLDERS.includes(pathsLike(effect.real).basename(effect.real)) ? installed : own;
    addEntries(effect, machine, into);
    if (own.length <= most) continue;
    const { dirname } = pathsLike(top.real);
    const atTop = dirname(top.real) === dirname(dirname(top.real));
    if (!holdsHome && !atTop)
      throw new Error(`${top.path} holds over ${most} entries, too many to check; work on it in parts`);
    const what = holdsHome ? "all of the user's files" : "a top folder of the system";
    throw new Refusal(
      "whole-system",
      `${top.path}: This would reach ${what}, and could not be taken back. Name the files of the project that you mean.`,
    );
  }
  for (const effect of installed) {
    if (installed.length > MOST_INSTALLED) break;
    if (effect.folder) addEntries(effect, machine, installed);
  }
  return [...own, ...installed];
}

function addEntries(parent: PathEffect, machine: Machine, into: PathEffect[]): void {
  for (const { name, kind } of machine.list(parent.real)) {
    into.push({ ...parent, path: child(parent.path, name), real: child(parent.real, name), folder: kind === "folder" });
  }
}
