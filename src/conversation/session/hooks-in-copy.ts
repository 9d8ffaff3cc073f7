import type { DispatchContext } from "#agent/dispatch/context.ts";

/** For calls in a private copy. The hooks that follow a call would work on the real files, so they are left out. */
export function hooksInCopy(hooks: DispatchContext["hooks"]): DispatchContext["hooks"] {
  return hooks && { before: hooks.before.bind(hooks), after: async () => [] };
}
