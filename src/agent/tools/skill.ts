import { z } from "zod";
import { defineTool } from "./tool.ts";

export const skill = defineTool({
  name: "skill",
  kind: "read",
  sets: ["looking", "before-gate"],
  manual: "Reads a [skill](extensions.md).",
  description: "",
  input: z.strictObject({ name: z.string(), file: z.string().optional() }),
  output: z.string(),
  readsAbove: true,
  effects: [],
  run: ({ name, file }, context) => context.skills.read(name, file, context),
});
