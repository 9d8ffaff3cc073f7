import type { CommandEffect, PathEffect, ResolvedEffect } from "../effect.ts";
import { NOT_ASCII } from "../names.ts";
import { baseName, patternWords } from "./command-pattern.ts";
import type { CompiledRule } from "./compile.ts";
import { selectsCommands } from "./policy.ts";
import { TextIndex } from "./text-index.ts";
import { escapeRegExp } from "./wildcards.ts";

/** Names of tools and programs come from outside, and there is no end to them. */
const MOST_REMEMBERED = 1000;
/** Past this many, one regular expression for all the rules is slower than looking up each path. */
export const MANY_RULES = 500;

function remembered<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  const value = known.get(key) ?? make();
  if (known.size < MOST_REMEMBERED) known.set(key, value);
  return value;
}

/** All the rules of a chain, from far to near. */
export class RuleSet {
  readonly all: readonly CompiledRule[];
  /** Whether any rule has `after.read`. */
  readonly awaitsReads: boolean;
  readonly #intact: readonly CompiledRule[];
  readonly #byTool = new Map<string, RuleIndex>();

  constructor(rules: readonly CompiledRule[]) {
    this.all = rules;
    this.awaitsReads = rules.some(({ awaitedRead }) => awaitedRead);
    this.#intact = rules.filter(({ source }) => source.intact);
  }

  get keepsFilesIntact(): boolean {
    return this.#intact.length > 0;
  }

  /** Whether a rule has an `after.tool` that a call of this tool sets off. */
  awaitsCallOf(tool: string): boolean {
    return this.all.some(({ awaitedTool }) => awaitedTool?.test(tool));
  }

  /** Whether an `intact` rule covers the file at this real path. */
  keepsIntact(path: string): boolean {
    return this.#intact.some((rule) =>
      rule.covers({ kind: "path", access: "modify", path, real: path, folder: false }),
    );
  }

  /** Whether a rule with `unless.passed` could be about a call of this tool. */
  awaitsPassFor(tool: string, runsCommands: boolean): boolean {
    const applies = ({ kinds }: CompiledRule): boolean => runsCommands || kinds.length !== 1 || kinds[0] !== "command";
    return this.all.some((rule) => rule.source.unless && rule.coversTool(tool) && applies(rule));
  }

  forTool(tool: string): RuleIndex {
    return remembered(this.#byTool, tool, () => new RuleIndex(this.all.filter((rule) => rule.coversTool(tool))));
  }
}

/** Picks out the rules that could match an effect. Testing all of 200 takes most of a decision's time. */
export class RuleIndex {
  readonly all: readonly CompiledRule[];
  /** Those that name only tools. */
  readonly onCalls: readonly CompiledRule[];
  readonly #forPath: PathCandidates;
  readonly #byProgram = new Map<string, readonly CompiledRule[]>();

  constructor(rules: readonly CompiledRule[]) {
    this.all = rules;
    this.onCalls = rules.filter(({ kinds }) => kinds.length === 0);
    const onPaths = this.#about("path");
    this.#forPath = onPaths.length > MANY_RULES ? byIndex(onPaths) : bySearch(onPaths);
  }

  /** In their order, and none left out that could match. */
  candidates(effect: ResolvedEffect): readonly CompiledRule[] {
    if (effect.kind === "command") return this.#forCommand(effect);
    return effect.kind === "path" ? this.#forPath(effect) : this.#about(effect.kind);
  }

  #about(kind: ResolvedEffect["kind"]): CompiledRule[] {
    return this.all.filter(({ kinds }) => kinds.includes(kind));
  }

  #forCommand({ words: [program], gist, lead }: CommandEffect): readonly CompiledRule[] {
    if (typeof program !== "string" || program !== gist[0] || lead.length > 0) return this.#about("command");
    const couldName = (pattern: string): boolean => {
      const first = /^[^\s"']+(?= |$)/.exec(pattern)?.[0] ?? patternWords(pattern)[0] ?? "";
      return first.includes("*") || baseName(first) === baseName(program);
    };
    const couldMatch = ({ source, caseless }: CompiledRule): boolean =>
      caseless || source.scripts || source.requests || source.statements || !selectsCommands(source)
        ? true
        : [...(source.commands ?? []), ...(source.subcommands ?? [])].some(couldName);
    return remembered(this.#byProgram, program, () => this.#about("command").filter(couldMatch));
  }
}

type PathCandidates = (effect: PathEffect) => readonly CompiledRule[];

/** One search for the required texts of all the rules, which for most paths finds none. */
function bySearch(rules: readonly CompiledRule[]): PathCandidates {
  const requiredTexts = rules.map(requiredTextsOf);
  const alwaysTested = rules.filter((_, i) => !requiredTexts[i]);
  // On a caseless disk, a name beyond ASCII may be another spelling of a required text.
  const always = rules.some(({ caseless }) => caseless) ? NOT_ASCII.source : "(?!)";
  const search = new RegExp(
    [always, ...requiredTexts.flatMap((texts) => texts?.map(escapeRegExp) ?? [])].join("|"),
    "i",
  );
  return ({ path, real }) => (search.test(real) || (path !== real && search.test(path)) ? rules : alwaysTested);
}

function byIndex(rules: readonly CompiledRule[]): PathCandidates {
  const requiredTexts = rules.map(requiredTextsOf);
  const alwaysTested = requiredTexts.flatMap((texts, i) => (texts ? [] : i));
  const caseless = rules.some(({ caseless }) => caseless);
  const index = new TextIndex(requiredTexts);
  return ({ path, real }) => {
    const spellings = path === real ? real : `${real}/${path}`;
    if (caseless && NOT_ASCII.test(spellings)) return rules;
    const positions = new Set([...alwaysTested, ...index.foundIn(spellings)]);
    return [...positions].sort((a, b) => a - b).flatMap((i) => rules[i] ?? []);
  };
}

/** For each pattern, a piece of text that every path it matches must hold. Nothing when some pattern has none of three characters or more. */
function requiredTextsOf({ source: { paths }, caseless }: CompiledRule): string[] | undefined {
  const requiredTexts = paths?.map((pattern) => {
    const plain = pattern.includes("\\") ? "" : pattern.replace(/^.*\.\.|^[!~]|^\$\w+|[[{].*[\]}]/gs, "/");
    return plain.split(/[/*?]/).reduce((longest, piece) => (piece.length > longest.length ? piece : longest));
  });
  return requiredTexts?.every((text) => text.length >= 3 && !(caseless && NOT_ASCII.test(text)))
    ? requiredTexts
    : undefined;
}
