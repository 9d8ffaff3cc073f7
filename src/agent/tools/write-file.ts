import { z } from "zod";
import { TextFile } from "#system/files/text-file.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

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
    await workspace.apply([{ kind: "write", path, bytes: file.rewrite(content) }]);
    return { path: file.name, created: old === undefined };
  },
});
