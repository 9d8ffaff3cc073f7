// What a host's own functions return is checked, since a slip in one must refuse the call and not let it through.
import { z } from "zod";
import { foreignEffects } from "../calls/argument-effects.ts";
import { BUILTIN_EFFECTS } from "../calls/builtin-effects.ts";
import { conform } from "../calls/read-call.ts";
import type { Effect } from "../effect.ts";
import type { Fields } from "../fields.ts";
import type { Guard } from "../guard.ts";
import type { GuardOptions } from "./types.ts";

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
  const effects = atOnce(mapper(args as Fields), `The function that gives the effects of ${tool}`);
  return conform(declared, { effects }, "effects").effects;
}

export function checkedGuard(guard: Guard): Guard {
  return (call) => {
    const given = atOnce(guard(call), "A guard");
    return given ? conform(verdict, given, "its verdict") : undefined;
  };
}

export function atOnce<Value>(value: Value, subject: string): Value {
  if (!(value instanceof Promise)) return value;
  // Nobody will await it, and a rejection that is left unhandled would end the host.
  value.catch(() => undefined);
  throw new Error(`${subject} returned a promise. Make it synchronous`);
}
