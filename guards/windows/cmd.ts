// What a line would do in cmd.exe. Bash's grammar has no say in it: the two agree on little but the plainest lines.
import type { CommandEffect, Word } from "../effect.ts";
import { spelledFrom } from "../paths.ts";
import { addCommand, addUnknownProgram, type Context, obscure } from "../shell/context.ts";
import { enter } from "../shell/folders.ts";
import { invoke } from "../shell/invoke.ts";
import { startOf, textOf } from "../shell/options.ts";
import { addPath } from "../shell/paths.ts";
import { type ShellState, startIn } from "../shell/state.ts";
import { type Usage, uses } from "../shell/usage.ts";
import { type CmdCommand, isCmdBuiltin, splitCmdLine } from "./cmd-line.ts";
import { wildcardAmong } from "./programs.ts";

const RUNS_OTHERS = ["call", "for", "if", "start"];
const ONLY_PRINTS = ["cls", "echo", "rem", "ver"];
const CHANGES_SHELL = ["assoc", "exit", "ftype", "goto", "path", "popd", "pushd", "set", "setlocal"];

export function walkCmdLine(line: string, outer: Context): void {
  const { analysis } = outer;
  const { commands, chained, doubt } = splitCmdLine(line);
  const context = { ...outer, decisive: chained && doubt === undefined };
  let state: ShellState = { ...startIn(analysis.location.cwd), obscure: doubt };
  for (const command of commands) {
    analysis.budget.spend("commands");
    const start = analysis.effects.length;
    const [folder] = state.folders;
    state = run(command, state, context, chained);
    const effect = analysis.effects.slice(start).find((each) => each.kind === "command");
    for (const { use, path } of command.files) {
      const told = addPath({ use, path }, { analysis, folder, via: "redirection" });
      if (effect && !told) obscure(effect, "a redirection's file is not known until it runs");
      if (effect && use === "write") effect.changes ??= "it redirects into a file";
    }
  }
  // A variable can hold whole commands, and a stray quote can hide some.
  if (doubt && /[%!^"]/.test(line)) addUnknownProgram(line, doubt, state, context);
}

function run({ words }: CmdCommand, state: ShellState, context: Context, chained: boolean): ShellState {
  const { analysis } = context;
  const [name, ...args] = words;
  if (name !== undefined && !isCmdBuiltin(name)) {
    invoke({ words, lead: [], redirected: {}, inShell: false }, state, context);
    return state;
  }
  const effect = addCommand(name === undefined ? ["rem"] : words, state, context);
  obscure(effect, state.obscure);
  if (name === undefined || ONLY_PRINTS.includes(name)) return state;
  if (name === "cd" || name === "chdir") return changeFolder(effect, state, context, chained);
  if (RUNS_OTHERS.includes(name) || CHANGES_SHELL.includes(name)) {
    const why = `${name} changes what runs`;
    obscure(effect, why);
    if (RUNS_OTHERS.includes(name)) addUnknownProgram(args.map(textOf).join(" "), why, state, context);
    return { ...state, obscure: state.obscure ?? why, folders: name === "set" ? state.folders : [undefined] };
  }
  const { changes, paths = [] } = builtinUsage(name, args);
  effect.changes ??= changes;
  for (const use of paths) {
    const told = addPath(use, { analysis, folder: state.folders[0], via: "argument" });
    if (!told) obscure(effect, "its files are not known until it runs");
  }
  if (name !== "dir") obscure(effect, wildcardAmong(paths));
  return state;
}

const isSwitch = (word: Word): boolean => /^(\/-?[a-z](:?[-a-z]{0,4}|\d*))+$/i.test(textOf(word));

function builtinUsage(name: string, args: readonly Word[]): Usage {
  const operands = args.filter((word) => !isSwitch(word));
  const deep = args.some((word) => isSwitch(word) && /\/s/i.test(startOf(word)));
  // cmd takes a `/` in a name for the start of a switch, so `del src/s` is about `src`.
  const unclear = operands.some((word) => textOf(word).includes("/"));
  const files = unclear ? [...operands, ...operands.map((word) => textOf(word).split("/")[0] ?? "")] : operands;
  const [to = ".", ...from] = (operands.length > 1 ? operands : [...operands, "."]).toReversed();
  switch (name) {
    case "dir":
    case "type":
      return { paths: uses("read", files.length > 0 ? files : ["."]) };
    case "del":
    case "erase":
    case "rd":
    case "rmdir": {
      // With /s, `del` takes that name from every folder below.
      const folders = deep && name[0] !== "r" ? operands.map((word) => `${textOf(word)}\\..`) : [];
      const below = folders.map((path, at) => ({
        use: "delete" as const,
        path,
        contents: [textOf(operands[at] ?? "").replace(/.*[/\\]/s, "")],
      }));
      return { changes: "it deletes files", paths: [...uses("delete", files, { contents: true }), ...below] };
    }
    case "md":
    case "mkdir":
      return { changes: "it makes folders", paths: uses("make", files) };
    case "copy":
    case "move": {
      const sources = from.flatMap((word): Word[] => (typeof word === "string" ? word.split("+") : [word]));
      return { changes: "it writes files", paths: sources.map((source) => ({ use: name, from: source, to })) };
    }
    case "ren":
    case "rename": {
      const paths = from.map((source) => ({ from: source, to: `${textOf(source)}\\..\\${textOf(to)}`, into: false }));
      return { changes: "it renames files", paths: paths.map((transfer) => ({ use: "move", ...transfer })) };
    }
    case "mklink":
      return { changes: "it makes a link", paths: [...uses("write", from), ...uses("read", [to])] };
    default:
      return { changes: "it is not known to be read-only" };
  }
}

/** The folder is followed only where the next command runs just if `cd` passed, and `..` has one meaning. */
function changeFolder(effect: CommandEffect, state: ShellState, { analysis }: Context, chained: boolean): ShellState {
  const [from] = state.folders;
  const args = effect.words.slice(1);
  const operands = args.filter((word) => !/^\/d$/i.test(textOf(word)));
  if (operands.length === 0) return state;
  const target = operands.map(textOf).join(" ");
  const landing = enter(from, target, analysis);
  const isPlain = from && landing && landing.real.toLowerCase() === spelledFrom(from.real, target).toLowerCase();
  const switchesDrive = landing?.real[0] !== from?.real[0] && operands.length === args.length;
  const sure = chained && isPlain && !switchesDrive && !/[*?]|^\//.test(target);
  return { ...state, folders: [sure ? landing : undefined] };
}
