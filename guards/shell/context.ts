// What the walk of a command line carries along and gathers, and the limits on its work.
import type { ParsedScript, SyntaxNode } from "unbash";
import type { CommandEffect, ResolvedEffect, Word } from "../effect.ts";
import type { CallLocation } from "../machine.ts";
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
  /** The line may already have exited 0, so its exit code proves nothing about later commands. */
  mayHavePassed?: boolean;
  /** For parts of a command that hold more commands. They are passed here, since importing them would make a cycle. */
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
  /** Its input is a pipe from a filter that reads the standard input of the whole line. */
  relayed?: boolean;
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

/** Adds a command whose program cannot be known beforehand. */
export function addUnknownProgram(source: string, why: string, state: ShellState, context: Context): void {
  obscure(addCommand([unknownWord(source, "", true)], state, context), why);
  context.analysis.mayHavePassed = true;
}

const LONGEST_LINE = 2 ** 20;
const DEEPEST = 100;
const CURE = "split it up, or put it in a script file and run that";

const MOST = {
  commands: 20_000,
  "expanded words": 50_000,
  "expanded characters": 16_000_000,
  "folder entries": 1_000_000,
};

export function checkLength(line: string): void {
  if (line.length > LONGEST_LINE / 3 && new TextEncoder().encode(line).length > LONGEST_LINE) {
    throw new Error(`The command line is over the limit of 1 MB; ${CURE}.`);
  }
}

export function checkDepth(depth: number): void {
  if (depth > DEEPEST) refuseDepth();
}

export function refuseDepth(): never {
  throw new Error(`The command line is nested over the limit of ${DEEPEST} levels deep; ${CURE}.`);
}

/** The work that one line may cause, since a short line can expand without end. */
export class Budget {
  private readonly left = { ...MOST };

  spend(what: keyof typeof MOST, amount = 1): void {
    this.left[what] -= amount;
    if (this.left[what] < 0) {
      throw new Error(`The command line comes to over the limit of ${MOST[what]} ${what}; ${CURE}.`);
    }
  }
}
