import type { CommandEffect, UnknownWord, Word } from "../effect.ts";
import type { Machine } from "../machine.ts";
import { programName } from "../names.ts";
import { anyOf, both, type Match } from "./match.ts";
import { wildcards } from "./wildcards.ts";

interface PatternWord {
  text: string;
  /** Present when the text has a `*`. */
  regex?: RegExp;
}

/** Longer ones, such as find's `-delete`, are one flag and not many. */
const SHORT_FLAGS = /^-[A-Za-z0-9]{1,4}$/;

/** Splits at white space. Quotes hold a word together. */
export function patternWords(pattern: string): string[] {
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** The pattern that has exactly these words. */
export function patternOf(words: readonly string[]): string {
  const quoted = (word: string): string => (word.includes("'") ? `"${word}"` : `'${word}'`);
  return words.map((word) => (/^[^\s"']+$/.test(word) ? word : quoted(word))).join(" ");
}

export function baseName(program: string): string {
  return program.slice(program.lastIndexOf("/") + 1);
}

function compileWord(text: string): PatternWord {
  return text.includes("*") ? { text, regex: wildcards([text]) } : { text };
}

function fits({ text, regex }: PatternWord, word: string): boolean {
  return regex ? regex.test(word) : text === word;
}

function couldBe({ text, regex }: PatternWord, { prefix, many }: UnknownWord): boolean {
  return many || regex !== undefined || text.startsWith(prefix);
}

export class CommandPattern {
  readonly #words: PatternWord[];
  readonly #program: PatternWord;
  readonly #machine: Machine;

  constructor(pattern: string, machine: Machine) {
    this.#machine = machine;
    const words = patternWords(pattern);
    // `npm test *` means what `npm test` does.
    if (words.length > 1 && words.at(-1) === "*") words.pop();
    this.#words = words.map((word, i) => compileWord(i === 0 ? programName(word, machine) : word));
    this.#program = compileWord(this.#bareName(words[0] ?? ""));
  }

  #bareName(program: string): string {
    return programName(baseName(programName(program, this.#machine)), this.#machine);
  }

  /** How `allow` and `except` match: the command starts with the pattern. */
  starts({ words, gist, lead }: CommandEffect): Match {
    const direct = this.#startsWords(gist);
    if (direct === true || (words === gist && lead.length === 0)) return direct;
    // `sudo make install` names the `make` in it. `sudo` alone does not.
    const spellings = this.#words.length > lead.length && lead.length > 0 ? [words, [...lead, ...words]] : [words];
    return anyOf(spellings, (spelling) => this.#startsWords(spelling)) || direct;
  }

  /** How `deny` and `ask` match: the same program by base name, with each other word among its arguments. */
  occursIn({ words, gist, statements }: CommandEffect): Match {
    const program = this.#isProgram(words[0] ?? "");
    if (program === false) return false;
    const known = [...words, ...gist].filter(
      (word, i): word is string => i > 0 && i !== words.length && typeof word === "string",
    );
    if (this.#program.text === "rm") known.push(...rmSynonyms(known));
    const missing = this.#words
      .slice(1)
      .filter((wanted) => !isAmong(wanted, known) && !(statements && isInSql(wanted, known, statements)));
    if (missing.length === 0) return program;
    const unknown = words.filter((word, i): word is UnknownWord => typeof word !== "string" && (i > 0 || word.many));
    return both(program, couldSupply(unknown, missing) && "maybe");
  }

  /** How `subcommands` match: the program, then its verbs in this order, with each flag among its arguments. */
  isSubcommandOf({ words, verbs = [], implied = [] }: CommandEffect): boolean {
    if (this.#isProgram(words[0] ?? "") !== true) return false;
    const args = [...words.slice(1).filter((word) => typeof word === "string"), ...implied];
    if (this.#program.text === "rm") args.push(...rmSynonyms(args));
    let next = 0;
    return this.#words.slice(1).every((wanted) => {
      if (wanted.text.startsWith("-")) return isAmong(wanted, args);
      next = verbs.findIndex((verb, at) => at >= next && fits(wanted, verb)) + 1;
      return next > 0;
    });
  }

  #isProgram(word: Word): Match {
    if (typeof word === "string") return fits(this.#program, this.#bareName(word));
    if (this.#program.text === "*") return true;
    // The known end of `$BIN/git` names the program, whatever the folder.
    const name = /\/([\w.+-]+)["']?$/.exec(word.source)?.[1];
    return name === undefined ? "maybe" : fits(this.#program, this.#bareName(name)) || (word.many && "maybe");
  }

  #startsWords(words: readonly Word[]): Match {
    let match: Match = true;
    for (const [i, wanted] of this.#words.entries()) {
      const given = words[i];
      const word = i === 0 && typeof given === "string" ? programName(given, this.#machine) : given;
      if (word === undefined || (typeof word === "string" ? !fits(wanted, word) : !couldBe(wanted, word))) return false;
      if (typeof word === "string") continue;
      if (word.many) return "maybe";
      match = "maybe";
    }
    return match;
  }
}

/** SQL has no letter case. A pattern's word may fit an argument, a statement, or some words in a row of one. */
function isInSql({ text }: PatternWord, args: readonly string[], statements: readonly string[]): boolean {
  if (text.startsWith("-")) return false;
  const plain = text.replace(/\s+/g, " ").replace(/;(?=\*?$)/, "");
  const inStatement = wildcards([plain, `${plain} *`, `* ${plain}`, `* ${plain} *`], "i");
  const whole = wildcards([text], "i");
  return statements.some((statement) => inStatement.test(statement)) || args.some((arg) => whole.test(arg));
}

/** `rm -rf` is the rule that people write most, and they mean every spelling of it. */
function rmSynonyms(args: readonly string[]): string[] {
  const spellings = [
    ["-r", "-R", "--recursive"],
    ["-f", "--force"],
  ];
  return spellings.filter((same) => same.some((text) => isAmong({ text }, args))).flat();
}

function isAmong(wanted: PatternWord, args: readonly string[]): boolean {
  const { text } = wanted;
  if (args.some((arg) => fits(wanted, arg) || namesLongFlag(arg, text))) return true;
  if (!SHORT_FLAGS.test(text)) return false;
  const letters = args.filter((arg) => /^-[A-Za-z0-9]+$/.test(arg)).join("");
  return [...text.slice(1)].every((letter) => letters.includes(letter));
}

/**
 * git and GNU programs take `--har` for `--hard`. What stops at the end of a word, as `--save` does in `--save-dev`, is
 * taken for a flag of its own, and so is `--all` beside `--allow-empty`.
 */
function namesLongFlag(arg: string, flag: string): boolean {
  const name = /^--[^=]+/.exec(arg)?.[0];
  if (name === undefined) return false;
  if (arg.startsWith(`${flag}=`)) return true;
  const [whole = "", value] = flag.split(/(?==)/);
  if (value !== undefined && arg.slice(name.length) !== flag.slice(whole.length)) return false;
  return whole.startsWith(name) && whole[name.length] !== "-" && name !== "--all";
}

/** A quoted unknown is one word: it can be one missing word, or all the missing short flags at once. */
function couldSupply(unknown: readonly UnknownWord[], missing: readonly PatternWord[]): boolean {
  if (unknown.some(({ many }) => many)) return true;
  const flags = missing.filter(({ text }) => SHORT_FLAGS.test(text));
  const others = missing.filter((wanted) => !flags.includes(wanted));
  if (others.length + Math.min(flags.length, 1) > unknown.length) return false;
  const couldBeFlags = unknown.some(({ prefix }) => /^(-[A-Za-z0-9]*)?$/.test(prefix));
  return (
    (flags.length === 0 || couldBeFlags) && others.every((wanted) => unknown.some((word) => couldBe(wanted, word)))
  );
}
