// How a pattern is given to ast-grep in each language, and whether it parses there.
import { astGrep } from "./ast-grep.ts";

export const METAVARIABLE = /\$\$\$([A-Z_][A-Z\d_]*)?|\$\$?([A-Z_][A-Z\d_]*)/g;

/** These read `f(x)` on its own as a declaration or a conversion. As a value, it is a call. */
const AS_VALUE: Record<string, (code: string) => string> = {
  c: (code) => `int _ = ${code};`,
  cpp: (code) => `int _ = ${code};`,
  go: (code) => `var _ = ${code}\n`,
};

/** A word that every file with a match holds, so that the others need no parsing. */
export function requiredWord(pattern: string): string | undefined {
  const words = pattern.replace(METAVARIABLE, " ").match(/\w+/g) ?? [];
  return words.sort((a, b) => b.length - a.length)[0];
}

/** ast-grep's flags for matching `pattern` in `language`. */
export async function patternFlags(pattern: string, language: string, signal: AbortSignal): Promise<string[]> {
  const asValue = AS_VALUE[language];
  const plain = [`--lang=${language}`, `--pattern=${pattern}`];
  if (!asValue || /[{;]$|^[^(]*[^=!<>]=[^=]/.test(pattern.replace(/}$/, "{"))) return plain;
  const probe = asValue(`(${pattern.replace(METAVARIABLE, "x")})`);
  const { stderr: tree } = await debug([`--lang=${language}`, `--pattern=${probe}`], "sexp", signal);
  const kind = /\(parenthesized_expression \((\w+_expression)/.exec(tree)?.[1];
  if (!kind || /\((ERROR|MISSING)/.test(tree)) return plain;
  return [`--lang=${language}`, `--pattern=${asValue(pattern)}`, `--selector=${kind}`];
}

/** Why the pattern can match nothing in this language. Undefined when it parses. */
export async function patternFault(
  pattern: string,
  language: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const flags = await patternFlags(pattern, language, signal);
  const [parsed, tree] = await Promise.all([debug(flags, "pattern", signal), debug(flags, "sexp", signal)]);
  if (parsed.badPattern) return "it is not one expression, statement or declaration";
  if (/^\s*ERROR\b/m.test(parsed.stderr)) return "it has a syntax error";
  const bracket = /\(MISSING ("[)\]}]")\)/.exec(tree.stderr)?.[1];
  return bracket && `it lacks a ${bracket}`;
}

function debug(flags: readonly string[], format: string, signal: AbortSignal): ReturnType<typeof astGrep> {
  return astGrep(["run", ...flags, `--debug-query=${format}`], signal, "");
}
