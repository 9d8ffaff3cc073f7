// Validates what a host gives the library: its options, and what its functions return.
// Hosts written in JavaScript have no compiler to catch a misspelt option, which would leave a guard out unnoticed.
import { z } from "zod";
import { foreignEffects } from "../calls/argument-effects.ts";
import { BUILTIN_EFFECTS } from "../calls/builtin-effects.ts";
import { conform } from "../calls/read-call.ts";
import { ConfigError } from "../config/config-error.ts";
import type { Effect } from "../effect.ts";
import type { Fields } from "../fields.ts";
import { isFields } from "../fields.ts";
import type { Guard } from "../guard.ts";
import { nearest } from "../nearest.ts";
import type { GuardOptions } from "./types.ts";

type Expectations = Record<string, [schema: z.ZodType, wanted: string]>;

const callback = z.custom((value) => typeof value === "function");
const name = z.string().min(1);

export const CHILD_OPTIONS: Expectations = {
  preset: [z.union([name, z.array(name)]), "a preset's name, or a list of them"],
  policy: [z.union([name, z.custom(isFields)]), "a policy as an object, or the path of its file"],
  guards: [z.array(callback), "a list of functions"],
};

export const GUARD_OPTIONS: Expectations = {
  ...CHILD_OPTIONS,
  workspace: [name, "the path of a folder"],
  policyFiles: [z.boolean(), "true or false"],
  approval: [z.enum(["ask", "auto", "yolo", "host"]), '"ask", "auto", "yolo" or "host"'],
  sandboxed: [z.boolean(), "true or false"],
  directCalls: [z.boolean(), "true or false"],
  state: [callback, "a function that returns { goal, todos }"],
  tools: [z.record(z.string(), callback), "an object with a function for each tool, from its arguments to its effects"],
  audit: [callback, "a function"],
};

export const PLAN_OPTIONS: Expectations = { runCheck: [callback, "a function that runs a command"] };

export function checkOptions(options: unknown, expectations: Expectations): void {
  if (!isFields(options)) throw new ConfigError("The options are not an object. Give one, with a key for each option.");
  const known = Object.keys(expectations);
  for (const [key, value] of Object.entries(options)) {
    const expected = known.includes(key) ? expectations[key] : undefined;
    if (!expected) {
      const meant = nearest(key, known);
      const cure = meant ? `Did you mean "${meant}"?` : `Choose from ${known.join(", ")}.`;
      throw new ConfigError(`There is no option "${key}". ${cure}`);
    }
    const [schema, wanted] = expected;
    if (value !== undefined && !schema.safeParse(value).success) {
      throw new ConfigError(`The option "${key}" has a value that cannot be used. Give ${wanted}.`);
    }
  }
}

// What a host's own functions return is checked, since a slip in one must refuse the call and not let it through.

const launch = { cwd: z.string().optional(), network: z.boolean().optional() };
const declared = z.object({
  effects: z.array(
    z.discriminatedUnion("kind", [
      z.object({ kind: z.enum(["read", "write", "delete"]), path: z.string() }),
      z.object({ kind: z.literal("command"), line: z.string(), ...launch }),
      z.object({ kind: z.literal("program"), argv: z.array(z.string()).min(1), ...launch }),
      z.object({ kind: z.literal("fetch"), url: z.string(), address: z.string().optional() }),
      z.object({ kind: z.enum(["network", "delegate", "unknown"]), what: z.string() }),
    ]),
  ),
});

const verdict = z.object({
  decision: z.enum(["allow", "ask", "deny"]),
  rule: z.string().default("custom"),
  reason: z.string().default("One of the host's guards objects to this call."),
  origin: z.string().optional(),
});

export function effectsOf(tool: string, args: unknown, mappers: GuardOptions["tools"] = {}): Effect[] {
  const mapper = Object.hasOwn(mappers, tool) ? mappers[tool] : undefined;
  if (!mapper) return BUILTIN_EFFECTS.get(tool)?.(args) ?? foreignEffects(tool, args);
  const effects = synchronous(mapper(args as Fields), `The function that gives the effects of ${tool}`);
  return conform(declared, { effects }, "effects").effects;
}

export function checkedGuard(guard: Guard): Guard {
  return (call) => {
    const given = synchronous(guard(call), "A guard");
    return given ? conform(verdict, given, "its verdict") : undefined;
  };
}

export function synchronous<Value>(value: Value, subject: string): Value {
  if (!(value instanceof Promise)) return value;
  // Nobody will await it, and a rejection that is left unhandled would end the host.
  value.catch(() => undefined);
  throw new Error(`${subject} returned a promise. Make it synchronous`);
}
