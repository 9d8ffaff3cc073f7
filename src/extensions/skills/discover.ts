// Finds skills. This runs at every start, so it reads no more than the head of each SKILL.md.
import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Skill } from "#agent/tools/services.ts";
import { projectFolders } from "#config/imported-files.ts";
import { codeOf, messageOf } from "#guards/errors.ts";
import { within } from "#guards/paths.ts";
import { decodeText } from "#guards/text.ts";
import { shortened } from "#text/printable.ts";
import { readFrontMatter } from "../front-matter.ts";
import type { ExtensionPlace } from "../place.ts";

/** A folder of skills. */
export interface SkillFolder {
  path: string;
  /** Set for a workspace's skills: no link may lead out of this folder. */
  repository?: string;
}

const WORKSPACE_FOLDERS = [".agent/skills", ".agents/skills", ".claude/skills"];
const HOME_FOLDERS = [".agents/skills", ".claude/skills"];
const MAIN = /^skill\.md$/i;
const HEAD_BYTES = 16 * 1024;
const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;

/** The user's first, then the workspace's from near to far, then those that the user shares with other agents. */
export function skillFolders({
  folders,
  workspaceConfig,
  skillFolders: named = [],
  warn,
}: ExtensionPlace): SkillFolder[] {
  for (const path of named.filter((folder) => !existsSync(folder)))
    warn(`skill_folders names ${path}, which does not exist. Mend it in settings.json.`);
  const shared = HOME_FOLDERS.map((folder) => join(folders.home, folder));
  const own = [join(folders.config, "skills"), ...named].map((path) => ({ path }));
  const holders = workspaceConfig ? projectFolders(folders.workspace) : [];
  const paths = holders.flatMap((holder) => WORKSPACE_FOLDERS.map((parent) => join(holder, parent)));
  const projects = paths.filter((path) => !shared.includes(path)).map((path) => ({ path, repository: holders.at(-1) }));
  return [...own, ...projects, ...shared.map((path) => ({ path }))];
}

export function skillsIn({ path, repository }: SkillFolder, { folders: { workspace }, warn }: ExtensionPlace): Skill[] {
  const leavingOut = <Item>(subject: string, find: () => Item[]): Item[] => {
    try {
      return find();
    } catch (error) {
      if (codeOf(error) !== "ENOTDIR") warn(`${subject} was left out of the skills: ${messageOf(error)}.`);
      return [];
    }
  };
  if (!existsSync(path)) return [];
  const folders = leavingOut(path, () => readdirSync(path).sort()).map((name) => join(path, name));
  return folders.flatMap((folder) => leavingOut(folder, () => skillIn(folder, workspace, repository)));
}

/** None when the folder holds no SKILL.md. */
function skillIn(given: string, workspace: string, repository: string | undefined): Skill[] {
  const main = readdirSync(given)
    .sort()
    .find((name) => MAIN.test(name));
  if (!main) return [];
  const folder = realpathSync(given);
  const file = realpathSync(join(folder, main));
  if (repository) requireContained(repository, folder, file);
  if (!statSync(file).isFile()) throw new Error(`its ${main} is not a file`);
  const { fields, body } = readFrontMatter(decodeText(readStart(file, HEAD_BYTES)));
  const name = oneLine(fields.name, LONGEST_NAME) || oneLine(basename(given), LONGEST_NAME);
  const description = oneLine(fields.description || firstSentences(body), LONGEST_DESCRIPTION);
  const manual = /^(true|yes)$/i.test(String(fields["disable-model-invocation"]));
  const astray = repository !== undefined && within(workspace, folder) === undefined && !isInSkillFolder(folder);
  return [{ name, description, folder, main, repository, astray, manual }];
}

/** Whether its real path is in a folder of skills. If not, a link could expose the rest of the repository. */
function isInSkillFolder(folder: string): boolean {
  return WORKSPACE_FOLDERS.some((parent) => dirname(folder).endsWith(join("/", parent)));
}

/** The description reaches the model before any guard is asked, so it may come from no file but a SKILL.md. */
function requireContained(repository: string, folder: string, file: string): void {
  if (within(repository, folder) === undefined) {
    throw new Error("a link leads out of the repository. Link it from skills/ in the config folder instead");
  }
  if (within(folder, file) === undefined || !MAIN.test(basename(file))) {
    throw new Error("its SKILL.md is a link to another file. Link the whole folder, or copy the file in");
  }
}

/** The first line of prose, or failing that the title. */
export function firstSentences(body: string): string {
  const lines = body.split("\n").filter((line) => /[\p{L}\p{N}]/u.test(line));
  return lines.find((line) => !line.startsWith("#")) ?? lines[0]?.replace(/^#+/, "") ?? "";
}

function oneLine(value: string | string[] | undefined, most: number): string {
  return shortened([value ?? ""].flat().join(", "), most);
}

/** The first `most` bytes of a file, or all of a shorter one. */
export function readStart(path: string, most: number): Uint8Array {
  const file = openSync(path, "r");
  try {
    const bytes = new Uint8Array(most);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
