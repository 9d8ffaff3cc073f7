import { basename, dirname } from "node:path";
import { z } from "zod";
import { parsePatch, patchEffects } from "#guards/patch/parse.ts";
import type { FileChange } from "#system/files/changes.ts";
import { applyEdit, type Edit } from "#system/files/edit.ts";
import { editBytes } from "#system/files/edit-bytes.ts";
import { VIEW_HEADING } from "#system/files/notebook-view.ts";
import { planChanges } from "#system/files/patch/plan.ts";
import { TextFile } from "#system/files/text-file.ts";
import type { Workspace } from "#system/files/workspace.ts";
import { maskError, masksIn } from "#text/placeholders.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

const NOTEBOOK = /\.ipynb$/i;

export const writeFile = defineTool({
  name: "write_file",
  kind: "edit",
  sets: ["minimal", "changing"],
  mistakenFor: "write create save createfile writefilesync writetextfile appendfile mkdir",
  manual: "All or nothing: the file is written beside the old one and renamed over it.",
  description: "Makes parent folders.",
  input: z.strictObject({ path: pathArgument, content: z.string() }),
  output: z.object({ path: z.string(), created: z.boolean() }),
  effects: [{ kind: "write", argument: "path" }],
  async run({ path, content }, { workspace }) {
    const old = await workspace.readBytes(path);
    const file = new TextFile(workspace.name(path), old);
    const { real } = await workspace.follow(path);
    if (workspace.partialReads.isExcerpt(real, file.text, content)) {
      throw new Error(
        `The content is only the part of ${file.name} that you read with offset, limit or line_numbers, and writing ` +
          "it would lose the file's own text. Use edit_file, or read the whole file without those options first.",
      );
    }
    if (NOTEBOOK.test(path) && (content.startsWith(VIEW_HEADING) || content.startsWith("<cell ")))
      throw new Error(`That is how cells are shown, but ${file.name} must hold JSON. Use edit_file with cell.`);
    await workspace.apply([{ kind: "write", path, bytes: file.rewrite(content) }]);
    return { path: file.name, created: old === undefined };
  },
});

const edit = z.strictObject({
  old_string: z.string().min(1, "cannot be empty: quote the text to replace, or use write_file"),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

const fields = z.strictObject({
  path: pathArgument,
  ...edit.partial().shape,
  edits: z.array(edit).optional(),
  cell: z.int().min(1).optional(),
  action: z.enum(["insert_code", "insert_markdown", "delete"]).optional(),
});

/** Whether a whole cell of a notebook is replaced, inserted or deleted. */
function changesCell({ cell, action, old_string, new_string, edits }: z.infer<typeof fields>): boolean {
  const hasSource = action === "delete" ? !new_string : new_string !== undefined;
  return cell !== undefined && hasSource && old_string === undefined && !edits?.length;
}

/** Empty unless exactly one of the two forms is given. */
function editsOf({ old_string, new_string, replace_all, edits }: z.infer<typeof fields>): Edit[] {
  if (old_string === undefined && new_string === undefined) {
    return (edits ?? []).map((each) => ({ ...each, replace_all: each.replace_all ?? replace_all }));
  }
  if (old_string === undefined || new_string === undefined || edits?.length) return [];
  return [{ old_string, new_string, replace_all }];
}

export const editFile = defineTool({
  name: "edit_file",
  kind: "edit",
  sets: ["changing"],
  mistakenFor: "edit replace strreplace multiedit replaceinfile",
  manual: "Replaces text in one [file](files.md), all or nothing, or changes a notebook's `cell`.",
  description: "old_string must occur once, unless replace_all. cell, action: for .ipynb.",
  input: fields
    .refine((args) => !args.action || changesCell(args), "action takes cell and, to insert, new_string; nothing else")
    .refine(
      (args) => changesCell(args) || editsOf(args).length > 0,
      "give either old_string and new_string, or a list of edits",
    ),
  output: z.object({ path: z.string(), replacements: z.number() }),
  // A read too, since a failed edit quotes the file.
  effects: [
    { kind: "read", argument: "path" },
    { kind: "write", argument: "path" },
  ],
  async run(args, { workspace }) {
    const edits = editsOf(args);
    const { path, cell, action, new_string: source = "" } = args;
    const bytes = await workspace.readBytes(path);
    if (!bytes) throw workspace.missing(path);
    const notebooks = cell || NOTEBOOK.test(path) ? await import("#system/files/notebook-edit.ts") : undefined;
    const large = !notebooks && edits.length === 1 && edits[0] && editBytes(bytes, edits[0]);
    if (large) {
      await workspace.apply([{ kind: "write", path, bytes: large.bytes }]);
      return { path: workspace.name(path), replacements: large.replacements };
    }
    const file = new TextFile(workspace.name(path), bytes);
    let { stored } = file;
    let replacements = 0;
    if (notebooks && cell && changesCell(args)) {
      stored = notebooks.changeCell(stored, { cell, action, source }, file.name);
      replacements = 1;
    }
    for (const [at, each] of edits.entries()) {
      const subject = edits.length > 1 ? `${file.name}, edit ${at + 1} of ${edits.length} (none was made)` : file.name;
      const masked = masksIn(each.old_string).find((found) => !stored.includes(found));
      if (masked) throw maskError(file.name, masked);
      const edited = notebooks ? notebooks.editNotebook(stored, each, subject, cell) : applyEdit(stored, each, subject);
      stored = edited.stored;
      replacements += edited.replacements;
    }
    await workspace.apply([{ kind: "write", path, bytes: file.encode(stored) }]);
    return { path: file.name, replacements };
  },
});

export const applyPatch = defineTool({
  name: "apply_patch",
  kind: "edit",
  sets: ["minimal", "changing"],
  mistakenFor: "patch applydiff",
  manual: "Changes several [files](files.md), all or nothing.",
  description: "A unified diff; all or nothing.",
  input: z.strictObject({ patch: z.string() }),
  output: z.object({ paths: z.array(z.string()) }),
  effects: ({ patch }) => patchEffects(patch),
  async run({ patch }, { workspace }) {
    const files = parsePatch(patch);
    await workspace.apply(await planChanges(files, workspace));
    const paths = files.flatMap(({ from, to, copy }) => (copy ? [to] : [from, to]));
    return { paths: [...new Set(paths.filter((path) => path !== undefined).map((path) => workspace.name(path)))] };
  },
});

export const deleteFile = defineTool({
  name: "delete_file",
  kind: "delete",
  sets: ["changing"],
  mistakenFor: "rm remove delete unlink removefile",
  manual: "One file or link; a folder takes a command.",
  description: "",
  input: z.strictObject({ path: pathArgument }),
  effects: [{ kind: "delete", argument: "path" }],
  async run({ path }, { workspace }) {
    if (!(await workspace.has(path))) throw workspace.missing(path);
    await workspace.apply([{ kind: "delete", path }]);
  },
});

export const moveFile = defineTool({
  name: "move_file",
  kind: "move",
  sets: ["changing"],
  mistakenFor: "mv move rename renamefile",
  manual: "One file or link; a folder takes a command.",
  description: "",
  input: z.strictObject({ from: pathArgument, to: pathArgument, overwrite: z.boolean().optional() }),
  effects: [
    { kind: "read", argument: "from" },
    { kind: "delete", argument: "from" },
    { kind: "write", argument: "to" },
  ],
  async run({ from, to, overwrite }, { workspace }) {
    if (!(await workspace.has(from))) throw workspace.missing(from);
    const changes: FileChange[] = [{ kind: "move", path: from, to }];
    if ((await workspace.has(to)) && !(await onlyChangesCase(workspace, from, to))) {
      const [source, target] = await Promise.all([workspace.follow(from), workspace.follow(to)]);
      if (source.real === target.real) throw new Error(`${from} and ${to} are the same file. Choose another name.`);
      if (!overwrite) throw new Error(`${workspace.name(to)} already exists. Set overwrite: true to replace it.`);
      changes.unshift({ kind: "delete", path: to });
    }
    await workspace.apply(changes);
  },
});

/** Where case does not count, the new spelling of a name seems to be taken already. */
async function onlyChangesCase(workspace: Workspace, from: string, to: string): Promise<boolean> {
  const [source, target] = [workspace.absolute(from), workspace.absolute(to)];
  if (dirname(source) !== dirname(target) || source.toLowerCase() !== target.toLowerCase()) return false;
  const siblings = await workspace.files.list(dirname(target));
  return !siblings.some(({ name }) => name === basename(target));
}
