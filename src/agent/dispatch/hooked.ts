// Where plugins' hooks come into a call: after the guards and the user, around the work itself.

import type { DispatchContext } from "./context.ts";
import { Refusal } from "./ending.ts";
import type { HookedCall } from "./hooks.ts";

type Notice = (text: string) => void;

/** Throws a `Refusal`, with nothing done, when a hook refuses. */
export function hooked<Value>(
  dispatchContext: DispatchContext,
  { tool, args }: HookedCall,
  notice: Notice,
  signal: AbortSignal,
  work: () => Promise<Value>,
): Promise<Value> {
  if (!dispatchContext.hooks) return work();
  return dispatchContext.hooks.before({ tool, args }, signal).then((refusal) => {
    signal.throwIfAborted();
    if (refusal) throw new Refusal({ decision: "deny", rule: refusal.rule, reason: refusal.reason });
    return heardAfter(dispatchContext, { tool, args }, notice, signal, work);
  });
}

/** Tells the hooks how `work` ended, and passes their notes on. */
export async function heardAfter<Value>(
  { hooks, services: { workspace } }: DispatchContext,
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
