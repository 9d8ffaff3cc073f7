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
const REMOVES_TREE = new RegExp(String.raw`\b(?:rmtree|rm_rf|rmSync(?=[^)]{0,200}recursive))\s*\(${TEXT}[,)]`, "g");

/** What code given on the command line plainly runs or deletes. All else that it does stays unknown. */
export function inlineCode(code: readonly Word[]): { inner: Inner[]; paths: PathUse[] } {
  const found = (pattern: RegExp): string[] =>
    code.flatMap((word) =>
      [...(known(word) ?? "").matchAll(pattern)].map(([, double, single]) => double ?? single ?? ""),
    );
  return {
    inner: found(RUNS).map((line) => ({ run: { line }, launched: true })),
    paths: uses("delete", found(REMOVES_TREE), { contents: true, recursive: true }),
  };
}
