import { createHash, type Hash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { IgnoreRules } from "../ignore-rules.ts";
import type { GuardEnvironment, Machine } from "../machine.ts";

/** Git's records, and the agent's. */
const SKIPPED = [".git", ".agent"];

/** Differs whenever a file that is not ignored has been written, added or removed. It opens none of them. */
export function fingerprint({ machine, workspace }: GuardEnvironment): string {
  const hash = createHash("sha256");
  addFolder(
    hash,
    workspace,
    machine,
    new IgnoreRules().with(workspace, machine.readText(join(workspace, ".git/info/exclude"))),
  );
  return hash.digest("hex");
}

function addFolder(hash: Hash, folder: string, machine: Machine, outer: IgnoreRules): void {
  const rules = outer.with(folder, machine.readText(join(folder, ".gitignore")));
  for (const { name, kind } of machine.list(folder).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, name);
    if (SKIPPED.includes(name) || rules.ignores(path, kind === "folder")) continue;
    if (kind === "folder") {
      addFolder(hash, path, machine, rules);
      continue;
    }
    const stats = lstatSync(path, { throwIfNoEntry: false });
    hash.update(`${path}\0${stats?.size} ${stats?.ino} ${stats?.mtimeMs} ${stats?.ctimeMs}\0`);
  }
}
