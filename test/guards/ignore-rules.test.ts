import { expect, test } from "bun:test";
import { join } from "node:path";
import fc from "fast-check";
import { IgnoreRules } from "#guards/ignore-rules.ts";
import { scratch } from "../support/scratch.ts";

const FOLDERS = ["a", "a/b", "a/b/a", "a/[b]", "b", "b/A"];
const FILES = ["", ...FOLDERS].flatMap((folder) => ["x", "X", "x.log", "é y"].map((name) => join(folder, name)));
const HOLDERS = [".git/info/exclude", ".gitignore", "a/.gitignore", "a/b/.gitignore"];

const name = fc.constantFrom("a", "A", "b", "x", "*", "**", "*.log", "?", "[a-b]", "[!a]", "\\[b]", "é*");
const pattern = fc
  .tuple(
    fc.constantFrom("", "", "!", "/", "!/"),
    fc.array(name, { minLength: 1, maxLength: 3 }),
    fc.constantFrom("", "", "/", " "),
  )
  .map(([start, names, end]) => start + names.join("/") + end);
const ignoreFile = fc
  .tuple(
    fc.array(fc.oneof({ arbitrary: pattern, weight: 9 }, fc.constantFrom("", "# x")), { maxLength: 4 }),
    fc.constantFrom("\n", "\r\n"),
  )
  .map(([lines, end]) => lines.map((line) => line + end).join(""));

test("the same paths are ignored as by git check-ignore", () => {
  const { root, env, write } = scratch(Object.fromEntries(FILES.map((file) => [file, ""])));
  const git = (args, stdin = "") =>
    Bun.spawnSync(["git", ...args], { cwd: root, env, stdin: Buffer.from(stdin) }).stdout.toString();
  git(["init"]);
  const paths = [...FOLDERS, ...FILES];
  const property = fc.property(fc.tuple(...HOLDERS.map(() => ignoreFile)), (texts) => {
    write(Object.fromEntries(HOLDERS.map((holder, at) => [holder, texts[at]])));
    const rules = ["", "", "a", "a/b"].reduce(
      (outer, folder, at) => outer.with(join(root, folder), texts[at]),
      new IgnoreRules(),
    );
    const byGit = git(["-c", "core.ignoreCase=false", "check-ignore", "-z", "--stdin"], paths.join("\0"));
    expect(paths.filter((path) => rules.ignores(join(root, path), FOLDERS.includes(path)))).toEqual(
      byGit.split("\0").slice(0, -1),
    );
  });
  const examples = [[["", "b/\n", "!b/\n", ""]], [["", "a/\n", "!x\n", ""]], [["", "\\[b]\n", "!\\[b]\n", ""]]];
  fc.assert(property, { seed: 1, numRuns: 300, examples });
});
