// A package manager that runs in one package of a monorepo writes at the monorepo's top, outside the workspace.

import { join } from "node:path";
import type { Mask } from "./masks.ts";
import { ancestorsOf, entriesOf, isWithin, madeFolder, statOf, textOf } from "./paths.ts";

interface Manager {
  /** The file at the top, and what it must hold. */
  manifest: [name: string, holds: RegExp];
  programs: RegExp;
  /** What it writes at the top. */
  outputs: string[];
  /** A folder that it also writes in each package, by the file that marks a package. */
  perPackage?: [marker: string, folder: string];
}

const NODE: Omit<Manager, "manifest"> = {
  programs: /\b(npm|pnpm|yarn|bun)\b/,
  outputs: "node_modules package-lock.json pnpm-lock.yaml yarn.lock bun.lock .yarn .pnp.cjs .turbo .nx".split(" "),
  perPackage: ["package.json", "node_modules"],
};
const GRADLE: Omit<Manager, "manifest"> = {
  programs: /\bgradlew?\b/,
  outputs: [".gradle", ".kotlin", "build"],
  perPackage: ["src", "build"],
};
const MANAGERS: Manager[] = [
  { ...NODE, manifest: ["package.json", /"workspaces"\s*:/] },
  { ...NODE, manifest: ["pnpm-workspace.yaml", /^packages\s*:/m] },
  { manifest: ["Cargo.toml", /^\s*\[workspace[\].]/m], programs: /\bcargo\b/, outputs: ["target", "Cargo.lock"] },
  { manifest: ["go.work", /\buse\b/], programs: /\bgo\b/, outputs: ["go.work.sum"] },
  { manifest: ["pyproject.toml", /^\s*\[tool\.uv\.workspace]/m], programs: /\buv\b/, outputs: [".venv", "uv.lock"] },
  { ...GRADLE, manifest: ["settings.gradle", /\binclude\b/] },
  { ...GRADLE, manifest: ["settings.gradle.kts", /\binclude\b/] },
];
const DEEPEST_PACKAGE = 3;

export interface MonorepoAccess {
  writable: string[];
  /** Keep all else that is there read-only. */
  masks: Mask[];
}

/**
 * The outputs that exist are always writable. A lock file is made or replaced by way of its folder, so a line that
 * names the package manager may also add files to the top. The search stops at the repository's top, and below the home.
 */
export function monorepoAccess(workspace: string, line: string, home: string, top = "/"): MonorepoAccess {
  const access: MonorepoAccess = { writable: [], masks: [] };
  for (const folder of ancestorsOf(workspace).filter((above) => isWithin(above, top) && !isWithin(home, above))) {
    const managers = MANAGERS.filter(({ manifest: [name, holds] }) => holds.test(textOf(join(folder, name))));
    const outputs = managers.flatMap((manager) => manager.outputs).map((name) => join(folder, name));
    const named = managers.filter(({ programs }) => programs.test(line));
    if (named.length === 0) {
      access.writable.push(...outputs.filter((path) => statOf(path)?.isSymbolicLink() === false));
      continue;
    }
    access.writable.push(folder);
    // Git's folder has its own rules.
    const kept = readOnlyAround(folder, workspace).filter(
      ({ path }) => ![...outputs, join(folder, ".git")].includes(path),
    );
    const opened = named
      .flatMap(({ perPackage }) => (perPackage ? packageOutputs(folder, perPackage, 1) : []))
      .filter((path) => !isWithin(path, workspace) && !statOf(path)?.isSymbolicLink() && madeFolder(path) === path);
    access.masks.push(...kept, ...opened.map((path): Mask => ({ path, folder: true, level: "open" })));
  }
  return access;
}

function readOnlyAround(folder: string, workspace: string): Mask[] {
  return entriesOf(folder).flatMap((entry): Mask[] => {
    const path = join(folder, entry.name);
    if (path === workspace || entry.isSymbolicLink()) return [];
    if (isWithin(workspace, path)) return readOnlyAround(path, workspace);
    return [{ path, folder: entry.isDirectory(), level: "read-only" }];
  });
}

function packageOutputs(folder: string, [marker, output]: [string, string], depth: number): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (!entry.isDirectory() || entry.name[0] === "." || entry.name === output) return [];
    const path = join(folder, entry.name);
    if (statOf(join(path, marker))) return join(path, output);
    return depth < DEEPEST_PACKAGE ? packageOutputs(path, [marker, output], depth + 1) : [];
  });
}
