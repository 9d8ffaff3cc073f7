import type { z } from "zod";
import type { Effect } from "#guards/effect.ts";
import { isFields } from "#guards/fields.ts";
import type { Tool } from "../tools/tool.ts";

const MOST_ISSUES = 4;

/** The arguments that will be judged and run, and what they would do. Throws an error that names the wrong field. */
export function validate(tool: Tool, given: unknown): { args: unknown; effects: Effect[] } {
  const args = tool.readArguments ? tool.readArguments(given) : parse(tool, given);
  return { args, effects: tool.effects(args) };
}

function parse(tool: Tool, given: unknown): unknown {
  const parsed = tool.input.safeParse(withoutNulls(given ?? {}));
  if (!parsed.success) {
    const faults = parsed.error.issues.slice(0, MOST_ISSUES).map(describe).join("; ");
    throw new Error(`Wrong arguments for ${tool.name}: ${faults}. It takes ${signature(tool.input)}.`);
  }
  return parsed.data;
}

/** Models write `limit: null` for "no limit". */
function withoutNulls(args: unknown): unknown {
  if (!isFields(args) || !Object.values(args).includes(null)) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}

function describe(issue: z.core.$ZodIssue): string {
  const message = issue.message.replace(/^Invalid (input|option): /, "").replace(/\.$/, "");
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${message}` : message;
}

function signature(input: z.ZodType): string {
  const { properties = {}, required = [] } = input.toJSONSchema({ io: "input", unrepresentable: "any" });
  const fields = Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
  return fields.length > 0 ? `one object, { ${fields.join(", ")} }` : "no arguments";
}
