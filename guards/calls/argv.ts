import type { Effect } from "../effect.ts";
import { shellLine } from "../shell/quoting.ts";

const QUOTED = /'[^']*'|"(?:\\.|[^"\\])*"|\\./gs;
const OPERATOR = /[|&;<>`\n]|\$\(/;
const WINDOWS_PATH = /^([a-z]:|\.\.?)\\/i;
const EXPANSION = /[*?[{(~#]|^\w+=/;

function unquoted(command: string): string {
  return command.trim().replace(QUOTED, "_");
}

/** Whether only a shell can run this as it is meant. */
export function needsShell(command: string): boolean {
  const bare = unquoted(command);
  const pathAmongWords = command.includes("/") && /[\s'"]/.test(command.trim());
  return OPERATOR.test(bare) || EXPANSION.test(bare) || /[$`]/.test(command) || pathAmongWords;
}

/** A line for the shell when `command` itself has an operator, or a glob or variable among words. `args` always stay literal. */
export function lineOrArgv(command: string, args: readonly string[] = []): string | string[] {
  const bare = unquoted(command);
  const isLine = OPERATOR.test(bare) || /\s.*[*?$]/.test(bare);
  return isLine ? `${command.trim()} ${shellLine(args)}`.trim() : argvOf(command, args);
}

export function effectOfRun(run: string | readonly string[], cwd?: string, network?: boolean): Effect {
  return typeof run === "string"
    ? { kind: "command", line: run, cwd, network }
    : { kind: "program", argv: run, cwd, network };
}

/** The program and its arguments. A joined command is split, unless it has a `/`: a path may hold spaces. */
export function argvOf(command: string, args: readonly string[] = []): string[] {
  const operator = OPERATOR.exec(unquoted(command))?.[0];
  if (operator) {
    throw new Error(`command holds ${JSON.stringify(operator)}, which only a shell understands. Use run_shell.`);
  }
  const words = command.includes("/") || WINDOWS_PATH.test(command.trim()) ? [command.trim()] : split(command);
  if (!words[0]) throw new Error("command is empty. Give a program's name or path.");
  return [...words, ...args];
}

function split(command: string): string[] {
  if (/['"]/.test(unquoted(command))) {
    throw new Error("command has an unclosed quote. Give the program alone, and its arguments in args.");
  }
  const words = command.match(new RegExp(`(?:${QUOTED.source}|\\S)+`, "gs")) ?? [];
  return words.map((word) => word.replace(QUOTED, withoutQuotes));
}

function withoutQuotes(quoted: string): string {
  if (quoted.startsWith("\\")) return quoted.slice(1);
  const inside = quoted.slice(1, -1);
  return quoted.startsWith("'") ? inside : inside.replace(/\\(["\\$`])/g, "$1");
}
