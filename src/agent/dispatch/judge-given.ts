// Judges a call that arrives as data, and does not run it.
import { foreignEffects } from "#guards/calls/argument-effects.ts";
import { readCall } from "#guards/calls/read-call.ts";
import type { GuardChain, Judgement } from "#guards/chain.ts";
import type { Effect } from "#guards/effect.ts";
import type { ModeSetting } from "#guards/mode.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import { BUILTIN_TOOLS } from "../tools/index.ts";
import { runsCommands } from "./guarding.ts";
import { validate } from "./validate.ts";

/** Throws when `given` is not a call. `sandbox` is asked only about a call that runs commands. */
export function judgeGiven(
  chain: GuardChain,
  given: unknown,
  setting: ModeSetting,
  sandbox: () => GuardContext["sandbox"],
  proxied?: () => boolean,
): Judgement {
  const { tool, args, cwd, state } = readCall(given);
  const call = { tool, args, cwd: cwd ?? undefined, effects: effectsOf(tool, args) };
  const containment = runsCommands(call) ? { sandbox: sandbox(), proxied: proxied?.() } : {};
  // As in a session, where a command that gets the sandbox is also recorded for undo.
  const undoable = containment.sandbox !== undefined;
  return chain.judge(call, { ...setting, state: state ?? {}, ...containment, undoable });
}

function effectsOf(name: string, args: unknown): Effect[] {
  const tool = BUILTIN_TOOLS.find((tool) => tool.name === name);
  if (!tool) return foreignEffects(name, args);
  try {
    return validate(tool, args).effects;
  } catch (error) {
    // Someone who asks about a write need not send its content. Only what the effects are made of must be there.
    try {
      const effects = tool.effects(args ?? {});
      if (effects.every(isWhole)) return effects;
    } catch {
      // The error from validation names the wrong field.
    }
    throw error;
  }
}

function isWhole(effect: Effect): boolean {
  const subjects = Object.entries(effect).filter(([key]) => key !== "cwd" && key !== "network");
  return subjects.flatMap(([, value]) => value).every((value) => typeof value === "string");
}
