// Commands that another command has run on another machine or in a container, and those inside inline code.
import type { Word } from "../../effect.ts";
import { Arguments, known, list, textOf } from "../options.ts";
import { type Inner, type PathUse, uses } from "../usage.ts";

const CONTAINER_EXEC = {
  valued: list("-e -u -w --env --env-file --user --workdir --index --detach-keys"),
  ordered: true,
  exact: true,
};

/** The remote shell reads the words again, joined by spaces. */
export function sshCommand(words: readonly Word[]): Inner[] {
  if (words.length === 0) return [{ run: "input", remote: true }];
  const line = words.map((word) => known(word) ?? textOf(word).replace(/^"(.*)"$/s, "$1")).join(" ");
  return [{ run: { line }, remote: true }];
}

/** The last of the arguments, which run in a container. */
export function containerCommand(name: string, args: readonly Word[]): readonly Word[] {
  const at = args.indexOf("exec");
  if (at < 0) return [];
  let words: readonly Word[] = [];
  if (/^(docker|podman|nerdctl)(-compose)?$/.test(name))
    words = new Arguments(args.slice(at + 1), CONTAINER_EXEC).operands.slice(1);
  else if ((name === "kubectl" || name === "oc") && args.includes("--")) words = args.slice(args.indexOf("--") + 1);
  return words;
}

const TEXT = String.raw`\s*(?:"([^"\\$]*)"|'([^'\\]*)')\s*`;
const RUNS = new RegExp(
  String.raw`(?:\b(?:system|popen|shell_exec|execSync|subprocess\.\w+)|child_process['"]\)\.exec)\s*\(${TEXT}[,)]`,
  "g",
);
const RUNS_IN_PERL = new RegExp(
  String.raw`(?<![.\w])(?:system(?!\s*\()|exec\s*\(?)${TEXT}(?:[;)]|$)|\x60([^\x60$#\\]*)\x60`,
  "g",
);
const RUNS_WORDS = /\bsubprocess\.\w+\(\s*\[((?:(?:"[^"\\]*"|'[^'\\]*')[\s,]*)+)\]/g;
const REMOVES_TREE = new RegExp(String.raw`\b(?:rmtree|rm_rf|rmSync(?=[^)]{0,200}recursive))\s*\(${TEXT}[,)]`, "g");
const LONGEST_CODE = 20_000;

/** What code given on the command line plainly runs or deletes. All else that it does stays unknown. */
export function inlineCode(code: readonly Word[], isPerlOrRuby = false): { inner: Inner[]; paths: PathUse[] } {
  const text = code.map((word) => known(word)?.slice(0, LONGEST_CODE)).join("\n");
  const found = (pattern: RegExp, source = text): string[] =>
    [...source.matchAll(pattern)].map(([, ...groups]) => groups.join(""));
  const lines = [...found(RUNS), ...(isPerlOrRuby ? found(RUNS_IN_PERL) : [])].map((line) => ({ line }));
  const lists = found(RUNS_WORDS).map((items) => ({ words: found(/"([^"]*)"|'([^']*)'/g, items) }));
  return {
    inner: [...lines, ...lists].map((run) => ({ run, launched: true })),
    paths: uses("delete", found(REMOVES_TREE), { contents: true, recursive: true }),
  };
}
