// The outside tools as they stand at one moment: their names, their declarations, and a search over them.

import { wordsOf } from "#guards/calls/words.ts";
import { assembleSdk, type DeclaredTool, type Sdk } from "#sdk-gen/assemble.ts";
import { oneLine } from "#sdk-gen/comment.ts";
import { declareOutside } from "#sdk-gen/declare.ts";
import type { OutsideTool } from "./outside-tool.ts";
import { nameTools, serverPrefix } from "./tool-names.ts";

/** About 4,000 tokens of declarations. Past it, the prompt names only their sources. */
const PROMPT_BYTES = 14_000;
/** What one search gives. It fits the usual size of a program's report. */
const FOUND = { tools: 8, bytes: 10_000 };
const LONGEST_SOURCE = 100;

export class Catalog {
  /** By the names that programs use. */
  readonly tools: ReadonlyMap<string, OutsideTool>;
  /** As the model reads them. */
  readonly sdk: Sdk;
  #exact: Sdk | undefined;

  constructor(tools: readonly OutsideTool[]) {
    this.tools = nameTools(tools);
    this.sdk = this.#declare(false);
  }

  /** For the type check: it admits every field that the schemas do. */
  get exactSdk(): Sdk {
    this.#exact ??= this.#declare(true);
    return this.#exact;
  }

  fitsPrompt(names: readonly string[]): boolean {
    return Buffer.byteLength(assembleSdk(this.sdk, names)) <= PROMPT_BYTES;
  }

  /** The servers and plugins that these tools come from, with how many each has. */
  sources(names: readonly string[]): string {
    const sources = names.flatMap((name) => this.tools.get(name)?.source ?? []);
    const groups = Map.groupBy(sources, ({ kind, name }) =>
      kind === "mcp" ? `${serverPrefix(name)}*` : `plugin ${oneLine(name, LONGEST_SOURCE)}`,
    );
    return [...groups].map(([label, members]) => `${label} (${members.length})`).join(", ");
  }

  /** The declarations of those among `names` that best match. */
  search(query: string, names: readonly string[]): string {
    const offered = new Set(names);
    const ranked = rankTools(
      query,
      this.sdk.tools.filter(({ name }) => offered.has(name)),
    );
    if (ranked.length === 0) return `No tool matches. Try other words, or the name of one of: ${this.sources(names)}.`;
    const best = ranked.slice(0, FOUND.tools);
    while (best.length > 1 && Buffer.byteLength(this.#listing(best)) > FOUND.bytes) best.pop();
    const more = ranked.length - best.length;
    return this.#listing(best) + (more > 0 ? `\n// ${more} more match less well. Use other words to see them.` : "");
  }

  #listing(tools: Sdk["tools"]): string {
    return assembleSdk({ ...this.sdk, tools });
  }

  #declare(open: boolean): Sdk {
    const schemas = [...this.tools].map(([name, tool]) => ({ ...tool, name }));
    return declareOutside(schemas, open);
  }
}

/** A word in a tool's name counts this many times one in its description or fields. */
const NAME_WEIGHT = 3;
const SHORTEST_PREFIX = 3;

/** The tools that have any word of the query, best first. A word counts for more, the fewer tools have it. */
function rankTools(query: string, tools: readonly DeclaredTool[]): DeclaredTool[] {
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
