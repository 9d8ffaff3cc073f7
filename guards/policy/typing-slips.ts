// Patterns that are valid YAML, and would match nothing: a rule with one would deny nothing, in silence.
import type { Policy } from "./policy.ts";

const PATTERN_KEYS = ["paths", "commands", "hosts", "tools", "except", "branches"] as const;
/** Word processors and chat programs put these in place of straight quotes. */
const CURLY_QUOTE = /(^|\s)[“”„‘’‚«»]|[“”‘’«»]$/;
/** Where a comma means something: in braces, brackets or quotes, after a backslash, or in a flag such as `-d,`. */
const LITERAL = /\\?\{[^}]*\}|\\.|\[[^\]]*\]|"[^"]*"|'[^']*'|(^|\s)-\S*/gs;

/** The first such pattern: its place in the file, and what to write in its place. */
export function typingSlip({ rules = [], env }: Policy): { path: PropertyKey[]; message: string } | undefined {
  const lists = [
    ...rules.flatMap((rule, at) =>
      PATTERN_KEYS.map((key) => ({
        path: ["rules", at, key],
        patterns: rule[key],
        areCommands: key === "commands" || (key === "except" && rule.commands !== undefined),
      })),
    ),
    { path: ["env", "deny"], patterns: env?.deny, areCommands: false },
  ];
  for (const { path, patterns = [], areCommands } of lists) {
    for (const [at, pattern] of patterns.entries()) {
      const message = slipIn(pattern, areCommands);
      if (message) return { path: [...path, at], message };
    }
  }
  return undefined;
}

function slipIn(pattern: string, isCommand: boolean): string | undefined {
  if (CURLY_QUOTE.test(pattern))
    return `${pattern} has curly quotes, which would be part of the pattern. Use straight ones: ".`;
  // A command's words may hold commas, as in `--only a,b`.
  const separator = isCommand ? /,(\s|$)|[，、]/ : /[,，、]/;
  if (!separator.test(pattern.replace(LITERAL, "_"))) return undefined;
  const items = pattern.split(/[,，、]/).flatMap((item) => item.trim() || []);
  const spelling = isCommand ? "in quotes" : "as [,]";
  return `${JSON.stringify(pattern)} is one pattern, not a list. Write ${JSON.stringify(items)}, or a comma that is meant ${spelling}.`;
}
