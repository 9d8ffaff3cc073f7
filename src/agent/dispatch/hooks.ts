export interface HookedCall {
  tool: string;
  /** A hook sees them, and cannot change them. */
  args: unknown;
}

/** Plugins' say on calls. They hear only of calls that the guards have let through, so they can lift no refusal. */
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
