import { z } from "zod";
import { patchEffects } from "#guards/patch/effects.ts";
import { parsePatch } from "#guards/patch/parse.ts";
import { planChanges } from "#system/files/patch/plan.ts";
import { defineTool } from "./tool.ts";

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
