// The commands that change the shell itself.
import type { CommandEffect, Word } from "../effect.ts";
import { addUnknownProgram, type Context, inSubshell, obscure } from "./context.ts";
import { changeFolder } from "./folders.ts";
import { Arguments, known, list, startOf, textOf } from "./options.ts";
import { addPath, isStream } from "./paths.ts";
import { after, either, merge, type Outcome, type ShellState } from "./state.ts";
import { assign, forgetVariables, inherited, NAME, whySensitive } from "./variables.ts";
import { Expander } from "./words.ts";

const HARMLESS_SETTING = /^([-+][euxvEo]+|pipefail|errexit|nounset|xtrace|verbose|errtrace)$/;
const READ = { valued: list("-a -d -i -n -N -p -t -u"), ordered: true };

interface Call {
  effect: CommandEffect;
  args: Word[];
  state: ShellState;
  context: Context;
}

/** Undefined for a command that is not one of these builtins. */
export function runBuiltin(effect: CommandEffect, state: ShellState, context: Context): Outcome | undefined {
  const [name, ...args] = effect.words;
  const outcome = dispatch(known(name), { effect, args, state, context });
  const unknown = outcome && name !== "printf" && args.find((word) => typeof word !== "string");
  if (unknown) obscure(effect, `${unknown.source} is not known until it runs`);
  return outcome;
}

function dispatch(name: string | undefined, call: Call): Outcome | undefined {
  const { effect, args, state, context } = call;
  switch (name) {
    case "cd":
    case "pushd":
    case "popd":
      return changeFolder(effect, state, context.analysis);
    case "export":
    case "declare":
    case "typeset":
    case "local":
    case "readonly":
      return either(declare(name, call));
    case "unset":
      return either(forget(new Arguments(args, {}).operands, call));
    case "read": {
      const parsed = new Arguments(args, READ);
      return either(forget([...parsed.operands, ...parsed.values(["-a"])], call));
    }
    case "printf":
      return printsIntoVariable(args) ? either(mayRunUnknown(call, "it sets a variable")) : undefined;
    case "let": {
      const expander = new Expander(state, context);
      for (const word of args) expander.arithmetic(textOf(word));
      return either(expander.state);
    }
    case "shift":
      return either({ ...state, positional: undefined });
    case "set":
      if (args.every((word) => HARMLESS_SETTING.test(textOf(word)))) return either(state);
      if (args[0] === "--") return either({ ...state, positional: undefined });
      return either(reconfigure(call, "set changes how the shell reads commands"));
    case "shopt":
    case "enable":
    case "hash":
    case "getopts":
      return either(args.length === 0 ? state : reconfigure(call, `${name} changes how the shell reads commands`));
    case "mapfile":
    case "readarray":
      if (args.some((word) => /^-\w*C/.test(textOf(word)))) return either(mayRunUnknown(call, "it runs a callback"));
      return either(forget(["MAPFILE", ...args.filter((word) => NAME.test(textOf(word)))], call));
    case "wait":
      return either(
        args.some((word) => /^-\w*p/.test(textOf(word))) ? mayRunUnknown(call, "it sets a variable") : state,
      );
    case "alias":
      return either(alias(call));
    case "trap":
      return either(trap(call));
    case "source":
    case ".":
      return either(source(call));
    case "exit":
    case "return":
      if (!/^[1-9]\d?$/.test(known(args[0]) ?? "")) context.analysis.mayHavePassed = true;
      // What a `return` leaves behind is not followed to its caller.
      if (name === "return") return either(forgetVariables(state));
      return either(args.length > 1 ? state : { ...state, unreached: true });
    case "break":
    case "continue":
      for (const jumps of args.length > 0 ? context.loops : context.loops.slice(-1)) jumps.push(state);
      return either(context.loops.length > 0 && args.length === 0 ? { ...state, unreached: true } : state);
    case "exec":
      if (args.length > 0) context.analysis.mayHavePassed = true;
      return undefined;
    default:
      return undefined;
  }
}

function printsIntoVariable([format]: Word[]): boolean {
  if (format === undefined) return false;
  if (typeof format !== "string") return /^(-|$)/.test(format.prefix);
  return format.startsWith("-v") || /%[-+ #\d.*]{0,20}n/.test(format.replaceAll("%%", ""));
}

/** For a builtin that sets an unknown variable. Its name may hold a subscript, and a subscript can run a command. */
function mayRunUnknown({ effect, state, context }: Call, why: string): ShellState {
  obscure(effect, why);
  if (effect.words.some((word) => typeof word !== "string" || /[[`]|\$\(|^-\w*C/.test(word))) {
    addUnknownProgram(effect.text, why, state, context);
  }
  return {
    ...forgetVariables(state),
    obscure: state.obscure ?? `${textOf(effect.words[0] ?? "")} may have set any variable`,
  };
}

function reconfigure({ effect, state }: Call, why: string): ShellState {
  obscure(effect, why);
  return { ...forgetVariables(state), obscure: state.obscure ?? why };
}

function forget(names: Word[], call: Call): ShellState {
  let { state } = call;
  for (const name of names) {
    if (typeof name !== "string" || !NAME.test(name))
      return mayRunUnknown(call, "the variable that it sets is not plain");
    obscure(call.effect, whySensitive(name, undefined, state));
    state = assign(state, name, undefined);
  }
  return state;
}

function declare(builtin: string, call: Call): ShellState {
  const parsed = new Arguments(call.args, { ordered: true });
  if (parsed.options.some(({ name }) => !"-xrpgaA".includes(name.slice(1))))
    return mayRunUnknown(call, "it gives a variable a new meaning");
  let { state } = call;
  for (const word of parsed.operands) {
    const [name = "", ...rest] = startOf(word).split("=");
    const value = known(word)?.slice(name.length + 1);
    const plain = NAME.test(name) && (rest.length > 0 || typeof word === "string") && !value?.startsWith("(");
    if (!plain) return mayRunUnknown(call, "the variable that it sets is not plain");
    if (rest.length === 0 && builtin === "export") continue;
    obscure(call.effect, whySensitive(name, value, state));
    state = assign(state, name, builtin === "local" || rest.length === 0 ? undefined : value);
  }
  // Later assignments to a read-only variable would fail.
  return builtin === "readonly" || parsed.has("-r") ? forgetVariables(state) : state;
}

/** Judges text that the shell will run at some later time, and returns what holds if it may have. */
function runLater(text: Word, { state, context }: Call): ShellState {
  if (typeof text !== "string") {
    addUnknownProgram(text.source, "a shell runs text that is not known until then", state, context);
    return forgetVariables(state);
  }
  const start = inherited(state);
  const end = after(context.analysis.walkScript(text, start, inSubshell(context, false)));
  return end === start ? state : merge(state, end);
}

function alias(call: Call): ShellState {
  const definitions = call.args.filter((word) => typeof word !== "string" || word.includes("="));
  if (definitions.length === 0) return call.state;
  // Any words may follow an alias where it is used.
  for (const word of definitions)
    runLater(typeof word === "string" ? `${word.slice(word.indexOf("=") + 1)} $@` : word, call);
  return reconfigure(call, "an alias changes what a name runs");
}

function trap(call: Call): ShellState {
  const [action, ...signals] = new Arguments(call.args, { ordered: true }).operands;
  if (action === undefined || action === "-" || action === "" || signals.length === 0) return call.state;
  call.effect.changes = "it sets a command to run later";
  return runLater(action, call);
}

function source({ effect, args, state, context }: Call): ShellState {
  const { analysis } = context;
  const [path = ""] = new Arguments(args, { ordered: true }).operands;
  effect.changes = "it runs a script in this shell";
  if (typeof path !== "string" || isStream(path)) {
    if (path === "/dev/stdin" && typeof context.input === "object")
      runLater(context.input.text, { effect, args, state, context });
    else addUnknownProgram(textOf(path), "a shell runs text that is not known until then", state, context);
  }
  addPath({ use: "read", path }, { analysis, folder: state.folders[0], via: "argument" });
  // The script may set any variable that the line did, but is trusted to leave HOME and the folder alone.
  return { ...inherited(state), pushed: state.pushed };
}
