// Patterns in .gitignore syntax, as regular expressions. The libraries for this cache every path they see and
// refuse paths outside their folder; a guard sees any path, for as long as a session lasts.
import { folded } from "../names.ts";
import { pathsLike, withSlashes } from "../paths.ts";
import { isWindowsPath } from "../windows/paths.ts";
import { escapeRegExp } from "./wildcards.ts";

/** Tests an absolute path. */
export type PathMatcher = (path: string, folder: boolean) => boolean;

export interface Anchors {
  /** The folder that patterns are relative to. */
  base: string;
  /** Folders that a pattern can start with, by the name it uses: `~`, `$CONFIG`. */
  places: Readonly<Record<string, string>>;
  caseless: boolean;
  /** Whether a bare name, such as `*.pem`, also matches outside `base`. */
  anywhere: boolean;
  /** Whether `/name/…` may also mean the absolute path, beside the one under `base`. */
  mayBeAbsolute(name: string): boolean;
}

/** As in .gitignore, a pattern covers all that is under what it matches, and a later `!pattern` takes paths back. */
export function pathMatcher(patterns: readonly string[], given: Anchors): PathMatcher {
  const { caseless } = given;
  const anchors = caseless ? foldedAnchors(given) : given;
  const lastFirst = patterns.toReversed().map((pattern) => {
    const negated = pattern.startsWith("!");
    const source = patternSource(plainPattern(negated ? pattern.slice(1) : pattern, anchors), anchors);
    return { negated, regex: new RegExp(source, caseless ? "is" : "s") };
  });
  return (path, folder) => {
    const spelled = folder ? `${slashed(path)}/` : slashed(path);
    const subject = caseless ? folded(spelled) : spelled;
    for (const { negated, regex } of lastFirst) if (regex.test(subject)) return !negated;
    return false;
  };
}

function foldedAnchors(anchors: Anchors): Anchors {
  const places = Object.entries(anchors.places).map(([name, folder]) => [name, folded(folder)]);
  return { ...anchors, base: folded(anchors.base), places: Object.fromEntries(places) };
}

/** For each pattern that starts from a certain folder, the path up to its first wildcard. */
export function fixedFolders(patterns: readonly string[], { base, places }: Anchors): string[] {
  const { join, resolve } = pathsLike(base);
  return patterns.flatMap((pattern) => {
    const [first = "", ...rest] = pattern.replace(/[^/]*[*?[{].*|^\/(?=\/)/gs, "").split("/");
    if (Object.hasOwn(places, first)) return join(places[first] ?? "", ...rest).replace(/(?<=.)[/\\]$/, "");
    if (first === "" && rest[0]) return resolve("/", ...rest);
    return first === ".." ? resolve(base, first, ...rest) : [];
  });
}

/** Whether one of these patterns could match something inside `folder`. It may say yes when none does. */
export function reachesInto(patterns: readonly string[], folder: string, anchors: Anchors): boolean {
  const { base } = anchors;
  const fold = (path: string): string => `${slashed(anchors.caseless ? folded(path) : path)}/`;
  return patterns.some((written) => {
    const pattern = plainPattern(written, anchors);
    if (!pattern.replace(/\/+$/, "").includes("/") || pattern.startsWith("**/")) return true;
    const relative = pathsLike(base).join(base, pattern.replace(/[^/]*[*?[{\\].*/s, ""));
    const starts = [relative, ...fixedFolders([pattern], anchors)].map(fold);
    return starts.some((start) => start.startsWith(fold(folder)) || fold(folder).startsWith(start));
  });
}

/**
 * Regular expressions for the names at which these patterns could end. Whether they match a file or folder of any
 * other name depends only on the folder that holds it.
 */
export function lastNames(patterns: readonly string[], given: Anchors): string[] {
  const { base, places } = given.caseless ? foldedAnchors(given) : given;
  const { basename, resolve } = pathsLike(base);
  return patterns.flatMap((pattern) => {
    const names = plainPattern(pattern.replace(/^!/, ""), given).split("/");
    const [first = ""] = names;
    const last = names.findLast((name) => name !== "" && name !== "." && name !== "**");
    const place = Object.hasOwn(places, first) ? places[first] : undefined;
    const folders = [base, place ?? base, resolve(base, ...names.slice(0, names.lastIndexOf("..") + 1))];
    // `dir/{,a}` can end after the slash of `dir/`.
    const anyName = last === undefined || /[{,][,}]/.test(last);
    return [...folders.map((folder) => literal(basename(folder))), nameSource(anyName ? "*" : last)];
  });
}

/** On Windows a backslash separates names, unless it escapes a sign as in `\[id\]`, and `//c/` is a drive. */
function plainPattern(written: string, { base, caseless }: Anchors): string {
  const pattern = caseless ? folded(written) : written;
  if (!isWindowsPath(base)) return pattern;
  return pattern.replace(/\\(?![[\]{}!# ])/g, "/").replace(/^\/\/([a-z])(?=\/)/i, "$1:");
}

function patternSource(pattern: string, anchors: Anchors): string {
  const foldersOnly = pattern.endsWith("/");
  const body = pattern.replace(/\/+$/, "");
  const end = foldersOnly ? "/" : "(?:/|$)";
  const base = literal(anchors.base);
  if (body !== "" && body !== "." && body !== ".." && !body.includes("/") && !Object.hasOwn(anchors.places, body)) {
    return floating(`/${nameSource(body)}${end}`, base, anchors);
  }

  const names = body.split("/").filter((name) => name !== "" && name !== ".");
  const [first = ""] = names;
  if (first === "**" && !body.startsWith("/")) return floating(namesSource(names.slice(1)) + end, base, anchors);
  if (Object.hasOwn(anchors.places, first) && body.startsWith(first)) {
    return `^${literal(anchors.places[first] ?? "")}${namesSource(names.slice(1))}${end}`;
  }
  const root = rootSource(anchors);
  if (body.startsWith("//")) return `^${root}${namesSource(names)}${end}`;
  const ups = names.lastIndexOf("..") + 1;
  const folder = literal(pathsLike(anchors.base).resolve(anchors.base, ...names.slice(0, ups)));
  const absolute = body.startsWith("/") && first !== "" && !/[*?[{]/.test(first) && anchors.mayBeAbsolute(first);
  if (/^[a-z]:$/i.test(first)) return `^${first}${namesSource(names.slice(1))}${end}`;
  return `^(?:${folder}${absolute && ups === 0 ? `|${root}` : ""})${namesSource(names.slice(ups))}${end}`;
}

/** What may stand before an absolute pattern: any drive on Windows, and on macOS the folder that really holds `/etc`. */
function rootSource({ base, caseless }: Anchors): string {
  if (isWindowsPath(base)) return "(?:[a-z]:|/)";
  return caseless ? "(?:/private(?=/(?:etc|tmp|var)(?:/|$)))?" : "";
}

/** Matches at any depth. The folders above the base never count: a project may live under a `private` folder. */
function floating(source: string, base: string, { anywhere }: Anchors): string {
  // `[^/]*` is a drive, where there are drives.
  const start = anywhere ? `(?:${base}(?=/)|(?!${base}(?:/|$))[^/]*)` : base;
  return `^${start}(?:/.*)?${source}`;
}

/** A last `**` adds nothing to the folder before it, so `dir/**` covers `dir` itself. */
function namesSource(names: readonly string[]): string {
  const kept = names.slice(0, names.findLastIndex((name) => name !== "**") + 1);
  return kept.map((name) => (name === "**" ? "(?:/.*)?" : `/${nameSource(name)}`)).join("");
}

/** One name's glob. `{a,b}` is not .gitignore syntax, but whoever writes it means either. */
function nameSource(glob: string): string {
  const source = glob.replace(/\\.|\*+|\?|\[[!^]?\]?[^\]]*\]|\{[^{}]*,[^{}]*\}|./gs, (token) => {
    if (token.startsWith("*")) return "[^/]*";
    if (token === "?") return "[^/]";
    if (token.length === 1) return escapeRegExp(token);
    if (token.startsWith("\\")) return escapeRegExp(token.slice(1));
    if (token.startsWith("[")) return classSource(token);
    return `(?:${token.slice(1, -1).split(",").map(nameSource).join("|")})`;
  });
  // A name is never empty, so `dir/*` leaves `dir` itself alone.
  return /^\*+$/.test(glob) ? "[^/]+" : source;
}

function classSource(token: string): string {
  const negated = token[1] === "!" || token[1] === "^";
  const members = token.slice(negated ? 2 : 1, -1).replace(/[\\\]^[]/g, "\\$&");
  const source = `(?!/)[${negated ? "^" : ""}${members}]`;
  try {
    new RegExp(source);
    return source;
  } catch {
    // A backward range, as in a folder named `[user-id]`.
    return escapeRegExp(token);
  }
}

function literal(folder: string): string {
  return escapeRegExp(slashed(folder));
}

/** With forward slashes and none at the end, so that the root is "". */
function slashed(path: string): string {
  const forward = withSlashes(path);
  return forward.endsWith("/") ? forward.slice(0, -1) : forward;
}
