// The outside tools as they stand at one moment: their names, their declarations, and a search over them.
import { assembleSdk, type Sdk } from "#sdk-gen/assemble.ts";
import { oneLine } from "#sdk-gen/comment.ts";
import { declareOutside } from "#sdk-gen/declare.ts";
import type { OutsideTool } from "./outside-tool.ts";
import { rankTools } from "./rank-tools.ts";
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
