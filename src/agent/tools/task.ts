import { z } from "zod";
import type { Subagents } from "./services.ts";
import { defineTool, type Services } from "./tool.ts";

export const task = defineTool({
  name: "task",
  kind: "think",
  sets: ["parent-only", "local-only"],
  manual: "Starts a [subagent](subagents.md).",
  description: "A fresh subagent's report, or a value fitting the JSON schema.",
  input: z.strictObject({
    description: z.string(),
    prompt: z.string().trim().min(1),
    agent: z.string().optional(),
    schema: z.record(z.string(), z.any()).optional(),
  }),
  output: z.any(),
  needsDisk: true,
  effects: [],
  effectsNow(args, services) {
    const { name, readonly } = subagentsOf(services).roleFor(args);
    return readonly ? [] : [{ kind: "delegate", what: `The ${name} agent, unlike explore, can change things` }];
  },
  run: (args, context) => subagentsOf(context).run(args, context),
});

function subagentsOf({ subagents }: Services): Subagents {
  if (!subagents) throw new Error("No subagent can be started here. Do the work yourself.");
  return subagents;
}
