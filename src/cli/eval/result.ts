import { z } from "zod";
import { RECORD_VERSION, type Trial } from "./plan.ts";

export const OUTCOMES = ["pass", "fail", "agent_error", "timeout"] as const;

const count = z.number().min(0);

export const resultSchema = z.object({
  version: z.literal(RECORD_VERSION),
  /** A digest of the plan, so that a file from another evaluation is not taken for one of this. */
  plan: z.string(),
  trial: z.int().min(1),
  scripted: z.boolean(),
  outcome: z.enum(OUTCOMES),
  /** The agent said that it was done, and the pristine check failed. */
  falseClaim: z.boolean(),
  tampered: z.boolean(),
  leaked: z.boolean(),
  steps: count,
  refusals: count,
  /** Absent when the provider reported none. */
  tokens: z.object({ input: count, cachedInput: count, output: count }).optional(),
  /** In US dollars. Absent when any request had no known price. */
  cost: count.optional(),
  seconds: count,
  /** Why it did not pass. */
  detail: z.string(),
});

export type Score = Omit<z.infer<typeof resultSchema>, "version" | "plan" | "trial" | "scripted">;
export type Row = Trial & Score;
