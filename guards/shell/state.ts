// What is known of a shell at one point in a line. A state is never changed, so a subshell simply drops its own.
import type { Function as FunctionNode } from "unbash";
import type { Word } from "../effect.ts";
import { isWindowsPath } from "../windows/paths.ts";

const MOST_FOLDERS = 16;

export interface Folder {
  /** As `$PWD` has it. */
  path: string;
  real: string;
}

/** The value of a variable that holds some number, and so is safe in arithmetic. */
export const SOME_NUMBER = 0;
export type Value = string | typeof SOME_NUMBER | undefined;

export interface ShellState {
  /** Every folder that the shell may be in. Undefined stands for an unknown one. */
  folders: readonly (Folder | undefined)[];
  /** Where `cd -` goes, and where each `popd` does. */
  previous?: Folder | undefined;
  pushed: readonly (Folder | undefined)[];
  /** The variables that the line has set. */
  variables: ReadonlyMap<string, Value>;
  /** `$0`, `$1` and so on. */
  positional?: readonly Word[] | undefined;
  functions: ReadonlyMap<string, FunctionNode>;
  /** The branch that the line has surely switched to, and which of the line's switches that was. */
  branch?: { name: string; turn: number } | undefined;
  /** The commands that have surely exited 0, by their places among the line's effects. */
  passes?: readonly number[] | undefined;
  /** Why later commands may not run what their words name, such as a changed `PATH`. */
  obscure?: string | undefined;
  /** Something may have set any variable, or changed how words expand. */
  variablesUnknown?: boolean | undefined;
  /** `Path` and `PATH` are one variable to programs, as on Windows. */
  caselessNames?: boolean | undefined;
  /** This point is not expected to be reached. What stands there is judged all the same. */
  unreached?: boolean | undefined;
}

export interface Outcome {
  passed: ShellState;
  failed: ShellState;
  /** What the command prints, when that is sure. */
  output?: string | undefined;
}

export function startIn(cwd: string): ShellState {
  const folders = [{ path: cwd, real: cwd }];
  return { folders, pushed: [], variables: new Map(), functions: new Map(), caselessNames: isWindowsPath(cwd) };
}

export function either(state: ShellState): Outcome {
  return { passed: state, failed: state };
}

export function after({ passed, failed }: Outcome): ShellState {
  return merge(passed, failed);
}

export function mergeOutcomes(a: Outcome, b: Outcome): Outcome {
  return { passed: merge(a.passed, b.passed), failed: merge(a.failed, b.failed) };
}

/** What holds when the shell may be in either state. */
export function merge(a: ShellState, b: ShellState): ShellState {
  if (a === b) return a;
  if (Boolean(a.unreached) !== Boolean(b.unreached)) return a.unreached ? b : a;
  const added = b.folders.filter((folder) => !a.folders.some((other) => other?.path === folder?.path));
  const folders = [...a.folders, ...added];
  return {
    folders:
      folders.length > MOST_FOLDERS ? [undefined, ...folders.filter(Boolean).slice(0, MOST_FOLDERS - 1)] : folders,
    previous: a.previous?.path === b.previous?.path ? a.previous : undefined,
    pushed: a.pushed === b.pushed ? a.pushed : [undefined],
    variables: mergeVariables(a.variables, b.variables),
    positional: a.positional === b.positional ? a.positional : undefined,
    functions: a.functions === b.functions ? a.functions : new Map([...a.functions, ...b.functions]),
    branch: a.branch === b.branch ? a.branch : undefined,
    passes: a.passes?.filter((at) => b.passes?.includes(at)),
    obscure: a.obscure ?? b.obscure,
    variablesUnknown: a.variablesUnknown || b.variablesUnknown,
    caselessNames: a.caselessNames,
    unreached: a.unreached,
  };
}

export function isNumber(value: Value): boolean {
  return value === SOME_NUMBER || (value !== undefined && /^-?\d*$/.test(value));
}

function mergeVariables(a: ShellState["variables"], b: ShellState["variables"]): ShellState["variables"] {
  if (a === b) return a;
  const merged = new Map<string, Value>();
  for (const name of [...a.keys(), ...b.keys()]) {
    const numeric = [a, b].every((side) => !side.has(name) || isNumber(side.get(name)));
    if (a.get(name) === b.get(name)) merged.set(name, a.get(name));
    else merged.set(name, numeric ? SOME_NUMBER : undefined);
  }
  return merged;
}

/** Whether `wider`, a merge of `state` with something else, knows all that `state` did. */
export function knowsAsMuch(wider: ShellState, state: ShellState): boolean {
  return (
    wider.folders.length === state.folders.length &&
    wider.previous === state.previous &&
    wider.pushed.at(-1) === state.pushed.at(-1) &&
    wider.positional === state.positional &&
    wider.functions.size === state.functions.size &&
    wider.branch === state.branch &&
    wider.obscure === state.obscure &&
    Boolean(wider.variablesUnknown) === Boolean(state.variablesUnknown) &&
    wider.variables.size === state.variables.size &&
    [...wider.variables].every(([name, value]) => state.variables.get(name) === value)
  );
}
