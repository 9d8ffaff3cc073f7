// Which language server a file gets, and where it is installed.
import { readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { within } from "#guards/paths.ts";
import { extensionOf, extensionsOf, languageOf } from "./languages.ts";
import type { ServerSettings } from "./services.ts";

export interface ServerSpec {
  name: string;
  extensions: readonly string[];
  /** The first that is installed is used. */
  commands: readonly (readonly string[])[];
  /** How to get it. */
  install: string;
  /** The names of the files that describe a project. The server starts again when one changes. */
  projectFiles?: RegExp;
  /** Its `initializationOptions`. */
  options?: object;
  /** What it gets for `workspace/configuration`. */
  settings?: object;
}

const KNOWN: readonly ServerSpec[] = [
  {
    name: "typescript",
    extensions: ["typescript", "tsx", "javascript"].flatMap(extensionsOf),
    commands: [["typescript-language-server", "--stdio"]],
    install: "npm install -g typescript-language-server typescript@5",
    projectFiles: /^([tj]sconfig.*|package(-lock)?)\.json$|^(yarn|bun)\.lock$|^pnpm-lock/,
  },
  {
    name: "python",
    extensions: ["py", "pyi"],
    commands: [["pyright-langserver", "--stdio"], ["basedpyright-langserver", "--stdio"], ["pylsp"]],
    install: "npm install -g pyright",
    projectFiles: /^(pyrightconfig\.json|pyproject\.toml|(uv|poetry)\.lock)$/,
  },
  {
    name: "go",
    extensions: ["go"],
    commands: [["gopls"]],
    install: "go install golang.org/x/tools/gopls@latest",
    projectFiles: /^go\.(mod|sum|work)$/,
    options: { pullDiagnostics: true },
  },
  {
    name: "rust",
    extensions: ["rs"],
    commands: [["rust-analyzer"]],
    install: "rustup component add rust-analyzer",
    projectFiles: /^Cargo\.(toml|lock)$/,
    options: { checkOnSave: false, cachePriming: { enable: false } },
  },
  {
    name: "c",
    extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    commands: [["clangd", "--limit-references=0", "--use-dirty-headers", "--log=error"]],
    install: "the system's clangd package",
    projectFiles: /^(compile_commands\.json|compile_flags\.txt|\.clangd)$/,
  },
];

const MEANWHILE =
  "Meanwhile use grep or find_code to find uses, rewrite_code or edit_file to rename, and the project's own compiler for errors.";

/** The user's own come first. One with a built-in name takes from that what it leaves out. */
export function serverSpecs({ servers }: ServerSettings): ServerSpec[] {
  const own = Object.entries(servers).flatMap(([name, given]): ServerSpec | [] => {
    if (!given) return [];
    const known = KNOWN.find((spec) => spec.name === name);
    const { command, extensions = known?.extensions, ...rest } = given;
    const commands = command ? [command] : known?.commands;
    if (!commands || !extensions)
      throw new Error(`language_servers.${name} in settings.json needs a command and extensions.`);
    const install =
      known && !command ? known.install : `the command that language_servers.${name} names in settings.json`;
    return { ...known, ...rest, name, commands, extensions, install };
  });
  return [...own, ...KNOWN.filter(({ name }) => !Object.hasOwn(servers, name))];
}

export function specFor(path: string, specs: readonly ServerSpec[]): ServerSpec | undefined {
  return specs.find(({ extensions }) => extensions.includes(extensionOf(path)));
}

export function noServerFor(name: string): Error {
  return new Error(
    `No language server is set for ${name}. The user can name one under language_servers in settings.json. ${MEANWHILE}`,
  );
}

export function cureFor({ install }: ServerSpec): string {
  return `The user can install it: ${install}. ${MEANWHILE}`;
}

/** Looks in the project, from the file's folder up, and then on PATH. Throws, with the cure, when there is none. */
export function commandFor(spec: ServerSpec, file: string, root: string, env: Record<string, string>): string[] {
  const project = foldersUp(file, root);
  const native =
    spec.commands === KNOWN[0]?.commands && project.map(nativeTypeScript).find((each) => each !== undefined);
  if (native) return native;
  const home = env.HOME ?? env.USERPROFILE;
  const PATH = [
    ...project.flatMap((folder) => ["node_modules/.bin", ...VENV_PROGRAMS].map((bin) => join(folder, bin))),
    env.PATH ?? env.Path ?? "",
    ...(home ? ["go/bin", ".cargo/bin"].map((bin) => join(home, bin)) : []),
  ].join(delimiter);
  for (const [program = "", ...args] of spec.commands) {
    const found = Bun.which(program, { PATH, cwd: root });
    // By its bare name where that will do, which is how a rule would name it.
    if (found) return [found === Bun.which(program, { PATH: env.PATH ?? "" }) ? program : found, ...args];
  }
  throw new Error(`The language server ${spec.commands[0]?.[0]} is not installed. ${cureFor(spec)}`);
}

const VENV_PROGRAMS = [".venv", "venv"].map((venv) => join(venv, process.platform === "win32" ? "Scripts" : "bin"));

/** Pyright finds installed packages through the project's interpreter. */
export function settingsFor({ name, settings }: ServerSpec, root: string): object {
  const PATH = VENV_PROGRAMS.map((bin) => join(root, bin)).join(delimiter);
  const pythonPath = name === "python" && Bun.which("python", { PATH });
  return { ...(pythonPath && { python: { pythonPath } }), ...settings };
}

/** With no compilation database clangd reads a .h file as C++, and takes its functions for others than those of the .c files. */
export function optionsFor({ name, options }: ServerSpec, files: readonly string[]): object | undefined {
  if (name === "typescript") return { ...typescriptOptions(), ...options };
  const isOnlyC = name === "c" && !files.some((file) => languageOf(file) === "cpp");
  return isOnlyC ? { fallbackFlags: ["-xc"], ...options } : options;
}

/** The server looks for TypeScript in the project and beside itself, but not on PATH. */
function typescriptOptions(): object {
  const tsserver = Bun.which("tsserver");
  const fallbackPath = tsserver ? join(realpathSync(tsserver), "../../lib/tsserver.js") : undefined;
  // While a project loads, the syntax server would answer from the open file alone.
  return { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: "never", fallbackPath } };
}

const LANGUAGE_IDS: Record<string, string> = { tsx: "typescriptreact", jsx: "javascriptreact", sh: "shellscript" };

export function languageId(path: string): string {
  return LANGUAGE_IDS[extensionOf(path)] ?? languageOf(path) ?? extensionOf(path);
}

function foldersUp(file: string, root: string): string[] {
  const folders: string[] = [];
  for (let folder = dirname(file); within(root, folder); folder = dirname(folder)) folders.push(folder);
  return [...folders, root];
}

/** From version 7 the compiler is its own language server, and has no tsserver. False for an older one. */
function nativeTypeScript(folder: string): string[] | false | undefined {
  try {
    const { version } = JSON.parse(readFileSync(join(folder, "node_modules/typescript/package.json"), "utf8"));
    const tsc = Number.parseInt(version, 10) >= 7 && Bun.which("tsc", { PATH: join(folder, "node_modules/.bin") });
    return tsc ? [tsc, "--lsp", "--stdio"] : false;
  } catch {
    return undefined;
  }
}
