import { z } from "zod";
import { walk } from "#system/files/walk.ts";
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
    return walk(path || ".", { wants: () => true, enters: (folder) => folder.split("/").length < depth }, context);
  },
});
