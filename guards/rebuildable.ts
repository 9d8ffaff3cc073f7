// Folders that a tool makes again when they are missing. Undo keeps no copy of them.
import { child } from "./links.ts";

/** Rebuildable wherever they are. */
export const REBUILDABLE_FOLDERS: readonly string[] = [
  "node_modules",
  "bower_components",
  ".venv",
  "__pycache__",
  ".mypy_cache",
  ".pytest_cache",
  ".ruff_cache",
  ".tox",
  ".nox",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".pnpm-store",
  ".zig-cache",
  ".dart_tool",
];

/** Names that are also used for sources, so they count only beside one of these files. */
const BESIDE: ReadonlyMap<string, readonly string[]> = new Map([
  ["target", ["Cargo.toml", "pom.xml", "build.sbt", "project.clj"]],
  ["build", ["build.gradle", "build.gradle.kts"]],
  [".gradle", ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"]],
  ["_build", ["mix.exs", "dune-project", "rebar.config"]],
  [".build", ["Package.swift"]],
]);

/** A folder of any name that holds one of these files is rebuildable. */
export const REBUILDABLE_MARKERS: readonly string[] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/** `parent` is absolute, and `name` is the folder's name in it. */
export function isRebuildable(parent: string, name: string, exists: (path: string) => boolean): boolean {
  if (REBUILDABLE_FOLDERS.includes(name)) return true;
  if (BESIDE.get(name)?.some((file) => exists(child(parent, file)))) return true;
  return REBUILDABLE_MARKERS.some((marker) => exists(child(child(parent, name), marker)));
}
