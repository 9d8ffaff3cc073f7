// A command whose words are expanded: its own effect, its paths and hosts, and whatever it runs in turn.
import type { CommandEffect, ResolvedEffect, Word } from "../effect.ts";
import { locate } from "../links.ts";
import { emptied } from "../machine.ts";
import { programName } from "../names.ts";
import { pathsLike } from "../paths.ts";
import { isWindowsPath } from "../windows/paths.ts";
import { windowsUsage } from "../windows/programs.ts";
import { runBuiltin } from "./builtins.ts";
import type { Input } from "./context.ts";
import { type Analysis, addCommand, addUnknownProgram, type Context, deeper, inSubshell, obscure } from "./context.ts";
import { addDetails, variablesOf } from "./details.ts";
import { enter } from "./folders.ts";
import { afterGit, branchesOf, isLocalRemote } from "./git-state.ts";
import { addHosts } from "./network.ts";
import { known, startOf, textOf } from "./options.ts";
import { addPath } from "./paths.ts";
import { usageOf } from "./programs/usage-of.ts";
import { markRedirected, type Redirected } from "./redirections.ts";
import { after, either, type Folder, merge, type Outcome, type ShellState, startIn } from "./state.ts";
import type { Inner, Usage } from "./usage.ts";
import { assign, forgetVariables, inherited } from "./variables.ts";

const SYSTEM_PROGRAM = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/([^/]+)$/;

const MOST_PASSES = 50;

export interface Invocation {
  words: readonly Word[];
  lead: readonly Word[];
  redirected: Redirected;
  /** A shell looks the name up, so it may be a builtin or a function. */
  inShell: boolean;
}

/** Adds the command's effects. `state` must have exactly one folder. */
export function invoke(invocation: Invocation, state: ShellState, context: Context): Outcome {
  const { analysis } = context;
  const { words } = invocation;
  const [first = "", ...args] = words;
  const place = analysis.effects.length;
  const effect = addCommand(words, state, context);
  if (state.passes?.length) effect.follows = state.passes.map((at) => place - at);
  if (state.variables.size > 0 || state.variablesUnknown) effect.variables = variablesOf(state);
  effect.lead = invocation.lead;
  effect.openInput = context.input === "terminal" || (context.input === "unknown" && context.relayed === true);
  effect.decisive = context.decisive && !analysis.mayHavePassed;
  obscure(effect, state.obscure);

  const { machine, cwd } = analysis.location;
  const name = typeof first === "string" ? programName(systemName(first, analysis) ?? first, machine) : undefined;
  const inShell = invocation.inShell && name === first;
  let outcome = inShell ? (callFunction(effect, state, context) ?? runBuiltin(effect, state, context)) : undefined;
  if (!outcome) {
    const usual = usageOf(name, args, context.input);
    const usage = name !== undefined && isWindowsPath(cwd) ? windowsUsage(name, args, usual, machine) : usual;
    if (name !== undefined) effect.gist = [name, ...(usage.gist ?? args)];
    const folder = applyUsage(usage, effect, state, context);
    addDetails(effect, usage, { state, context, redirected: invocation.redirected });
    let passed = analysis.location.branches && name === "git" ? afterGit(effect, state, analysis) : state;
    if (analysis.location.passes) passed = { ...passed, passes: [...(state.passes ?? []).slice(-MOST_PASSES), place] };
    outcome = { passed, failed: state };
    for (const inner of usage.inner ?? []) {
      if (inner.remote) {
        runRemotely(inner, invocation, context);
        continue;
      }
      const start = analysis.effects.length;
      const next = runInner(inner, invocation, { ...state, folders: [folder] }, context);
      if (inner.launched) takeLauncherGist(effect, analysis.effects.slice(start));
      if (inner.sameShell && inShell) outcome = { passed: next.passed, failed: next.failed };
      else if (inner.decisive && next.passed.passes)
        outcome.passed = { ...passed, passes: [...next.passed.passes, place] };
    }
    if (name === undefined) outcome = either(afterUnseenCode(state, context));
    else if (!effect.obscure) outcome.output = outputOf(name, args, state, context.input);
  } else if (analysis.location.branches) effect.branches = branchesOf(effect, state.folders[0], state, analysis);
  markRedirected(effect, invocation.redirected);
  return outcome;
}

/** To cmd, `/bin` is a folder on the current drive, which anyone can make. */
function systemName(program: string, { location }: Analysis): string | undefined {
  return location.machine.shell === "cmd" ? undefined : SYSTEM_PROGRAM.exec(program)?.[1];
}

/** Such a program could be run by its name alone, so its full path is no read of a file outside the workspace. */
function isOnPath(program: Word, { location: { machine, cwd } }: Analysis): boolean {
  return typeof program === "string" && Boolean(machine.programFolders?.includes(pathsLike(cwd).dirname(program)));
}

function takeLauncherGist(launcher: CommandEffect, effects: readonly ResolvedEffect[]): void {
  for (const effect of effects) if (effect.kind === "command") effect.gist = launcher.gist;
}

function callFunction(effect: CommandEffect, state: ShellState, context: Context): Outcome | undefined {
  const name = textOf(effect.words[0] ?? "");
  const definition = state.functions.get(name);
  if (!definition) return undefined;
  obscure(effect, `${name} is a function of this line`);
  effect.decisive = false;
  // The definition may not have happened, or `command` may pass over it.
  applyUsage(usageOf(name, effect.words.slice(1), context.input), effect, state, context);
  if (context.calling.includes(name)) return either(forgetVariables(state));
  const inside = { ...inSubshell(context, false), calling: [...context.calling, name] };
  const end = after(context.analysis.walk(definition.body, { ...state, positional: effect.words }, inside));
  return either(merge(state, { ...end, positional: state.positional }));
}

function afterUnseenCode(state: ShellState, context: Context): ShellState {
  context.analysis.mayHavePassed = true;
  return forgetVariables(state);
}

/** Returns the folder that the program works in. */
function applyUsage(usage: Usage, effect: CommandEffect, state: ShellState, { analysis }: Context): Folder | undefined {
  const [first = ""] = effect.words;
  const unknown = effect.words.find((word) => typeof word !== "string");
  if (usage.changes) effect.changes = usage.changes;
  if (unknown && !usage.takesAnything) obscure(effect, `${unknown.source} is not known until it runs`);
  obscure(effect, usage.obscure);

  let [folder] = state.folders;
  const byPath =
    programName(startOf(first), analysis.location.machine).includes("/") && !systemName(startOf(first), analysis);
  const script = byPath ? first : usage.script;
  if (byPath && !isOnPath(first, analysis))
    addPath({ use: "read", path: first }, { analysis, folder, via: "argument" });
  if (typeof script === "string" && folder) {
    const { real, kind } = locate(analysis.location.machine, folder.real, script);
    if (kind === "file") effect.script = real;
  }

  for (const target of usage.folders ?? []) folder = enter(folder, target, analysis);
  if (usage.folders?.length) effect.cwd = folder?.real;
  if (!folder && !usage.takesAnything) obscure(effect, "its folder is not known until it runs");
  for (const use of usage.paths ?? []) addPath(use, { analysis, folder, via: "argument" });

  const isGit = effect.gist[0] === "git";
  if (usage.network) {
    const onlyLoopback = addHosts(usage.urls ?? [], analysis);
    effect.network =
      usage.network === "always" || !(onlyLoopback || (isGit && isLocalRemote(effect, folder, analysis)));
  }
  if (analysis.location.branches) effect.branches = branchesOf(effect, folder, state, analysis);
  return folder;
}

function runInner(inner: Inner, outer: Invocation, start: ShellState, context: Context): Outcome {
  const { analysis } = context;
  const { run, sameShell = false } = inner;
  analysis.budget.spend("commands");
  const here = sameShell ? deeper(context, inner.decisive === true) : inSubshell(context, inner.decisive === true);
  const isWords = run !== "input" && "words" in run;
  let state = sameShell || isWords ? start : inherited(start);
  if (inner.folder !== undefined) state = { ...state, folders: [enter(state.folders[0], inner.folder, analysis)] };
  for (const word of inner.environment ?? []) {
    const [name = ""] = startOf(word).split("=");
    state = assign(state, name, known(word)?.slice(name.length + 1));
  }

  if (isWords) {
    analysis.budget.spend("expanded characters", outer.words.length * 10);
    const lead = [...outer.lead, ...(inner.lead ?? outer.words.slice(0, outer.words.length - run.words.length))];
    const invocation = { words: run.words, lead, redirected: outer.redirected, inShell: sameShell && outer.inShell };
    return invoke(invocation, state, inner.lead ? here : { ...here, input: context.input });
  }
  const { input } = context;
  const line = run === "input" ? (typeof input === "object" ? input.text : undefined) : run.line;
  if (typeof line !== "string") {
    addUnknownProgram(line?.source ?? "(its input)", "a shell runs text that is not known until then", state, context);
    return either(forgetVariables(state));
  }
  if (run !== "input" && run.positional) state = { ...state, positional: run.positional };
  return analysis.walkScript(line, state, here);
}

/** Adds only the commands: the files and hosts that they name are not this machine's. */
function runRemotely(inner: Inner, outer: Invocation, context: Context): void {
  const { analysis } = context;
  const location = { machine: { ...emptied(analysis.location.machine), shell: undefined }, cwd: analysis.location.cwd };
  const there: Analysis = { ...analysis, location, effects: [], presence: new Map() };
  if (inner.run === "input" && typeof context.input !== "object") return;
  runInner(inner, outer, startIn(location.cwd), { ...context, analysis: there, decisive: false });
  for (const effect of there.effects) {
    if (effect.kind !== "command" || typeof effect.words[0] !== "string") continue;
    analysis.effects.push({
      ...effect,
      remote: true,
      cwd: undefined,
      changes: undefined,
      obscure: undefined,
      reaches: undefined,
      network: false,
    });
  }
}

/** What a command prints, for the few where every shell agrees. */
function outputOf(name: string, args: readonly Word[], state: ShellState, input: Input): string | undefined {
  if (name === "cat") return args.length === 0 && typeof input === "object" ? input.text : undefined;
  if (name === "pwd") return args.length === 0 && state.folders[0] ? `${state.folders[0].path}\n` : undefined;
  if ((name !== "echo" && name !== "printf") || !args.every((word) => typeof word === "string")) return undefined;
  return name === "echo" ? echoed(args) : printed(args);
}

function echoed(args: readonly string[]): string | undefined {
  const text = args.slice(args[0] === "-n" || args[0] === "-e" ? 1 : 0).join(" ");
  return text.includes("\\") || text.startsWith("-") ? undefined : `${text}\n`;
}

function printed([format = "", ...rest]: readonly string[]): string | undefined {
  if (format === "%s\\n" || format === "%s\n") return `${rest.join("\n")}\n`;
  if (format === "%s") return rest.join("");
  const text = format.replaceAll("\\n", "\n");
  return /[\\%]|^-/.test(text) ? undefined : text;
}
