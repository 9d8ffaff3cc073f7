import { z } from "zod";
import { defineTool } from "./tool.ts";

const LONGEST_QUERY = 2000;

export const webSearch = defineTool({
  name: "web_search",
  kind: "fetch",
  sets: ["looking"],
  manual: "Offered once a [search service](web-tools.md) is set.",
  description: "",
  input: z.strictObject({
    query: z
      .string()
      .max(LONGEST_QUERY)
      .refine((query) => query.trim() !== "", "cannot be empty"),
  }),
  output: z.array(z.object({ title: z.string(), url: z.string(), snippet: z.string() })),
  effects: () => [{ kind: "network", what: "a web search" }],
  run: ({ query }, { web, signal }) => web.search(query, signal),
});
