import { z } from "zod";
import { defineTool } from "./tool.ts";

export const searchTools = defineTool({
  name: "search_tools",
  kind: "search",
  manual: "Offered when the [outside tools](extensions.md) are too many for the prompt.",
  description: "Declarations of the tools listed below, by keywords or name.",
  input: z.strictObject({ query: z.string().max(1000) }),
  output: z.string(),
  effects: [],
  run: ({ query }, { toolSearch }) => toolSearch(query),
});
