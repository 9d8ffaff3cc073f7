import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Skill, Skills } from "#agent/tools/services.ts";
import { within } from "#guards/paths.ts";
import { decodeText } from "#guards/text.ts";
import { readFrontMatter } from "../front-matter.ts";
import { readStart } from "./discover.ts";

type Guards = Parameters<Skills["read"]>[2];

const MOST_KB = 256;
const MOST_LISTED = 50;
const UNLISTED = /^\.|^node_modules$|^__pycache__$/;

export function readSkill(skill: Skill, file: string | undefined, guards: Guards): string {
  if (file) return textOf(skill, file, guards);
  const { body } = readFrontMatter(textOf(skill, skill.main, guards));
  return `${body}\n\n[This skill lives in ${skill.folder}.${fileList(skill, guards)}]`;
}

function textOf(skill: Skill, file: string, guards: Guards): string {
  const real = realFile(skill, file);
  if (!real) {
    throw new Error(
      `The skill ${skill.name} has no file ${JSON.stringify(file)} inside its folder.${fileList(skill, guards)}`,
    );
  }
  if (!mayGive(skill, real, guards)) {
    throw new Error(
      `The guards do not let ${real} be read unasked. Use read_file, which can ask, or go on without it.`,
    );
  }
  const bytes = readStart(real, MOST_KB * 1024);
  const text = decodeText(bytes);
  if (text.includes("\0")) throw new Error(`${real} is not text. Give its path to a tool or command that can use it.`);
  if (skill.repository) guards.didRead(real);
  return statSync(real).size > bytes.length ? `${text}\n[… cut at ${MOST_KB} KB. The rest is in ${real}.]` : text;
}

function mayGive({ repository, astray }: Skill, real: string, guards: Guards): boolean {
  return !repository || (!astray && guards.mayRead(real));
}

/** Undefined unless it is a plain file inside the skill, once links are followed. */
function realFile({ folder, main, repository }: Skill, file: string): string | undefined {
  try {
    const real = realpathSync(resolve(folder, file));
    // Those who keep their settings in a repository of dot-files often link each file from there.
    const isUsersOwn = !repository && file === main;
    return (isUsersOwn || within(folder, real) !== undefined) && statSync(real).isFile() ? real : undefined;
  } catch {
    return undefined;
  }
}

function fileList(skill: Skill, guards: Guards): string {
  const names: string[] = [];
  for (const name of namesUnder(skill.folder)) {
    const real = name === skill.main ? undefined : realFile(skill, name);
    if (real && mayGive(skill, real, guards)) names.push(name);
    if (names.length > MOST_LISTED) break;
  }
  if (names.length === 0) return "";
  const more = names.length > MOST_LISTED ? ", and more" : "";
  return ` Its other files, for skill({ name, file }): ${names.slice(0, MOST_LISTED).join(", ")}${more}`;
}

/** The shallow ones first. Links to folders are not followed. */
function* namesUnder(folder: string): Generator<string> {
  const waiting = [""];
  for (const inner of waiting) {
    for (const entry of entriesIn(join(folder, inner))) {
      if (entry.isDirectory()) waiting.push(join(inner, entry.name));
      else yield join(inner, entry.name);
    }
  }
}

function entriesIn(folder: string) {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter(({ name }) => !UNLISTED.test(name)).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
