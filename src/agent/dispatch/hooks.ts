// Plugins' hooks run around a call's work, once the guards and the user have allowed it.
import type { Services } from "../tools/tool.ts";
import { Refusal } from "./ending.ts";

export interface HookedCall {
  tool: string;
  /** A hook sees them, and cannot change them. */
  args: unknown;
}

/** Hooks see only the calls that the guards have allowed, so they cannot lift a refusal. */
export interface Hooks {
  /** Gives a refusal, or nothing. Never rejects: a hook that fails refuses. */
  before(call: HookedCall, signal: AbortSignal): Promise<{ rule: string; reason: string } | undefined>;
  /** Gives notes for the model. Never rejects. */
  after(
    call: HookedCall,
    ending: { ok: boolean; value?: unknown; changed: string[] },
    signal: AbortSignal,
  ): Promise<string[]>;
}

type Notice = (text: string) => void;
type HookContext = { hooks?: Hooks; services: Services };

/** Throws a `Refusal`, with nothing done, when a hook refuses. */
export function withHooks<Value>(
  context: HookContext,
  { tool, args }: HookedCall,
  notice: Notice,
  signal: AbortSignal,
  work: () => Promise<Value>,
): Promise<Value> {
  if (!context.hooks) return work();
  return context.hooks.before({ tool, args }, signal).then((refusal) => {
    signal.throwIfAborted();
    if (refusal) throw new Refusal({ decision: "deny", rule: refusal.rule, reason: refusal.reason });
    return withAfterHooks(context, { tool, args }, notice, signal, work);
  });
}

/** Tells the hooks how `work` ended, and passes their notes on. */
export async function withAfterHooks<Value>(
  { hooks, services: { workspace } }: HookContext,
  call: HookedCall,
  notice: Notice,
  signal: AbortSignal,
  work: () => Promise<Value>,
): Promise<Value> {
  if (!hooks) return work();
  const mark = workspace.journal.mark();
  let ending: { ok: boolean; value?: Value } = { ok: false };
  try {
    const value = await work();
    ending = { ok: true, value };
    return value;
  } finally {
    const changed = workspace.changedSince(mark);
    const notes = signal.aborted ? [] : await hooks.after(call, { ...ending, changed }, signal);
    for (const note of notes) notice(note);
  }
}
