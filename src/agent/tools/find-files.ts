import { z } from "zod";
import { globMatcher, leavesFolder, mayHoldMatch, namedFolder } from "#system/files/glob-pattern.ts";
import { search } from "#system/files/search.ts";
import { noticeIgnored, type Selection, walk } from "#system/files/walk.ts";
import { defineTool } from "./tool.ts";

export const listDir = defineTool({
  name: "list_dir",
  kind: "read",
  sets: ["looking"],
  mistakenFor: "ls list dir readdir readdirsync listfiles listdirectory stat exists existssync",
  manual:
    "Honours `.gitignore`, skips `.git`, `.agent` and `node_modules`, and follows no link. It leaves out what the guards would not let be read, and says how much.",
  description: "",
  input: z.strictObject({ path: z.string().optional(), depth: z.int().min(1).optional() }),
  output: z.array(z.object({ path: z.string(), type: z.enum(["file", "dir", "link"]) })),
  effects: [{ kind: "read", argument: "path", otherwise: "." }],
  run({ path, depth = 1 }, context) {
    return walk(
      path || ".",
      {
        wants: () => true,
        enters: (folder) => folder.split("/").length < depth,
        onlyIgnored: (names) => noticeIgnored(names, context),
      },
      context,
    );
  },
});

const globArgument = z
  .string()
  .refine((pattern) => !leavesFolder(pattern), 'must be relative, with no "..": give the folder to search as `path`');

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
      named: namedFolder(pattern),
      onlyIgnored: (names) => noticeIgnored(names, context),
    };
    const found = await walk(path || ".", selection, context);
    return found.map((file) => file.path);
  },
});

const lines = z.array(z.string()).optional();

export const grep = defineTool({
  name: "grep",
  kind: "search",
  sets: ["looking"],
  mistakenFor: "search rg ripgrep searchfiles",
  manual: "Searches the files that `list_dir` shows, with an embedded ripgrep.",
  description: "Regex. Like glob and list_dir: skips ignored files unless named; no default limit.",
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
