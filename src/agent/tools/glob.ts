import { z } from "zod";
import { globMatcher, mayHoldMatch } from "#system/files/glob-pattern.ts";
import { type Selection, walk } from "#system/files/walk.ts";
import { globArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

export const glob = defineTool({
  name: "glob",
  kind: "search",
  sets: ["looking"],
  mistakenFor: "find findfiles",
  manual: "Finds files by name, among those that `list_dir` shows.",
  description: "",
  input: z.strictObject({ pattern: globArgument.min(1), path: z.string().optional() }),
  output: z.array(z.string()),
  effects: [{ kind: "read", argument: "path", otherwise: "." }],
  async run({ pattern, path }, context) {
    const fits = (context.workspace.searcher.globMatcher ?? globMatcher)(pattern);
    const selection: Selection = {
      wants: (file, type) => type !== "dir" && fits(file),
      enters: (folder) => mayHoldMatch(pattern, folder),
    };
    const found = await walk(path || ".", selection, context);
    return found.map((file) => file.path);
  },
});
