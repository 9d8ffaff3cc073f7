import { z } from "zod";
import type { Effect } from "#guards/effect.ts";
import { webUrl } from "#system/network/web.ts";
import { defineTool, serviceOf } from "./tool.ts";

export const webFetch = defineTool({
  name: "web_fetch",
  kind: "fetch",
  sets: ["looking"],
  mistakenFor: "fetch curl http fetchurl axios xmlhttprequest",
  manual: "Reads a page. See [Web tools](web-tools.md).",
  description: "HTML comes as Markdown.",
  input: z.strictObject({ url: z.string() }),
  output: z.object({ url: z.string(), status: z.number(), contentType: z.string(), text: z.string() }),
  effects: ({ url }) => fetchEffects(webUrl(url).href),
  run({ url }, context) {
    const clear = (hop: string, addresses?: readonly string[]) => context.clear(fetchEffects(hop, addresses));
    return serviceOf(context, "web").fetch(url, { signal: context.signal, clear });
  },
});

function fetchEffects(url: string, addresses?: readonly string[]): Effect[] {
  return addresses?.map((address) => ({ kind: "fetch", url, address })) ?? [{ kind: "fetch", url }];
}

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
  run: ({ query }, context) => serviceOf(context, "web").search(query, context.signal),
});
