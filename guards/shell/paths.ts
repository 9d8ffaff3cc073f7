// From the paths that a command names to what they are on this machine.

import type { PathEffect, Word } from "../effect.ts";
import { narrowed } from "../files-under.ts";
import { child, locate } from "../links.ts";
import type { CallLocation } from "../machine.ts";
import { resolveMove, withContents } from "../path-effects.ts";
import { pathsLike, spelledFrom } from "../paths.ts";
import { isWindowsPath } from "../windows/paths.ts";
import { wildcardMatches } from "../windows/programs.ts";
import type { Analysis } from "./context.ts";
import { isDisposable } from "./disposable.ts";
import { nameMatcher } from "./globs.ts";
import { findRepository } from "./repository.ts";
import type { Folder } from "./state.ts";
import type { PathUse, Transfer } from "./usage.ts";

const LONGEST_PATH = 4096;
const STREAM = /^\/dev\/(null|zero|u?random|tty|stdin|stdout|stderr|fd\/\d+)$/;

export function isStream(path: Word): boolean {
  return typeof path === "string" && STREAM.test(path);
}

/** Git Bash has the user's temp folder at `/tmp`. */
export function mounted(path: string, { machine, cwd }: CallLocation): string {
  return isWindowsPath(cwd) && machine.shell !== "cmd" ? path.replace(/^\/tmp(?=\/|$)/, () => machine.temp) : path;
}

/** Where a command's paths start from, and where their effects go. */
export interface Origin {
  analysis: Analysis;
  folder: Folder | undefined;
  via: "argument" | "redirection";
}

/** Returns whether the path could be told. */
export function addPath(use: PathUse | Transfer, origin: Origin): boolean {
  if (isWindowsPath(origin.analysis.location.cwd)) for (const each of expanded(use, origin)) addOne(each, origin);
  return addOne(use, origin);
}

function expanded(use: PathUse | Transfer, { analysis: { location }, folder }: Origin): (PathUse | Transfer)[] {
  const given = "path" in use ? use.path : use.from;
  if (!folder || typeof given !== "string" || given.length > LONGEST_PATH) return [];
  const matches = wildcardMatches(spelledFrom(folder.real, mounted(given, location)), folder.real, location.machine);
  return matches.map((match) => ("path" in use ? { ...use, path: match } : { ...use, from: match }));
}

function addOne(use: PathUse | Transfer, origin: Origin): boolean {
  const effects = "path" in use ? pathEffects(use, origin) : transferEffects(use, origin);
  const { analysis } = origin;
  analysis.budget.spend("folder entries", effects?.length ?? 0);
  for (const effect of effects ?? []) {
    analysis.effects.push(effect);
    if (effect.access === "delete") analysis.presence.set(effect.real, false);
    else if (effect.access === "create" && effect.folder) analysis.presence.set(effect.real, true);
  }
  return effects !== undefined;
}

function pathEffects(use: PathUse, origin: Origin): PathEffect[] | undefined {
  const { machine } = origin.analysis.location;
  let path = spelling(use.path);
  if (path === undefined) return undefined;
  if (path === "" || path.length > LONGEST_PATH || (isStream(path) && use.use !== "delete")) return [];
  if (use.guessed && path.startsWith("~/")) path = machine.home + path.slice(1);
  if (use.under && origin.folder)
    path = child(findRepository(origin.folder.real, machine)?.top ?? origin.folder.real, path);

  const effect = resolveUse(use.use, path, origin);
  if (!effect) return undefined;
  if (use.guessed && /\s/.test(path) && !machine.kind(effect.real)) return [];
  if (use.guessed && use.use === "read" && isNowhere(path, origin.analysis.location)) return [];
  if (use.use === "make") return [effect.folder ? { ...effect, access: "read" } : { ...effect, folder: true }];
  if (use.use === "list") return [{ ...effect, listed: true }];
  if (use.deep && effect.folder) effect.deep = use.deep;
  if (effect.deep && use.only) return [narrowed(effect, use.only)];
  if (!use.contents) return [effect];
  const all = withContents(effect, machine);
  if (use.recursive && losesWork(effect, origin.analysis)) all[0] = { ...effect, recursive: true };
  return use.contents === true ? all : named(all, use.contents);
}

/** A word such as `/api/users`, whose top folder this machine lacks, is a name of some other kind. */
function isNowhere(path: string, { machine, cwd }: CallLocation): boolean {
  const top = /^\/[^/]+/.exec(path)?.[0];
  if (top === undefined || isWindowsPath(cwd) || path.includes("..")) return false;
  return machine.kind(cwd) !== undefined && machine.kind(top) === undefined;
}

/** Whether a recursive delete may take a folder of work. One that is not there yet may be made earlier in the line. */
function losesWork({ real, folder }: PathEffect, { location: { machine, cwd }, presence }: Analysis): boolean {
  if (!folder && (machine.kind(real) || presence.get(real) || /[^/\\.]\.\w+$/.test(real))) return false;
  return !isDisposable(real, cwd, machine);
}

/** Of a partly known path, the folder is still worth judging. */
function spelling(path: Word): string | undefined {
  if (typeof path === "string") return path;
  const slash = path.prefix.lastIndexOf("/");
  return slash < 0 ? undefined : `${path.prefix.slice(0, slash)}/*`;
}

function named(effects: PathEffect[], patterns: readonly string[]): PathEffect[] {
  const matchers = patterns.map((pattern) => nameMatcher(pattern.toLowerCase()) ?? (() => true));
  return effects.filter(({ real }) =>
    matchers.some((matches) => matches(pathsLike(real).basename(real).toLowerCase())),
  );
}

function resolveUse(use: PathUse["use"], given: string, { analysis, folder, via }: Origin): PathEffect | undefined {
  const { location } = analysis;
  if (!folder && !pathsLike(location.cwd).isAbsolute(given)) return undefined;
  const start = folder?.real ?? location.cwd;
  // Here these would lead to the folders of this process, and not the command's.
  const own = mounted(given, location).replace(/^\/proc\/(self|thread-self)\/cwd(?=\/|$)/, start);
  const keepLastLink = use === "delete" && !/\/\.?$/.test(given);
  const { real, kind } = locate(location.machine, start, own, { keepLastLink });
  const path = own.includes("..") ? pastDots(own, start, analysis) : spelledFrom(folder?.path ?? start, own);
  const access = use === "read" || use === "list" ? "read" : use === "delete" ? use : kind ? "modify" : "create";
  return { kind: "path", access, path, real, folder: kind === "folder", via };
}

/** The path with links followed only as far as its last `..`, so that the rest keeps its spelling. */
function pastDots(path: string, start: string, { location }: Analysis): string {
  const names = path.split("/");
  const end = names.lastIndexOf("..") + 1;
  const base = end === 0 ? start : locate(location.machine, start, names.slice(0, end).join("/")).real;
  return spelledFrom(base, end === 0 ? path : `./${names.slice(end).join("/")}`);
}

function transferEffects(transfer: Transfer, origin: Origin): PathEffect[] | undefined {
  const { machine, cwd } = origin.analysis.location;
  const { dirname, isAbsolute } = pathsLike(cwd);
  const { use, recursive } = transfer;
  const from = spelling(transfer.from);
  const to = destination(transfer, from, origin);
  const target = to === undefined || isStream(to) ? undefined : resolveUse("write", to, origin);
  const source = from === undefined ? undefined : resolveUse(use === "move" ? "delete" : "read", from, origin);
  if (use === "move" && source) return target ? resolveMove(source, target, machine) : withContents(source, machine);

  const effects: PathEffect[] = [];
  if (source && !isStream(transfer.from))
    effects.push(recursive && source.folder ? { ...source, deep: "all" } : source);
  if (use === "link" && from !== undefined && target && !isAbsolute(from)) {
    // A symbolic link's text is read from the folder that holds the link.
    const meant = resolveUse("read", child(dirname(target.path), from), origin);
    if (meant) effects.splice(0, 1, meant);
  }
  if (!target) return effects.length > 0 ? effects : undefined;
  if (!source?.folder || !recursive) return [...effects, target];
  const placed = resolveMove(source, target, machine).filter(
    ({ access }) => access === "create" || access === "modify",
  );
  return [...effects, ...placed];
}

function destination({ to, into }: Transfer, from: string | undefined, origin: Origin): string | undefined {
  const path = spelling(to);
  if (path === undefined || into === false) return path;
  const there = resolveUse("read", path, origin);
  const isFolder = into || path.endsWith("/") || there?.folder || origin.analysis.presence.get(there?.real ?? "");
  return isFolder
    ? `${path.replace(/\/$/, "")}/${pathsLike(origin.analysis.location.cwd).basename(from ?? "*")}`
    : path;
}
