// The roles that `task` can start: the user's, the workspace's once trusted, and the built-in ones.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest, readTrust } from "#config/trust.ts";
import { readBytes } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { decodeText } from "#guards/text.ts";
import { type ExtensionPlace, extensionFolders } from "../place.ts";
import { readRole } from "./read-role.ts";
import { BUILTIN_ROLES, type Role, roleNamed } from "./role.ts";

export type { Role };

export interface Roles {
  list: readonly Role[];
  /** For the system prompt of a session that has `task`. */
  prompt: string;
}

const LONGEST_DESCRIPTION = 160;
/** Past this many, the prompt gives the names alone. */
const MOST_DESCRIBED = 20;

export function findRoles(place: ExtensionPlace): Roles {
  const own: Role[] = [];
  for (const { path, holder } of extensionFolders(place)) {
    for (const file of roleFiles(join(path, "agents"), place)) {
      try {
        const role = loadRole(file, holder, place);
        if (!roleNamed(own, role.name)) own.push(role);
      } catch (error) {
        place.warn(`The role in ${file} is left out. ${messageOf(error)}`);
      }
    }
  }
  return { list: [...BUILTIN_ROLES.filter(({ name }) => !roleNamed(own, name)), ...own], prompt: promptFor(own) };
}

function roleFiles(folder: string, { warn }: ExtensionPlace): string[] {
  try {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    const names = readdirSync(folder).filter((name) => /^(?!\.|readme\.).*\.md$/i.test(name));
    const paths = names.sort().map((name) => join(folder, name));
    return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  } catch (error) {
    warn(`The roles in ${folder} are left out (${messageOf(error)}). Make it a readable folder.`);
    return [];
  }
}

function loadRole(file: string, holder: string | undefined, { folders }: ExtensionPlace): Role {
  const bytes = readBytes(file) ?? new Uint8Array();
  if (holder && readTrust(folders.config, holder).files[file] !== digest(bytes))
    throw new Error("It is not trusted as it stands. Read it, then run cst-ptc trust.");
  return readRole(file, decodeText(bytes));
}

function promptFor(own: readonly Role[]): string {
  const lines = own.map(({ name, readonly, description }) => {
    const about = description && own.length <= MOST_DESCRIBED ? `: ${shortened(description)}` : "";
    return `- ${name}${readonly ? " (read-only)" : ""}${about}`;
  });
  return ["task agents: general (default); explore, plan (read-only, parallel).", ...lines].join("\n");
}

function shortened(text: string): string {
  return text.length > LONGEST_DESCRIPTION ? `${text.slice(0, LONGEST_DESCRIPTION).toWellFormed()}…` : text;
}
