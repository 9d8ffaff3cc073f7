// Plan mode and read-only subagents: nothing changes, but commands run where the OS sandbox keeps the workspace read-only.
import { isChange, type ResolvedEffect } from "./effect.ts";
import { within } from "./paths.ts";
import type { WorkspaceLayout } from "./policy/compile.ts";
import type { Scope } from "./policy/policy.ts";
import type { Finding } from "./rule-evaluation.ts";

/** These start a sandbox of their own each time. A terminal session keeps the one that it began with, which may be writable. */
const FRESH_SANDBOX = ["run_shell", "run_command"];
/** A read-only workspace does not keep these from ending a process. */
const SIGNAL_SENDERS: readonly unknown[] = ["kill", "pkill", "killall"];

interface JudgedCall {
  tool: string;
  effects: readonly ResolvedEffect[];
  sandboxed: boolean;
  wantsNetwork: boolean;
}

/** A refusal for each change that the sandbox would not hold. `name` gives an effect's name. */
export function readOnlyFindings(
  { origin, readOnly }: Scope,
  { tool, effects, sandboxed, wantsNetwork }: JudgedCall,
  { roots, machine }: WorkspaceLayout,
  name: (effect: ResolvedEffect) => string,
): Finding[] {
  const isIn = (folders: readonly string[], path: string): boolean =>
    folders.some((folder) => within(folder, path) !== undefined);
  // A workspace or a home may itself lie in a temp folder.
  const isTemporary = (path: string): boolean =>
    !isIn(roots, path) && (isIn([machine.temp], path) || (isIn(["/tmp"], path) && !isIn([machine.home], path)));

  /** Undefined when the effect may go ahead. */
  function obstacle(effect: ResolvedEffect): string | undefined {
    if (effect.kind === "path") return effect.via && sandboxed && isTemporary(effect.real) ? undefined : "";
    if (effect.kind !== "command" || SIGNAL_SENDERS.includes(effect.gist[0])) return "";
    if (!sandboxed) return " No OS sandbox keeps the workspace read-only here, so only read-only commands run.";
    if (!FRESH_SANDBOX.includes(tool)) return " Tests and scripts run with run_shell.";
    const reachesOut = wantsNetwork || effect.network || effect.remote || effect.reaches !== undefined;
    return reachesOut ? " A command that may change things gets no network." : undefined;
  }

  return effects.filter(isChange).flatMap((effect): Finding[] => {
    const why = obstacle(effect);
    if (why === undefined) return [];
    return [
      {
        decision: "deny",
        rule: "readonly",
        origin,
        reason: `${name(effect)}: ${readOnly}${why}`,
        layer: "rule",
        effect,
      },
    ];
  });
}
