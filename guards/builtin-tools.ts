// Questions about the built-in tools, answered without loading them.
import { TOOL_FACTS } from "./generated/tools.ts";
import type { ToolFacts, ToolKind, ToolSetName } from "./tool-facts.ts";

function namesWhere(fits: (facts: ToolFacts) => boolean): string[] {
  return Object.entries(TOOL_FACTS).flatMap(([name, facts]) => (fits(facts) ? name : []));
}

export function toolsIn(set: ToolSetName): string[] {
  return namesWhere(({ sets }) => sets?.includes(set) ?? false);
}

export function toolsOfKind(...kinds: ToolKind[]): string[] {
  return namesWhere(({ kind }) => kinds.includes(kind));
}

/** "other" for a tool that is not built in. */
export function kindOf(tool: string): ToolKind {
  return (Object.hasOwn(TOOL_FACTS, tool) && TOOL_FACTS[tool]?.kind) || "other";
}
