// For a host that lets its model type into a running command and sends no event for that.
import type { CommandEffect } from "#guards/effect.ts";
import type { Guard } from "#guards/guard.ts";

const SHELLS = /^((ba|da|a|z|k|mk|rba|fi|t?c)?sh|nu|pwsh|powershell|cmd)$/;
const INTERPRETERS =
  /^([ib]?python[\d.]*|pypy3?|node|nodejs|tsx|ts-node|ruby|perl|php|lua(jit)?[\d.]*|R|julia|tclsh|guile)$/;
/** These take commands from their input unless one of the options gives them their work. */
const CONSOLES: [name: RegExp, done: RegExp][] = [
  [/^(psql|pgcli)$/, /^(-[A-Za-z]*[cfl]|--(command|file|list))/],
  [/^(mysql|mariadb|mycli)$/, /^(-[A-Za-z]*e|--execute)/],
  [/^(mongo|mongosh)$/, /^(--eval|--file|-f)|\.js$/],
  [/^(gdb|lldb)$/, /^(--?batch|-b)$/],
  [/^(irb|pry|ghci|iex|erl|jshell|ed|ex|n?vim?|emacs|s?ftp|su|script)$/, /^(-c|--batch|--command)$/],
  [/^(tmux|screen)$/, /^(-\w*d\w*|-ls|ls|list-.*|kill-.*|capture-pane|has-session)$/],
];
const ONLY_TELLS = /^(--version|--help|-V|-h)$/;
/** Options that give an interpreter its program, or stop it from wanting one. */
const GIVES_PROGRAM = /^(-[A-Za-z]*[cemEp]|-v|--(eval|print|test|run|check))/;
const TAKES_VALUE = /^(-[WXrI]|--(require|import|loader))$/;

export const openInputGuard: Guard = ({ effects }) => {
  const open = effects.find((effect) => effect.kind === "command" && effect.openInput && takesCommands(effect));
  if (open?.kind !== "command") return undefined;
  const reason = `${open.text}: It waits for commands, and this host does not show the guard what is typed into it. Give the work in the command itself, as with -c, a script or a here-document.`;
  return { decision: "ask", rule: "open-shell", origin: "guard hook", reason };
};

function takesCommands({ words }: CommandEffect): boolean {
  const [program = "", ...args] = words.map((word) => (typeof word === "string" ? word : word.source));
  const name = program.replace(/^.*[/\\]|\.exe$/g, "");
  if (args.length === 1 && ONLY_TELLS.test(args[0] ?? "")) return false;
  const operands = args.filter((arg, at) => !arg.startsWith("-") && !TAKES_VALUE.test(args[at - 1] ?? ""));
  if (SHELLS.test(name)) return operands.length === 0 || args.includes("-s");
  if (INTERPRETERS.test(name)) {
    const options = args.slice(0, operands[0] === undefined ? undefined : args.indexOf(operands[0]));
    const staysOpen = !/^(perl|ruby)$/.test(name) && options.some((arg) => /^(-[a-z]?i|--interactive)$/.test(arg));
    if (staysOpen || (options.at(-1) === "-m" && /^(code|pdb|asyncio|IPython)$/.test(operands[0] ?? ""))) return true;
    return operands.length === 0 && !options.some((arg) => GIVES_PROGRAM.test(arg));
  }
  if (name === "deno" || name === "bun") return args[0] === "repl" || (name === "deno" && args.length === 0);
  if (name === "sqlite3" || name === "duckdb") return operands.length < 2;
  if (name === "ssh" || name === "redis-cli") return operandsAfterOptions(args) < (name === "ssh" ? 2 : 1);
  if (/^(docker|podman|kubectl|oc)$/.test(name))
    return args.some((arg) => /^(-t?it?|--interactive|--stdin)$/.test(arg)) && takesCommandsLast(args);
  if (name === "sudo") return operands.length === 0 && args.some((arg) => /^-[is]$/.test(arg));
  return CONSOLES.some(([names, done]) => names.test(name) && !args.some((arg) => done.test(arg)));
}

/** Counts the words that are neither an option nor the value of one of ssh's or redis-cli's. */
function operandsAfterOptions(args: readonly string[]): number {
  return args.filter((arg, at) => !arg.startsWith("-") && !/^-[ahiloFJpLRDu]$/.test(args[at - 1] ?? "")).length;
}

function takesCommandsLast(args: readonly string[]): boolean {
  const name = args.at(-1)?.replace(/^.*\//, "") ?? "";
  return SHELLS.test(name) || INTERPRETERS.test(name) || CONSOLES.some(([names]) => names.test(name));
}
