// A call that arrives as data.
import { z } from "zod";

const state = z.object({
  goal: z
    .object({
      phase: z.enum(["active", "paused", "blocked", "complete"]),
      check: z.string().optional(),
      checkBy: z.enum(["user", "model"]).optional(),
    })
    .nullish(),
  todos: z
    .array(z.object({ content: z.string().default(""), status: z.enum(["pending", "in_progress", "completed"]) }))
    .optional(),
  agent: z.enum(["root", "sub"]).optional(),
  passed: z.array(z.string()).optional(),
  read: z.array(z.string()).optional(),
  called: z.array(z.string()).optional(),
  made: z.array(z.string()).optional(),
});

const call = z.object({
  tool: z.string().min(1),
  args: z.unknown().optional(),
  cwd: z.string().nullish(),
  state: state.nullish(),
});

/** Throws when `given` is not a call. */
export function readCall(given: unknown): z.infer<typeof call> {
  return conform(call, given, "call");
}

/** Throws an error that names each faulty field, or `whole` when the fault is not in one. */
export function conform<Data>(schema: z.ZodType<Data>, given: unknown, whole: string): Data {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join(".") || whole}: ${message}`).join("; "));
}
