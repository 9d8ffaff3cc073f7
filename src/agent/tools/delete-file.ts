import { z } from "zod";
import { pathArgument } from "./path-argument.ts";
import { defineTool } from "./tool.ts";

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
