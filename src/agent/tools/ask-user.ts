import { z } from "zod";
import { defineTool } from "./tool.ts";

export const askUser = defineTool({
  name: "ask_user",
  kind: "other",
  sets: ["before-gate", "parent-only"],
  mistakenFor: "ask prompt confirm",
  manual: "Fails when nobody is there, and tells the model to decide.",
  description: "",
  input: z.strictObject({ question: z.string().trim().min(1), options: z.array(z.string()).optional() }),
  output: z.string(),
  alone: true,
  effects: [],
  run({ question, options = [] }, { ask }) {
    if (!ask)
      throw new Error("Nobody is here to answer. Decide for yourself, and state the assumption in your answer.");
    return ask(question, options);
  },
});
