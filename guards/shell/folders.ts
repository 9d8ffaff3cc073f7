// `cd`, `pushd` and `popd`, for a state with one folder.
import type { CommandEffect, Word } from "../effect.ts";
import { locate } from "../links.ts";
import { pathsLike, spelledFrom } from "../paths.ts";
import { type Analysis, obscure } from "./context.ts";
import { Arguments, known } from "./options.ts";
import { addPath, mounted } from "./paths.ts";
import type { Folder, Outcome, ShellState } from "./state.ts";
import { lookUp } from "./variables.ts";

/** The folder that a program moves to by itself, as with `git -C`. */
export function enter(from: Folder | undefined, target: Word, analysis: Analysis): Folder | undefined {
  addPath({ use: "read", path: target }, { analysis, folder: from, via: "argument" });
  const { machine, cwd } = analysis.location;
  if (typeof target !== "string" || (!from && !pathsLike(cwd).isAbsolute(target))) return undefined;
  const { real } = locate(machine, from?.real ?? cwd, mounted(target, analysis.location));
  return { path: real, real };
}

export function changeFolder(effect: CommandEffect, state: ShellState, analysis: Analysis): Outcome {
  const [name, ...words] = effect.words;
  const [from] = state.folders;
  const target = targetOf(name, words, state, analysis);
  const destination =
    target === undefined
      ? undefined
      : resolveTarget(from, mounted(target, analysis.location), words.includes("-P"), analysis);
  if (destination) {
    const { path, real } = destination;
    analysis.effects.push({ kind: "path", access: "read", path, real, folder: true, via: "argument" });
  } else obscure(effect, "its folder is not known until it runs");

  let { pushed, variables } = state;
  if (name === "pushd") pushed = destination ? [...pushed, from] : [undefined];
  if (name === "popd") pushed = destination ? pushed.slice(0, -1) : [undefined];
  if (variables.has("PWD")) variables = new Map(variables).set("PWD", undefined);
  const passed = { ...state, folders: [destination], previous: from, pushed, variables };
  const sure =
    destination &&
    (analysis.presence.get(destination.real) ?? destination.exists) &&
    words.filter(isOperand).length < 2;
  return { passed, failed: sure ? { ...state, unreached: true } : state };
}

function isOperand(word: Word): boolean {
  return word !== "--" && word !== "-P" && word !== "-L";
}

function targetOf(
  name: Word | undefined,
  words: Word[],
  state: ShellState,
  { location }: Analysis,
): string | undefined {
  const { operands, options } = new Arguments(words, { ordered: true });
  const [operand] = operands;
  if (name === "popd") return words.length === 0 ? state.pushed.at(-1)?.path : undefined;
  if (name === "pushd" && (options.length > 0 || /^(\+|$)/.test(known(operand) ?? ""))) return undefined;
  if (operand === "-") return state.variables.has("OLDPWD") ? undefined : state.previous?.path;
  if (operand !== undefined) return state.variables.has("CDPATH") ? undefined : known(operand);
  const home = lookUp(state, "HOME", location.machine);
  return typeof home === "string" ? home : undefined;
}

/** The shell takes `..` out of the path as spelled, and follows links first only if that leads nowhere. */
function resolveTarget(
  from: Folder | undefined,
  target: string,
  physical: boolean,
  { location: { machine, cwd } }: Analysis,
): (Folder & { exists: boolean }) | undefined {
  if (!from && !pathsLike(cwd).isAbsolute(target)) return undefined;
  const followed = locate(machine, from?.real ?? cwd, target);
  const path = physical ? followed.real : spelledFrom(from?.path ?? cwd, target);
  if (!target.includes("..")) return { path, real: followed.real, exists: followed.kind === "folder" };
  const spelled = locate(machine, cwd, path);
  if (spelled.kind !== "folder" && followed.kind === "folder")
    return { path: followed.real, real: followed.real, exists: true };
  // `missing/..` fails, though it spells a folder that exists.
  const sure = /^(\.\.(\/|$))+(?!.*\.\.)/.test(target);
  return { path, real: spelled.real, exists: sure && spelled.kind === "folder" };
}
