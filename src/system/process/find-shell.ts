import { win32 } from "node:path";
import { ConfigError } from "#guards/config/config-error.ts";
import type { Environment } from "./environment.ts";
import { findProgram, LOCAL_SYSTEM, type System, searchFolders, system32, variable } from "./platform.ts";

export interface ShellProgram {
  kind: "posix" | "git-bash" | "cmd";
  path: string;
}

/** Windows keeps the launchers of WSL here. They run a command on another machine, with other paths. */
const WSL_FOLDER = /[/\\](system32|sysnative|windowsapps)[/\\]/i;

/** The shell that runs commands. Bash by default, since that is the language that models write. */
export function findShell(env: Environment, system = LOCAL_SYSTEM): ShellProgram {
  if (system.platform === "win32") return windowsShell(env, system);
  const path = env.CST_SHELL || findProgram("bash", env, system) || underPrefix("bash", env, system);
  return { kind: "posix", path: path ?? plainShell(env, system) };
}

/** For the guards, which must read a line as its shell will. */
export function shellGrammar(env: Environment, system = LOCAL_SYSTEM): "cmd" | undefined {
  return system.platform === "win32" && findShell(env, system).kind === "cmd" ? "cmd" : undefined;
}

/** What the model must know to write commands here. Nothing where its habits are right. */
export function shellNote(env: Environment, system = LOCAL_SYSTEM): string | undefined {
  if (system.platform !== "win32") return undefined;
  return shellGrammar(env, system)
    ? "This is Windows, and run_shell is cmd.exe: one line, double quotes only, \\ in its paths, no Unix tools. The other tools take / paths."
    : "This is Windows, and commands run in Git Bash. Write paths with /, as in C:/Users.";
}

/** `sh`, which Termux has under its prefix. */
export function plainShell(env: Environment = process.env, system = LOCAL_SYSTEM): string {
  return (env.TERMUX_VERSION || !system.isFile("/bin/sh") ? underPrefix("sh", env, system) : undefined) ?? "/bin/sh";
}

function underPrefix(name: string, { PREFIX }: Environment, { isFile }: System): string | undefined {
  return PREFIX?.startsWith("/") && isFile(`${PREFIX}/bin/${name}`) ? `${PREFIX}/bin/${name}` : undefined;
}

function windowsShell(env: Environment, system: System): ShellProgram {
  const wanted = variable(env, "CST_SHELL", "win32");
  const cmd: ShellProgram = { kind: "cmd", path: system32("cmd.exe", env) };
  if (wanted && /^cmd(\.exe)?$/i.test(win32.basename(wanted))) return cmd;
  const named = wanted && !/^bash(\.exe)?$/i.test(wanted) ? [wanted] : gitBashes(env);
  const path = named.find(
    (file) => /^[a-z]:.*[/\\](ba)?sh\.exe$/i.test(file) && !WSL_FOLDER.test(file) && system.isFile(file),
  );
  if (path) return { kind: "git-bash", path };
  if (!wanted) return cmd;
  throw new ConfigError(
    `CST_SHELL is ${wanted}, which is not a shell here that the guards can read. Give cmd, or the full path of Git's bash.exe.`,
  );
}

/** The one in `bin`, which puts Git's Unix tools ahead of Windows' own `find` and `sort`. */
function gitBashes(env: Environment): string[] {
  const onPath = searchFolders(env, "win32").flatMap(
    (folder) => /^(.*?)[/\\](?:cmd|(?:usr[/\\]|mingw\d+[/\\])?bin)[/\\]?$/i.exec(folder)?.[1] ?? [],
  );
  const installed = Object.entries({
    PROGRAMFILES: "Git",
    "PROGRAMFILES(X86)": "Git",
    LOCALAPPDATA: "Programs/Git",
    USERPROFILE: "scoop/apps/git/current",
  }).flatMap(([name, below]) => variable(env, name, "win32")?.concat("/", below) ?? []);
  return [...onPath, ...installed].map((top) => win32.join(top, "bin", "bash.exe"));
}
