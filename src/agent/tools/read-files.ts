import { z } from "zod";
import { imageFrom, requireImageSize } from "#system/files/image.ts";
import { splitLines } from "#system/files/lines.ts";
import { cellAt, cellView, parseNotebook } from "#system/files/notebook-view.ts";
import { TextFile } from "#system/files/text-file.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

export const readFile = defineTool({
  name: "read_file",
  kind: "read",
  sets: ["minimal", "looking"],
  mistakenFor: "read cat view open readfilesync readtextfile getfile viewfile",
  manual: "Text [files](files.md) up to 64 MB, a PDF's text, or one `cell` of a notebook.",
  description: "offset: a line, from 1. PDFs come as text.",
  input: z.strictObject({
    path: pathArgument,
    offset: z.int().min(0).optional(),
    limit: z.int().min(1).optional(),
    line_numbers: z.boolean().optional(),
    cell: z.int().min(1).optional(),
  }),
  output: z.string(),
  effects: [{ kind: "read", argument: "path" }],
  async run({ path, offset, limit, line_numbers, cell }, context) {
    const { workspace, signal } = context;
    const { real, bytes } = await workspace.readForAgent(path);
    const name = workspace.name(path);
    const text = (isPdf(bytes) && (await workspace.pdfText?.(name, bytes, signal))) || new TextFile(name, bytes).shown;
    let given = cell ? cellView(cellAt(name, parseNotebook(text), cell), cell) : text;
    if (offset || limit || line_numbers) {
      const first = offset || 1;
      const all = splitLines(given);
      if (first > Math.max(all.length, 1))
        context.notice(`${name} ends at line ${all.length}, before offset ${first}.`);
      const lines = all.slice(first - 1).slice(0, limit);
      given = (line_numbers ? lines.map((line, at) => `${first + at}\t${line}`) : lines).join("");
    }
    workspace.partialReads.note(real, text, given);
    return given;
  },
});

function isPdf(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 5)) === "%PDF-";
}

export const viewImage = defineTool({
  name: "view_image",
  kind: "read",
  sets: ["looking"],
  manual: "Shows the model an [image](images.md) with the result: 8 a program, 8 MiB each.",
  description: "You see it with the result. PNG, JPEG, GIF, WebP.",
  input: z.strictObject({ path: pathArgument }),
  // So that the pictures come in the order in which the program asked for them.
  alone: true,
  effects: [{ kind: "read", argument: "path" }],
  async run({ path }, { workspace, show }) {
    const name = workspace.name(path);
    const { entry } = await workspace.follow(path);
    if (entry?.kind === "file") requireImageSize(name, entry.size);
    const bytes = await workspace.readBytes(path);
    if (!bytes) throw workspace.missing(path);
    show(imageFrom(name, bytes));
  },
});
