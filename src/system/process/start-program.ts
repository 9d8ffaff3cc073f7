import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Launch } from "./confinement.ts";
import { defined, type Environment } from "./environment.ts";
import { plainShell } from "./find-shell.ts";
import { apart, LOCAL_SYSTEM } from "./platform.ts";
import { cmdLaunch, programLaunch } from "./windows/launch.ts";

/** Starts a program that the user configured, on three pipes. It can be ended as a whole, and cannot prompt. */
export function startProgram(argv: readonly string[], cwd: string, given: Environment): ChildProcessWithoutNullStreams {
  const { spawn }: typeof import("node:child_process") = require("node:child_process");
  const { argv: words, env, verbatim } = programLaunch(argv, cwd, defined(given));
  return spawn(words[0] ?? "", words.slice(1), { cwd, env, ...apart(), windowsVerbatimArguments: verbatim });
}

/** A line that the user wrote for their system's own shell, followed by `file` if there is one. */
export function usersLine(line: string, given: Environment, file?: string, system = LOCAL_SYSTEM): Launch {
  const env = defined(given);
  if (system.platform === "win32") return cmdLaunch(file ? `${line} "${file}"` : line, env);
  return { argv: [plainShell(env, system), "-c", ...(file ? [`${line} "$1"`, "sh", file] : [line])], env };
}
