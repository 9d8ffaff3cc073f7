import { z } from "zod";
import type { Subagents } from "./services.ts";
import { defineTool, type Services } from "./tool.ts";

export const task = defineTool({
  name: "task",
  kind: "think",
  sets: ["parent-only", "local-only"],
  manual: "Starts a [subagent](subagents.md), or with `isolate` an [attempt](attempts.md).",
  description:
    "A fresh subagent's report, or a value fitting the JSON schema. With isolate, several can try at once in private copies; each gives {id,report,changed,diff,proven} by the check command.",
  input: z
    .strictObject({
      description: z.string(),
      prompt: z.string().trim().min(1),
      agent: z.string().optional(),
      schema: z.record(z.string(), z.any()).optional(),
      isolate: z.boolean().optional(),
      check: z.string().optional(),
    })
    .refine(({ isolate, check }) => isolate || !check, "check needs isolate: true"),
  output: z.any(),
  needsDisk: true,
  overlaps: ({ isolate }) => isolate === true,
  effects: [],
  effectsNow(args, services) {
    const { name, readonly } = subagentsOf(services).roleFor(args);
    return readonly ? [] : [{ kind: "delegate", what: `The ${name} agent, unlike explore, can change things` }];
  },
  run: (args, context) => subagentsOf(context).run(args, context),
});

export const mergeTask = defineTool({
  name: "merge_task",
  kind: "edit",
  sets: ["parent-only", "local-only", "changing"],
  manual: "Merges an [attempt](attempts.md) into the workspace, three ways and all or nothing.",
  description: "Keeps an isolated task's changes.",
  input: z.strictObject({ id: z.string() }),
  output: z.object({ paths: z.array(z.string()) }),
  alone: true,
  effects: [],
  effectsNow: ({ id }, services) => subagentsOf(services).attempts.mergeEffects(id),
  run: async ({ id }, context) => ({ paths: await subagentsOf(context).attempts.merge(id, context.workspace) }),
});

function subagentsOf({ subagents }: Services): Subagents {
  if (!subagents) throw new Error("No subagent can be started here. Do the work yourself.");
  return subagents;
}
