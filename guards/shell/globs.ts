// Patterns here are the shell's, with a backslash before each character that was quoted.
import { locate } from "../links.ts";
import type { Machine } from "../machine.ts";
import type { Budget } from "./context.ts";

const MOST_MATCHES = 5000;
const LONGEST_PATTERN = 4096;
const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|./gsu;
const CLASSES: Record<string, string> = {
  alpha: "\\p{L}",
  alnum: "\\p{L}\\d",
  digit: "\\d",
  lower: "\\p{Ll}",
  upper: "\\p{Lu}",
  space: "\\s",
  blank: " \\t",
  punct: "\\p{P}\\p{S}",
  xdigit: "\\da-fA-F",
};

export function quoteGlob(text: string): string {
  return text.replace(/[\\*?[\]!^-]/g, "\\$&");
}

export function isGlob(pattern: string): boolean {
  const bare = pattern.replace(/\\./gs, "_");
  return /[*?]/.test(bare) || (bare.includes("[") && bare.lastIndexOf("]") > bare.indexOf("[") + 1);
}

/** The paths that match, in order. Undefined when there are too many, or they cannot be told. */
export function expandGlob(pattern: string, cwd: string, machine: Machine, budget: Budget): string[] | undefined {
  if (pattern.length > LONGEST_PATTERN) return undefined;
  const segments = pattern.split("/");
  let found = [""];
  for (const [index, segment] of segments.entries()) {
    const end = index < segments.length - 1 ? "/" : "";
    if (!isGlob(segment)) {
      found = found.map((path) => path + segment.replace(/\\(.)/gs, "$1") + end);
      continue;
    }
    const matches = nameMatcher(segment);
    if (!matches) return undefined;
    const dotted = segment.startsWith(".");
    const next: string[] = [];
    for (const path of found) {
      const entries = machine.list(locate(machine, cwd, path).real);
      budget.spend("folder entries", entries.length + 20);
      for (const { name, kind } of entries) {
        if ((dotted || !name.startsWith(".")) && !(end && kind === "file") && matches(name))
          next.push(path + name + end);
      }
      if (next.length > MOST_MATCHES) return undefined;
    }
    found = next;
  }
  if (!isGlob(segments.at(-1) ?? "")) found = found.filter((path) => exists(path, cwd, machine));
  budget.spend("expanded words", found.length);
  return found.sort();
}

function exists(path: string, cwd: string, machine: Machine): boolean {
  if (path.endsWith("/")) return locate(machine, cwd, path).kind === "folder";
  return locate(machine, cwd, path, { keepLastLink: true }).kind !== undefined;
}

/** Goes back only to the last star, where a regular expression could take for ever. */
export function nameMatcher(pattern: string): ((name: string) => boolean) | undefined {
  if (pattern.length > LONGEST_PATTERN || /\[[.=]|(\[[^\]]*){9}/.test(pattern)) return undefined;
  let tests: ("*" | RegExp)[];
  try {
    tests = (pattern.match(TOKEN) ?? []).map((token) =>
      token === "*" ? token : new RegExp(characterTest(token), "su"),
    );
  } catch {
    return undefined;
  }
  return (name) => {
    const characters = [...name];
    let next = 0;
    let star: { next: number; at: number } | undefined;
    for (let at = 0; at < characters.length; ) {
      const test = tests[next];
      if (test === "*") {
        star = { next: ++next, at };
      } else if (test?.test(characters[at] ?? "")) {
        next++;
        at++;
      } else if (star) {
        next = star.next;
        at = ++star.at;
      } else return false;
    }
    return tests.slice(next).every((test) => test === "*");
  };
}

function characterTest(token: string): string {
  const exactly = (character: string): string => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
  if (token === "?") return ".";
  if (token.length > 1 && token.startsWith("\\")) return exactly(token.slice(1));
  if (token.length === 1 || !token.startsWith("[")) return exactly(token);
  const negated = /^\[[!^]/.test(token);
  const members = token.slice(negated ? 2 : 1, -1).replace(/\[:(\w+):\]|\\(.)|[^-]/gsu, (all, name, escaped) => {
    if (name && !Object.hasOwn(CLASSES, name)) throw new Error(`unknown class ${name}`);
    return CLASSES[name] ?? exactly(escaped ?? all);
  });
  return `[${negated ? "^" : ""}${members}]`;
}
