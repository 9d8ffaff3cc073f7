import { z } from "zod";
import { imageFrom, requireImageSize } from "#system/files/image.ts";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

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
