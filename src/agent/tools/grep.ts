import { z } from "zod";
import { search } from "#system/files/search.ts";
import { globArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

const lines = z.array(z.string()).optional();

export const grep = defineTool({
  name: "grep",
  kind: "search",
  sets: ["looking"],
  mistakenFor: "search rg ripgrep searchfiles",
  manual: "Searches the files that `list_dir` shows, with an embedded ripgrep.",
  description: "Regex. Like glob and list_dir: skips ignored files, no default limit.",
  input: z.strictObject({
    pattern: z.string().refine((pattern) => !pattern.includes("\0"), "cannot contain a NUL character"),
    path: z.string().optional(),
    glob: globArgument.optional(),
    ignore_case: z.boolean().optional(),
    literal: z.boolean().optional(),
    context: z.int().min(0).optional(),
    limit: z.int().min(1).optional(),
  }),
  output: z.array(z.object({ path: z.string(), line: z.number(), text: z.string(), before: lines, after: lines })),
  needsDisk: true,
  effects: [{ kind: "read", argument: "path", otherwise: "." }],
  run({ path, ignore_case, ...query }, context) {
    return search({ ...query, path: path || ".", ignoreCase: ignore_case }, context);
  },
});
