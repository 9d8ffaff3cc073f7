// What a built-in tool says about itself. The build copies it into generated/tools.ts, for code that cannot load the tools.
import type { Effect } from "./effect.ts";

/** What the tool does, as front ends show it. The words are those of the Agent Client Protocol. */
export type ToolKind = "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "other";

export type ToolSetName =
  /** Offered under `--tools minimal`. */
  | "minimal"
  /** It changes files or memory, so a read-only role is not offered it. */
  | "changing"
  /** A role that has only such tools counts as read-only. */
  | "looking"
  /** No subagent has it: the plan and the user are the parent's, and subagents do not nest. */
  | "parent-only"
  /** It needs installed programs or extensions. The browser app lacks it, and every tool that executes or fetches. */
  | "local-only"
  /** It opens the discipline gate or does no work, so the gate lets it pass. */
  | "before-gate";

/** An effect on the path that one argument holds. */
export interface PathEffect<Argument = string> {
  kind: "read" | "write" | "delete";
  argument: Argument;
  /** The path when the argument is left out. Without it, the argument is required. */
  otherwise?: string;
}

export interface ToolFacts {
  kind: ToolKind;
  sets?: readonly ToolSetName[];
  /** Wrong names that models use for it, in lower case with no `_`. They get a hint that names the right one. */
  mistakenFor?: string;
  /** All its effects, for a tool that gives them as a list. */
  pathEffects?: readonly PathEffect[];
}

export function effectsOnPaths(effects: readonly PathEffect[], args: unknown): Effect[] {
  return effects.map(({ kind, argument, otherwise }) => {
    const path = (args as Record<string, string>)[argument] as string;
    return { kind, path: otherwise ? path || otherwise : path };
  });
}
