import type { Word } from "../../effect.ts";
import { known, startOf, textOf, unknownWord } from "../options.ts";
import { type Inner, type PathUse, type Usage, uses } from "../usage.ts";

const RUNS = /^-(exec|ok)(dir)?$/;
const WRITES = /^-(fprint0?|fprintf|fls)$/;
const READS = /^-([ac]?newer|newer[aBcm]{2}|samefile|files0-from)$/;
const VALUED =
  /^-(i?(name|path|regex|lname|wholename)|x?type|(max|min)depth|[acm](time|min)|newer.t|size|perm|user|group|printf|regextype)$/;

/** `words` with a placeholder such as `{}` made unknown. */
export function withPlaceholder(words: readonly Word[], mark: string, prefix: string, many: boolean): Word[] {
  return words.map((word) => {
    const at = startOf(word).indexOf(mark);
    return at < 0 ? word : unknownWord(textOf(word), startOf(word).slice(0, at) + prefix, many);
  });
}

/** Whether xargs, find or the like fills the word in, and not the shell. */
export function isSupplied(word: Word): boolean {
  return typeof word !== "string" && (word.source === "(its input)" || !/[$`*?[(~]/.test(word.source));
}

export const SHOWS_CONTENTS = ["cat", "head", "tail", "grep", "egrep", "fgrep", "nl", "cut", "diff", "cmp"];

export function findUsage(args: readonly Word[]): Usage {
  let at = 0;
  while (/^-([HLPEXdsx-]|O\d)$/.test(known(args[at]) ?? "")) at++;
  const first = at;
  while (at < args.length && !/^(-.|[(!]$)/.test(startOf(args[at] ?? ""))) at++;
  const roots = at > first ? args.slice(first, at) : ["."];
  const expression = args.slice(at);
  // A command that it runs gets the paths only then, so the roots stand for what that reads.
  const runs = expression.some((word) => RUNS.test(known(word) ?? ""));
  let paths: PathUse[] = uses(runs ? "read" : "list", roots);
  const inner: Inner[] = [];
  let changes: string | undefined;

  for (; at < args.length; at++) {
    const test = known(args[at]) ?? "";
    if (VALUED.test(test)) at++;
    else if (READS.test(test)) paths.push({ use: "read", path: args[++at] ?? "" });
    else if (WRITES.test(test)) {
      changes = `${test} writes a file`;
      paths.push({ use: "write", path: args[++at] ?? "" });
    } else if (test === "-delete" && !changes?.startsWith(test)) {
      changes = "-delete deletes files";
      paths = [...paths, ...uses("delete", roots, { contents: namesIn(expression, test) })];
    } else if (RUNS.test(test)) {
      const start = ++at;
      while (at < args.length && args[at] !== ";" && !(args[at] === "+" && args[at - 1] === "{}")) at++;
      const elsewhere = test.endsWith("dir");
      const root = roots.length === 1 ? (roots[0] ?? "") : "";
      const prefix = elsewhere ? "./" : typeof root === "string" ? root.replace(/(?<=[^/])$/, "/") : root.prefix;
      const words = withPlaceholder(args.slice(start, at), "{}", prefix, args[at] === "+");
      if (test !== "-exec") changes ??= `${test} runs a command`;
      if (SHOWS_CONTENTS.includes(known(words[0]) ?? "")) {
        const names = namesIn(expression, test);
        const only =
          names !== true && !expression.includes("-iname") && !/[[\\]/.test(names.join()) ? names : undefined;
        paths = [...paths, ...uses("read", roots, { deep: "all", only })];
      }
      if (words.length > 0)
        inner.push({ run: { words }, lead: ["find", test], folder: elsewhere ? unknownWord("{}") : undefined });
    }
  }
  return { changes, paths, inner, verbs: paths.some(({ use }) => use === "delete") ? ["delete"] : [] };
}

/** Patterns of which every file that reaches `action` matches one. True when any file may be found. */
function namesIn(expression: readonly Word[], action: string): string[] | true {
  const tests = expression.slice(0, expression.indexOf(action));
  const negatesGroup = tests.some((word, at) => word === "(" && (tests[at - 1] === "!" || tests[at - 1] === "-not"));
  if (negatesGroup || tests.includes(",") || expression.lastIndexOf(action) > tests.length) return true;
  const names: (string | undefined)[] = [undefined];
  for (const [at, word] of tests.entries()) {
    const negated = tests[at - 1] === "!" || tests[at - 1] === "-not";
    if (word === "-o" || word === "-or") names.push(undefined);
    else if ((word === "-name" || word === "-iname") && !negated) names[names.length - 1] ??= known(tests[at + 1]);
  }
  return names.every((name) => name !== undefined) ? names : true;
}
