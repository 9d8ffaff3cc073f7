// Windows hands a program one string, which each splits in its own way. What runs must be what was judged.

import { win32 } from "node:path";
import { quoted } from "#guards/shell/quoting.ts";
import type { Launch } from "../confinement.ts";
import type { ShellProgram } from "../find-shell.ts";
import { findProgram, LOCAL_SYSTEM, searchFolders, system32, withSuffixes } from "../platform.ts";

/** Git Bash halves backslashes and expands wildcards in its own arguments, so the line travels beside them. */
const RUN_LINE = 'eval "unset CST_LINE; $CST_LINE"';

export function windowsLaunch(
  run: string | readonly string[],
  shell: ShellProgram,
  cwd: string,
  inherited: Record<string, string>,
  system = LOCAL_SYSTEM,
): Launch {
  const env = unshadowed(inherited);
  if (shell.kind === "cmd") {
    if (typeof run !== "string") return programLaunch(run, cwd, env, system);
    if (/[\r\n]/.test(run.trim()))
      throw new Error("cmd runs one line only. Join the commands with &&, or write a .cmd file.");
    return cmdLaunch(run.trim(), env);
  }
  const line = typeof run === "string" ? run : `exec -- ${run.map(quoted).join(" ")}`;
  return { argv: [shell.path, "-c", RUN_LINE], env: { ...env, CST_LINE: line } };
}

/** A program and its arguments, on any system. On Windows `npx` is the script `npx.cmd`, which only cmd can run. */
export function programLaunch(
  argv: readonly string[],
  cwd: string,
  env: Record<string, string>,
  system = LOCAL_SYSTEM,
): Launch {
  if (system.platform !== "win32") return { argv: [...argv], env };
  const [name = "", ...args] = argv;
  const path = /[/\\:]/.test(name)
    ? withSuffixes(win32.resolve(cwd, name)).find(system.isFile)
    : findProgram(name, env, system);
  if (!path) throw Object.assign(new Error(`${name} is not found`), { code: "ENOENT" });
  if (!/\.(cmd|bat)$/i.test(path)) return { argv: [path, ...args], env };
  return cmdLaunch([path, ...args].map(quotedForScript).join(" "), unshadowed(env));
}

/** No AutoRun commands, and no `!NAME!`, whatever the registry says. */
export function cmdLaunch(line: string, env: Record<string, string>): Launch {
  return { argv: [system32("cmd.exe", env), "/d", "/v:off", "/s", "/c", `"${line}"`], env, verbatim: true };
}

/** So that `git.bat` in the current folder does not run in place of git. */
function unshadowed(env: Record<string, string>): Record<string, string> {
  const others = Object.entries(env).filter(([name]) => !/^(PATH|NoDefaultCurrentDirectoryInExePath)$/i.test(name));
  const PATH = searchFolders(env, "win32").join(";");
  return { ...Object.fromEntries(others), PATH, NoDefaultCurrentDirectoryInExePath: "1" };
}

/** cmd reads a script's arguments twice. Quotes hold through both readings, as long as no argument can end them. */
function quotedForScript(word: string): string {
  if (/[%!\r\n]/.test(word) || (word.includes('"') && /[&|<>^()]/.test(word))) {
    throw new Error(
      `A .cmd script cannot be given ${JSON.stringify(word)} safely. Run the program behind the script, or pass it in a file.`,
    );
  }
  if (/^[\w@+:./\\-]+$/.test(word)) return word;
  return `"${word.replace(/(\\*)("|$)/g, "$1$1$2$2")}"`;
}
