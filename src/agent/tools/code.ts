// Code by its structure, through ast-grep, and by its meaning, through language servers.
import { z } from "zod";
import { applyEdits, type CodeEdits, effectsOf } from "#system/code/edits.ts";
import type { CodeSymbols, CodeSyntax } from "#system/code/services.ts";
import { commandText } from "./commands.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool, serviceOf, type ToolContext, type ToolPlan } from "./tool.ts";

const syntax = (context: ToolContext): Promise<CodeSyntax> => serviceOf(context, "syntax")();
const symbols = (context: ToolContext): Promise<CodeSymbols> => serviceOf(context, "languageServers").load();

const query = {
  pattern: commandText.trim().min(1).max(20_000),
  path: z.string().optional(),
  language: z.string().optional(),
};
const name = z.string().trim().min(1).regex(/^.*$/, "must be on one line");
const at = z.strictObject({ path: pathArgument, line: z.int().min(1), name }).meta({ id: "At" });
const place = z.object({ path: z.string(), line: z.number(), text: z.string() }).meta({ id: "Hit" });
const changed = z.object({ paths: z.array(z.string()) });

type Changed = z.infer<typeof changed>;

/** `plan` and `run` for a tool whose changes are those that `find` works out. */
function changing<Input>(find: (args: Input, context: ToolContext) => Promise<CodeEdits>) {
  async function plan(args: Input, context: ToolContext): Promise<ToolPlan<Changed>> {
    const edits = await find(args, context);
    return { effects: effectsOf(edits), run: async () => ({ paths: await applyEdits(edits, context.workspace) }) };
  }
  return { plan, run: async (args: Input, context: ToolContext) => (await plan(args, context)).run() };
}

export const findCode = defineTool({
  name: "find_code",
  kind: "search",
  sets: ["looking", "local-only"],
  mistakenFor: "astgrep searchcode",
  manual: "Finds [code by its structure](code.md), among the files that `grep` searches.",
  description: "ast-grep: f($A,$$$REST)",
  input: z.strictObject(query),
  output: z.array(place.extend({ captures: z.record(z.string(), z.string()) })),
  needsDisk: true,
  effects: [{ kind: "read", argument: "path", otherwise: "." }],
  run: async (args, context) => (await syntax(context)).findCode(args, context),
});

const rewrite = z.strictObject({ ...query, replacement: z.string() });

export const rewriteCode = defineTool({
  name: "rewrite_code",
  kind: "edit",
  sets: ["changing", "local-only"],
  mistakenFor: "astedit replacecode codemod",
  manual: "Replaces all that `find_code` would find, all or nothing.",
  description: "Use for migrations, not regexes.",
  input: rewrite,
  output: changed,
  needsDisk: true,
  effects: [
    { kind: "read", argument: "path", otherwise: "." },
    { kind: "write", argument: "path", otherwise: "." },
  ],
  ...changing(async (args: z.infer<typeof rewrite>, context) =>
    (await syntax(context)).planRewrite(args, args.replacement, context),
  ),
});

export const outline = defineTool({
  name: "outline",
  kind: "read",
  sets: ["looking", "local-only"],
  mistakenFor: "symbols documentsymbols",
  manual: "A file's declarations and their members, in order.",
  description: "",
  input: z.strictObject({ path: pathArgument }),
  output: z.array(z.object({ name: z.string(), kind: z.string(), line: z.number(), endLine: z.number() })),
  effects: [{ kind: "read", argument: "path" }],
  run: async ({ path }, context) => (await syntax(context)).outline(path, context),
});

export const definition = defineTool({
  name: "definition",
  kind: "search",
  sets: ["looking", "local-only"],
  mistakenFor: "gotodefinition finddefinition",
  manual: "Where a name is defined, by the [language server](code.md#language-servers).",
  description: "",
  input: at,
  output: z.array(place),
  needsDisk: true,
  effects: [{ kind: "read", argument: "path" }],
  run: async (args, context) => (await symbols(context)).definition(args, context),
});

export const references = defineTool({
  name: "references",
  kind: "search",
  sets: ["looking", "local-only"],
  mistakenFor: "findreferences usages",
  manual: "Every use of a name, with its declaration.",
  description: "",
  input: at,
  output: z.array(place),
  needsDisk: true,
  effects: [{ kind: "read", argument: "path" }],
  run: async (args, context) => (await symbols(context)).references(args, context),
});

const rename = at.extend({ to: name });

export const renameSymbol = defineTool({
  name: "rename_symbol",
  kind: "edit",
  sets: ["changing", "local-only"],
  manual: "Renames a symbol wherever it is used, all or nothing.",
  description: "Use for every rename: exact, in all files, and reports namesakes.",
  input: rename,
  output: changed,
  needsDisk: true,
  effects: [
    { kind: "read", argument: "path" },
    { kind: "write", argument: "path" },
  ],
  ...changing(async (args: z.infer<typeof rename>, context) =>
    (await symbols(context)).planRename(args, args.to, context),
  ),
});

export const diagnostics = defineTool({
  name: "diagnostics",
  kind: "search",
  sets: ["looking", "local-only"],
  mistakenFor: "getdiagnostics",
  manual: "Errors and warnings in these files or folders, or in the whole workspace.",
  description: "",
  input: z.strictObject({ paths: z.array(pathArgument).optional() }),
  output: z.array(z.object({ path: z.string(), line: z.number(), severity: z.string(), message: z.string() })),
  needsDisk: true,
  effects: ({ paths = ["."] }) => paths.map((path) => ({ kind: "read", path })),
  run: async ({ paths }, context) => (await symbols(context)).diagnostics(paths, context),
});
