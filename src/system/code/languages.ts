// The languages that ast-grep parses, and the files that may hold code in them.
import { extname } from "node:path";
import { search } from "#system/files/search.ts";
import type { WalkContext } from "#system/files/walk.ts";

/** By ast-grep's name for each, with the extensions that it gives to that language. */
const EXTENSIONS: Record<string, string> = {
  typescript: "ts cts mts",
  tsx: "tsx",
  javascript: "js cjs mjs jsx",
  python: "py py3 pyi bzl bazel",
  go: "go",
  rust: "rs",
  c: "c h",
  cpp: "cpp cc hpp hh cxx cu ino",
  csharp: "cs",
  java: "java",
  kotlin: "kt ktm kts",
  swift: "swift",
  ruby: "rb rbw gemspec",
  php: "php",
  scala: "scala sc sbt",
  dart: "dart",
  elixir: "ex exs",
  haskell: "hs",
  lua: "lua",
  solidity: "sol",
  nix: "nix",
  hcl: "hcl nomad tf tfvars workflow",
  bash: "sh bash bats cgi command fcgi ksh tmux tool zsh",
  css: "css scss",
  html: "html htm xhtml",
  json: "json",
  yaml: "yaml yml",
  markdown: "md markdown",
};

const ALIASES: Record<string, string> = { "c++": "cpp", "c#": "csharp", golang: "go", shell: "bash" };

export const LANGUAGES: readonly string[] = Object.keys(EXTENSIONS);

export const extensionsOf = (language: string): string[] => EXTENSIONS[language]?.split(" ") ?? [];

const BY_EXTENSION = new Map(LANGUAGES.flatMap((language) => extensionsOf(language).map((each) => [each, language])));

export const extensionOf = (path: string): string => extname(path).slice(1).toLowerCase();

export const languageOf = (path: string): string | undefined => BY_EXTENSION.get(extensionOf(path));

/** Takes a name, or an extension. */
export function languageNamed(given: string): string {
  const name = given.trim().toLowerCase();
  const language = [name, ALIASES[name], BY_EXTENSION.get(name)].find((each) => each && LANGUAGES.includes(each));
  if (language) return language;
  throw new Error(`ast-grep has no language "${given}". Choose from ${LANGUAGES.join(", ")}, or use grep.`);
}

interface FileQuery {
  /** A file or a folder. */
  path: string;
  extensions: readonly string[];
  /** Without one, every file that is not empty is given. */
  regex?: string;
  ignoreCase?: boolean;
}

/** The absolute paths of the files that `grep` would find this in: none that is ignored or may not be read. */
export async function filesWith(query: FileQuery, context: WalkContext): Promise<string[]> {
  const { path, extensions, regex = "^", ignoreCase } = query;
  const glob = extensions.length === 1 ? `*.${extensions[0]}` : `*.{${extensions.join(",")}}`;
  const found = await search({ pattern: regex, path, glob, ignoreCase, perFile: 1 }, { ...context, didRead() {} });
  return [...new Set(found.map((match) => context.workspace.absolute(match.path)))];
}
