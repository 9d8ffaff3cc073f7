import { readdirSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import { nearest } from "#guards/nearest.ts";
import { type Fixture, makeFixture, TASK_FILE } from "./fixture.ts";
import { FIXTURES } from "./generated/fixtures.ts";
import { readTree, type TreeFile } from "./tree.ts";

/** Each word is a built-in's name, a fixture's folder, or a folder of fixtures. No words means every built-in. Sorted by name. */
export function findFixtures(words: readonly string[]): Fixture[] {
  const found = [...new Set(words.length > 0 ? words : Object.keys(FIXTURES))].flatMap(fixturesNamed);
  const twice = found.find(({ name }, at) => found.findIndex((other) => other.name === name) !== at);
  if (twice) throw new ConfigError(`Two fixtures are called ${twice.name}. Rename one's folder, or leave it out.`);
  return found.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function fixturesNamed(word: string): Fixture[] {
  if (Object.hasOwn(FIXTURES, word)) {
    const file = (text: string): TreeFile => ({ bytes: Buffer.from(text), kind: "file" });
    const files = Object.entries(FIXTURES[word] ?? {}).map(([path, text]) => [path, file(text)] as const);
    return [makeFixture(word, word, new Map(files))];
  }
  if (!isFolder(word)) {
    const meant = nearest(word, [...Object.keys(FIXTURES), "list", "merge"]);
    const cure = meant ? `Did you mean ${meant}?` : "cst-ptc eval list names the built-in ones.";
    throw new ConfigError(`${word} is neither a built-in fixture nor a folder. ${cure}`);
  }
  const inner = readdirSync(word)
    .filter((name) => !name.startsWith("."))
    .map((name) => join(word, name))
    .filter(isFolder);
  if (!hasTask(word) && !inner.some(hasTask)) {
    throw new ConfigError(
      `There is no TASK.md in ${word}, nor in the folders directly under it. Write the task in one.`,
    );
  }
  // Every folder of a collection counts, so that one with a misnamed task is reported and not passed over.
  const folders = hasTask(word) ? [word] : inner;
  return folders.map((folder) => makeFixture(basename(resolve(folder)), folder, readTree(folder)));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function hasTask(folder: string): boolean {
  return readdirSync(folder).some((name) => TASK_FILE.test(name));
}
