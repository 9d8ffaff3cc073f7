import { wordsOf } from "#guards/calls/words.ts";
import type { DeclaredTool } from "#sdk-gen/assemble.ts";

/** A word in a tool's name counts this many times one in its description or fields. */
const NAME_WEIGHT = 3;
const SHORTEST_PREFIX = 3;

/** The tools that have any word of the query, best first. A word counts for more, the fewer tools have it. */
export function rankTools(query: string, tools: readonly DeclaredTool[]): DeclaredTool[] {
  const entries = tools.map((tool) => ({ tool, name: stems(tool.name), all: stems(tool.declaration), score: 0 }));
  const wanted = stems(query);
  if (wanted.length === 0) return [...tools];
  for (const word of wanted) {
    const fits = entries.map(({ name, all }) => Math.max(fit(word, name) * NAME_WEIGHT, fit(word, all)));
    const rarity = Math.log(1 + entries.length / Math.max(1, fits.filter(Boolean).length));
    for (const [index, entry] of entries.entries()) entry.score += (fits[index] ?? 0) * rarity;
  }
  const spelled = new Set(query.match(/\w+/g));
  const isNamed = ({ name }: DeclaredTool): number => Number(spelled.has(name));
  return entries
    .filter(({ score }) => score > 0)
    .sort((a, b) => isNamed(b.tool) - isNamed(a.tool) || b.score - a.score || a.name.length - b.name.length)
    .map(({ tool }) => tool);
}

function fit(word: string, words: readonly string[]): number {
  if (words.includes(word)) return 1;
  return word.length >= SHORTEST_PREFIX && words.some((other) => other.startsWith(word)) ? 0.5 : 0;
}

/** Near enough for "issues" to find "issue", and "creating" "create". */
function stems(text: string): string[] {
  return [...new Set(wordsOf(text).map((word) => word.replace(/(?<=\p{L}{3})(ies|ing|es|ed|[esy])$/u, "")))];
}
