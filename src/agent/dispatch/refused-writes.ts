// From the writes that the sandbox refused to the narrowest grants that would let them through.

import { dirname } from "node:path";
import type { Machine } from "#guards/machine.ts";
import { within } from "#guards/paths.ts";
import type { Confinement } from "#system/process/confinement.ts";
import type { Attempts } from "#system/process/writes.ts";
import { firstNames } from "#text/lists.ts";

const MOST_NAMED = 5;
/** Programs try these in passing, and do as well without. */
const INCIDENTAL = /^\/(dev|proc|sys)\/|\/__pycache__(\/|$)|^\/var\/cache\/fontconfig/;

/** `grants` is empty when some path cannot be granted: a rule protects it, or it would take the whole home folder. */
export function refusedWrites(
  attempts: Attempts | undefined,
  confinement: Confinement,
  machine: Machine,
): { paths: string[]; grants: string[] } {
  const { readOnly, roots, writable, paths: rules } = confinement;
  const paths = readOnly ? [] : (attempts?.refused ?? []).filter((path) => !INCIDENTAL.test(path));
  const isGranted = (path: string): boolean => writable.some((granted) => granted.replace(/\/$/, "") === path);
  const grantFor = (path: string): string | undefined => {
    const kind = machine.kind(path);
    const isInside = roots.some((root) => within(root, path) !== undefined);
    if (isInside || /\/\.git(\/|$)/.test(path) || !rules.may(kind ? "modify" : "create", path, kind === "folder"))
      return;
    // A file that has been granted, and is still refused, is being replaced or deleted. That takes its folder.
    if (kind === "file" && !isGranted(path)) return path;
    const folder = dirname(path);
    if (within(folder, machine.home) === undefined) return isGranted(folder) ? undefined : folder;
    return attempts?.refusedFolders.includes(path) && !isGranted(path) ? `${path}/` : undefined;
  };
  const grants = [...new Set(paths.map(grantFor))];
  if (!grants.every((grant) => grant !== undefined)) return { paths, grants: [] };
  const outermost = grants.filter((grant) => !grants.some((other) => other !== grant && within(other, grant)));
  return { paths, grants: outermost.slice(0, MOST_NAMED) };
}

export function listed(names: readonly string[]): string {
  return firstNames(names, MOST_NAMED);
}
