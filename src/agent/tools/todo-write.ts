import { z } from "zod";
import { defineTool } from "./tool.ts";

const todo = z.object({ content: z.string().trim().min(1), status: z.enum(["pending", "in_progress", "completed"]) });

export const todoWrite = defineTool({
  name: "todo_write",
  kind: "think",
  sets: ["before-gate", "parent-only"],
  manual: "The todo list, which the [gate](presets.md#the-discipline-gate) also asks for.",
  description: "Replaces the list.",
  input: z.strictObject({ todos: z.array(todo) }),
  alone: true,
  effects: [],
  run: ({ todos }, { plan }) => plan.setTodos(todos),
});
