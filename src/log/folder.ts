// `.agent/sessions`. It may have come with a cloned repository, so no link in it is ever followed.
import { closeSync, constants, fstatSync, lstatSync, mkdirSync, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { codeOf, messageOf } from "#guards/errors.ts";
import { LogError } from "./log.ts";

/** Where sessions are kept: their logs in the workspace, and their marks in the user's data folder. */
export interface SessionPlace {
  workspace: string;
  data: string;
}

export const SESSIONS = ".agent/sessions";

/** It hides itself too, so that a first run leaves `git status` clean. */
const GITIGNORE = `# cst-ptc's state. Policies and extensions in this folder are meant to be committed.
/.gitignore
/sessions/
/metrics/
/permissions.json
`;

/** Random from its first character, so that a short prefix names it. It is no secret. */
export function newSessionId(): string {
  return Math.floor(Math.random() * 2 ** 48)
    .toString(16)
    .padStart(12, "0");
}

export function logPath(workspace: string, id: string): string {
  return join(workspace, SESSIONS, `${id}.jsonl`);
}

/** Makes each missing step of `folder`, and gives its full path. */
export function makeFolder(workspace: string, folder: string): string {
  let path = workspace;
  for (const name of folder.split("/")) {
    path = join(path, name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found?.isSymbolicLink()) throw new Error(`${path} is a link`);
    if (!found) mkdirSync(path, { recursive: true });
  }
  return path;
}

/** Whether `folder` is there, with no link on the way. */
export function hasFolder(workspace: string, folder: string): boolean {
  let path = workspace;
  return folder.split("/").every((name) => {
    path = join(path, name);
    return lstatSync(path, { throwIfNoEntry: false })?.isDirectory();
  });
}

export function createLog(workspace: string, id: string): number {
  makeFolder(workspace, SESSIONS);
  try {
    writeFileSync(join(workspace, ".agent", ".gitignore"), GITIGNORE, { flag: "wx" });
  } catch {
    // It is there already, or else the log fails too and says why.
  }
  return openSync(logPath(workspace, id), "ax", 0o600);
}

export function openLog(workspace: string, id: string, access: "read" | "append"): number {
  const { O_RDONLY, O_RDWR, O_APPEND, O_NOFOLLOW, O_NONBLOCK } = constants;
  const path = logPath(workspace, id);
  try {
    // Windows has no O_NOFOLLOW.
    if (!O_NOFOLLOW && lstatSync(path).isSymbolicLink()) throw new Error("it is a link");
    const file = openSync(path, (access === "read" ? O_RDONLY : O_RDWR | O_APPEND) | O_NOFOLLOW | O_NONBLOCK);
    if (fstatSync(file).isFile()) return file;
    closeSync(file);
    throw new Error("it is not a plain file");
  } catch (error) {
    const cure = codeOf(error) === "ENOENT" ? "See cst-ptc -L for those that are left." : "Check its permissions.";
    throw new LogError(`Cannot open the session ${path} (${messageOf(error)}). ${cure}`);
  }
}

export function storedIds(workspace: string): string[] {
  if (!hasFolder(workspace, SESSIONS)) return [];
  const files = readdirSync(join(workspace, SESSIONS), { withFileTypes: true }).filter((file) => file.isFile());
  return files.flatMap(({ name }) => /^([\w-]+)\.jsonl$/.exec(name)?.[1] ?? []);
}

/** The one id that starts with `prefix`. */
export function findSession(workspace: string, prefix: string): string {
  const ids = storedIds(workspace).filter((id) => prefix && id.startsWith(prefix));
  if (ids.includes(prefix)) return prefix;
  const [id] = ids;
  if (!id) {
    const folder = join(workspace, SESSIONS);
    throw new LogError(`No session in ${folder} starts with ${prefix}. Check the id with cst-ptc -L, and -w.`);
  }
  if (ids.length > 1) throw new LogError(`${ids.length} sessions start with ${prefix}. Give more of the id.`);
  return id;
}
