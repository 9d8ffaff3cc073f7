// The roles that `task` can start: the user's, the workspace's once trusted, and the built-in ones.

import { basename, join } from "node:path";
import { filesBelow } from "#config/files-below.ts";
import { OTHERS_ROLES } from "#config/imported-files.ts";
import { digest, readTrust } from "#config/trust.ts";
import { readBytes } from "#guards/config/text-file.ts";
import { messageOf } from "#guards/errors.ts";
import { decodeText } from "#guards/text.ts";
import { type ExtensionFolder, type ExtensionPlace, extensionFolders } from "../place.ts";
import { readRole } from "./read-role.ts";
import { BUILTIN_ROLES, type Role, roleNamed } from "./role.ts";

export type { Role };

export interface Roles {
  list: readonly Role[];
  /** For the system prompt of a session that has `task`. */
  prompt: string;
}

const FOLDER_DEPTH = 3;
const LONGEST_DESCRIPTION = 160;
/** Past this many, the prompt gives the names alone. */
const MOST_DESCRIBED = 20;

export function findRoles(place: ExtensionPlace): Roles {
  const own: Role[] = [];
  for (const { path, holder } of roleFolders(place)) {
    const files = roleFiles(path, place);
    const untrusted: string[] = [];
    for (const file of files) {
      try {
        const bytes = readBytes(file) ?? new Uint8Array();
        if (holder && readTrust(place.folders.config, holder).files[file] !== digest(bytes)) {
          untrusted.push(file);
          continue;
        }
        const role = readRole(file, decodeText(bytes));
        if (!roleNamed(own, role.name)) own.push(role);
      } catch (error) {
        place.warn(`The role in ${file} is left out. ${messageOf(error)}`);
      }
    }
    if (untrusted.length > 0) place.warn(distrust(path, untrusted));
  }
  return { list: [...BUILTIN_ROLES.filter(({ name }) => !roleNamed(own, name)), ...own], prompt: promptFor(own) };
}

/** Of two roles with one name, the one in the earlier folder stays. */
function roleFolders(place: ExtensionPlace): ExtensionFolder[] {
  const { home } = place.folders;
  const own = extensionFolders(place).flatMap(({ path, holder }) => [
    { path: join(path, "agents"), holder },
    ...(holder && holder !== home ? OTHERS_ROLES.map((name) => ({ path: join(holder, name), holder })) : []),
  ]);
  return [...own, ...OTHERS_ROLES.map((name) => ({ path: join(home, name) }))];
}

function distrust(folder: string, files: readonly string[]): string {
  return files.length === 1
    ? `The role in ${files[0]} is left out. It is not trusted as it stands. Read it, then run cst-ptc trust.`
    : `${files.length} roles in ${folder} are left out. They are not trusted as they stand. Read them, then run cst-ptc trust.`;
}

function roleFiles(folder: string, { warn }: ExtensionPlace): string[] {
  try {
    return [...filesBelow(folder, FOLDER_DEPTH)]
      .filter((path) => /^(?!\.|readme\.).*\.md$/i.test(basename(path)))
      .sort();
  } catch (error) {
    warn(`The roles in ${folder} are left out (${messageOf(error)}). Make it a readable folder.`);
    return [];
  }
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
