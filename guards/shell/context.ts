import type { ParsedScript, SyntaxNode } from "unbash";
import type { CommandEffect, ResolvedEffect, Word } from "../effect.ts";
import type { CallLocation } from "../machine.ts";
import { type Budget, checkDepth } from "./limits.ts";
import { textOf, unknownWord } from "./options.ts";
import { shellWord } from "./quoting.ts";
import type { Outcome, ShellState } from "./state.ts";

const LONGEST_TEXT = 2000;

/** What is gathered over one whole line. */
export interface Analysis {
  location: CallLocation;
  budget: Budget;
  effects: ResolvedEffect[];
  /** Folders that the line has made (true), and whatever it has removed (false), by real path. */
  presence: Map<string, boolean>;
  /** How many commands so far may have moved HEAD. */
  switches: number;
  /** The line may have ended well by now, whatever the later commands would do. */
  mayHavePassed?: boolean;
  /** The ways back into the walk, for the parts of a command that hold more commands. */
  walk(node: SyntaxNode, state: ShellState, context: Context): Outcome;
  walkScript(script: ParsedScript | string, state: ShellState, context: Context): Outcome;
}

/** What a command reads on its standard input. */
export type Input = "terminal" | "file" | "unknown" | { text: string };

/** Where in the line a command stands. */
export interface Context {
  analysis: Analysis;
  depth: number;
  decisive: boolean;
  input: Input;
  /** For each loop around it, innermost last, the states in which a `break` or `continue` was met. */
  loops: readonly ShellState[][];
  /** The functions being walked. */
  calling: readonly string[];
}

/** One level down. Several commands may share the input there, so no one of them surely gets its text. */
export function deeper(context: Context, decisive: boolean): Context {
  checkDepth(context.depth + 1);
  const input = typeof context.input === "object" ? "unknown" : context.input;
  return { ...context, depth: context.depth + 1, decisive: context.decisive && decisive, input };
}

export function inSubshell(context: Context, decisive: boolean): Context {
  return { ...deeper(context, decisive), loops: [] };
}

function showWords(words: readonly Word[]): string {
  const shown = words.map((word) =>
    typeof word === "string" ? shellWord(word, /^[\w@%+=:,./~^[\]-]+$/) : textOf(word),
  );
  const text = shown.join(" ");
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}… (cut short)` : text;
}

export function addCommand(words: readonly Word[], state: ShellState, { analysis }: Context): CommandEffect {
  const cwd = state.folders.length === 1 ? state.folders[0]?.real : undefined;
  const text = showWords(words);
  const effect: CommandEffect = {
    kind: "command",
    words,
    gist: words,
    lead: [],
    text,
    cwd,
    network: false,
    decisive: false,
  };
  if (analysis.location.branches) effect.branches = "unknown";
  analysis.effects.push(effect);
  return effect;
}

export function obscure(effect: CommandEffect, why: string | undefined): void {
  if (why === undefined) return;
  effect.obscure ??= why;
  effect.changes ??= why;
}

/** Something runs here, and there is no telling what. */
export function addUnknownProgram(source: string, why: string, state: ShellState, context: Context): void {
  obscure(addCommand([unknownWord(source, "", true)], state, context), why);
  context.analysis.mayHavePassed = true;
}
