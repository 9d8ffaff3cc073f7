import type { ToolContext } from "#agent/tools/tool.ts";
import type { Effect } from "#guards/effect.ts";

/** A tool of an MCP server or a plugin, as its source describes it. The catalog makes a `Tool` of it. */
export interface OutsideTool {
  /** As the source spells it. The catalog makes it an identifier, and one that no other tool has. */
  name: string;
  source: { kind: "mcp" | "plugin"; name: string };
  description: string;
  /** JSON Schemas, of any draft or of none. With no `output`, the result is `any`. */
  input: unknown;
  output?: unknown;
  /** What it does whatever its arguments. The catalog adds the paths and URLs that those name. */
  effects: readonly Effect[];
  /** What it may do to a path that an argument names. */
  access: "read" | "write";
  /** The folder that it takes relative paths from, when that is not the workspace. */
  cwd?: string;
  /** The user lets it run unasked. That answers the mode's question, and no rule's. */
  approved?: boolean;
  run(args: unknown, context: ToolContext): Promise<unknown>;
}
