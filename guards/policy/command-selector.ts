// The keys of a rule that select commands, and those that narrow the choice.
import type { CommandEffect, Word } from "../effect.ts";
import { lazy } from "../lazy.ts";
import type { Machine } from "../machine.ts";
import { CommandPattern } from "./command-pattern.ts";
import { anyOf, both, type Match, not } from "./match.ts";
import type { Rule } from "./policy.ts";
import { wildcards } from "./wildcards.ts";

type Test = (effect: CommandEffect) => Match;

/** `isInside` says whether a path is in the workspace. */
export function commandSelector(rule: Rule, machine: Machine, isInside: (path: string) => boolean): Test {
  const loosens = rule.decision === "allow";
  const compiled = (patterns: readonly string[] = []): (() => CommandPattern[]) =>
    lazy(() => patterns.map((pattern) => new CommandPattern(pattern, machine)));
  const commands = compiled(rule.commands);
  const subcommands = compiled(rule.subcommands);
  const exceptions = compiled(rule.except);
  const requests = lazy(() => wildcards(rule.requests ?? [], "i"));
  const statements = lazy(() => wildcards(rule.statements?.map(oneLine) ?? [], "i"));
  const narrowing = lazy(() => narrowingTests(rule, machine, loosens));
  const selects: Test = (effect) =>
    (rule.scripts && effect.script !== undefined && isInside(effect.script)) ||
    (rule.requests && effect.requests?.some((request) => requests().test(request))) ||
    (rule.statements && effect.statements?.some((statement) => statements().test(statement))) ||
    (rule.subcommands && effect.verbs && subcommands().some((pattern) => pattern.isSubcommandOf(effect))) ||
    anyOf(commands(), (pattern) => (loosens ? pattern.starts(effect) : pattern.occursIn(effect)));
  return (effect) => {
    const named = selects(effect);
    if (named === false) return false;
    const kept = both(named, not(anyOf(exceptions(), (pattern) => pattern.starts(effect))));
    const match = narrowing().reduce((sofar, test) => sofar && both(sofar, test(effect)), kept);
    return loosens ? match === true && effect.obscure === undefined : match;
  };
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function narrowingTests(rule: Rule, machine: Machine, loosens: boolean): Test[] {
  const tests: Test[] = [];
  const fits = (values: readonly Word[], patterns: readonly string[]): Match => fitValues(values, patterns, loosens);
  if (rule.branches) {
    const branches = wildcards(rule.branches);
    tests.push((effect) => onBranch(effect, branches, loosens));
  }
  if (rule.remote !== undefined) tests.push(({ remote = false }) => remote === rule.remote);
  if (rule.without) {
    const sparing = wildcards(rule.without);
    tests.push(({ words, implied = [] }) => ![...words.slice(1), ...implied].some((word) => sparing.test(bare(word))));
  }
  if (rule.unknown) {
    const written = wildcards(rule.unknown);
    tests.push(({ words }) => words.some((word) => typeof word !== "string" && written.test(bare(word))));
  }
  for (const [name, patterns] of Object.entries(rule.variables ?? {}))
    tests.push((effect) => fits(variableValues(effect, name, machine), patterns));
  for (const [names, patterns] of Object.entries(rule.flags ?? {}))
    tests.push(({ words }) => fits(flagValues(words, names.split(/[\s,|]+/)), patterns));
  return tests;
}

/** An unknown word is taken as it was written, less its quotes. */
function bare(word: Word): string {
  return typeof word === "string" ? word : word.source.replace(/["']/g, "");
}

/** A refusal holds if any of the branches is named, and a permission only if all are. */
function onBranch({ branches = "unknown" }: CommandEffect, named: RegExp, loosens: boolean): Match {
  if (branches === "unknown") return "maybe";
  if (branches === "all") return !loosens;
  const isNamed = (branch: string): boolean => named.test(branch);
  return loosens ? branches.length > 0 && branches.every(isNamed) : branches.some(isNamed);
}

/** A refusal holds if any value fits, in any letter case. A permission holds only if there are some, and all fit. */
export function fitValues(values: readonly Word[], patterns: readonly string[], loosens: boolean): Match {
  const wanted = wildcards(patterns, loosens ? "" : "i");
  const fits = (value: Word): Match => (typeof value === "string" ? wanted.test(value) : "maybe");
  return loosens ? values.length > 0 && values.every((value) => fits(value) === true) : anyOf(values, fits);
}

/** What the line gave the variable, or else what the command inherits. */
function variableValues({ variables }: CommandEffect, name: string, machine: Machine): Word[] {
  const unknown = { source: `$${name}`, prefix: "", many: false };
  if (variables === "unknown") return [unknown];
  if (variables && Object.hasOwn(variables, name)) return [variables[name] ?? unknown];
  const inherited = machine.variable?.(name);
  return inherited === undefined ? [] : [inherited];
}

/** The values given as `--name value`, `--name=value`, `-n value`, `-nvalue` or `-n=value`. */
function flagValues(words: readonly Word[], names: readonly string[]): Word[] {
  return words.slice(1).flatMap((word, at, args): Word[] => {
    const text = typeof word === "string" ? word : word.prefix;
    const values = names.flatMap((name): Word[] => {
      if (word === name) return [args[at + 1] ?? ""];
      const start = [`${name}=`, ...(/^-\w$/.test(name) ? [name] : [])].find((each) => text.startsWith(each));
      if (start) return [typeof word === "string" ? word.slice(start.length) : word];
      return typeof word !== "string" && name.startsWith(text) ? [word] : [];
    });
    return values.length === 0 && typeof word !== "string" && word.many ? [word] : values;
  });
}
