import { z } from "zod";
import { applyEdit, type Edit } from "#system/files/edit.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

const edit = z.strictObject({
  old_string: z.string().min(1, "cannot be empty: quote the text to replace, or use write_file"),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

const fields = z.strictObject({ path: pathArgument, ...edit.partial().shape, edits: z.array(edit).optional() });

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
  manual: "Replaces text in one [file](files.md), all or nothing.",
  description: "old_string must occur once, unless replace_all.",
  input: fields.refine((args) => editsOf(args).length > 0, "give either old_string and new_string, or a list of edits"),
  output: z.object({ path: z.string(), replacements: z.number() }),
  // A read too, since a failed edit quotes the file.
  effects: [
    { kind: "read", argument: "path" },
    { kind: "write", argument: "path" },
  ],
  async run(args, { workspace }) {
    const edits = editsOf(args);
    const quotes = edits.map((each) => each.old_string);
    const file = await workspace.readText(args.path, quotes);
    let { stored } = file;
    let replacements = 0;
    for (const [at, each] of edits.entries()) {
      const subject = edits.length > 1 ? `${file.name}, edit ${at + 1} of ${edits.length} (none was made)` : file.name;
      const edited = applyEdit(stored, each, subject);
      stored = edited.stored;
      replacements += edited.replacements;
    }
    await workspace.apply([{ kind: "write", path: args.path, bytes: file.encode(stored) }]);
    return { path: file.name, replacements };
  },
});
