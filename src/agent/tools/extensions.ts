// The tools for skills, memory and finding outside tools. A session's extensions do the work.
import { z } from "zod";
import { defineTool, serviceOf } from "./tool.ts";

export const skill = defineTool({
  name: "skill",
  kind: "read",
  sets: ["looking", "before-gate", "local-only"],
  manual: "Reads a [skill](extensions.md).",
  description: "",
  input: z.strictObject({ name: z.string(), file: z.string().optional() }),
  output: z.string(),
  readsAbove: true,
  effects: [],
  run: ({ name, file }, context) => serviceOf(context, "skills").read(name, file, context),
});

const MOST_KEY_CHARACTERS = 128;
const MOST_VALUE_CHARACTERS = 4000;

export const memoryGet = defineTool({
  name: "memory_get",
  kind: "read",
  manual: "Reads the workspace's [memory](extensions.md).",
  description: "",
  input: z.strictObject({ key: z.string().optional() }),
  output: z.record(z.string(), z.string()),
  effects: [],
  async run({ key }, { memory, signal }) {
    const all = await memory.get(signal);
    return Object.fromEntries(Object.entries(all).filter(([name]) => key === undefined || name === key));
  },
});

export const memorySet = defineTool({
  name: "memory_set",
  kind: "other",
  sets: ["changing"],
  manual: "Keeps a value for later sessions.",
  description: "Only what the user asks to keep; no secrets.",
  input: z.strictObject({
    key: z.string().min(1).max(MOST_KEY_CHARACTERS),
    value: z.string().max(MOST_VALUE_CHARACTERS),
  }),
  alone: true,
  effects: [],
  run: ({ key, value }, { memory, signal }) => memory.set(key, value, signal),
});

export const memoryDelete = defineTool({
  name: "memory_delete",
  kind: "other",
  sets: ["changing"],
  manual: "Forgets one.",
  description: "",
  input: z.strictObject({ key: z.string() }),
  alone: true,
  effects: [],
  run: ({ key }, { memory, signal }) => memory.delete(key, signal),
});

export const searchTools = defineTool({
  name: "search_tools",
  kind: "search",
  sets: ["local-only"],
  manual: "Offered when the [outside tools](extensions.md) are too many for the prompt.",
  description: "Declarations of the tools listed below, by keywords or name.",
  input: z.strictObject({ query: z.string().max(1000) }),
  output: z.string(),
  effects: [],
  run: ({ query }, { toolSearch }) => toolSearch(query),
});
