// A host's use of a tool, as a call that the guard chain can judge.
import type { Call, GuardChain, Judgement } from "#guards/chain.ts";
import type { Effect } from "#guards/effect.ts";
import type { GuardState } from "#guards/guard.ts";
import { wildcards } from "#guards/policy/wildcards.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import { isStricter } from "#guards/verdict.ts";
import type { ToolUse } from "./event.ts";
import type { Host } from "./host.ts";
import type { HostTool } from "./tools.ts";

export interface HostCall extends Call {
  /** The host's name for the tool. `tool` is ours, where we have one. */
  name: string;
  known?: HostTool;
}

export async function hostCall(host: Host, { name, input, mcpName }: ToolUse, cwd: string): Promise<HostCall> {
  const known = !mcpName && Object.hasOwn(host.tools, name) ? host.tools[name] : undefined;
  const tool = mcpName ?? known?.like ?? name;
  const readings = (path: string): string[] => host.readings?.(path, cwd) ?? [path];
  const effects = known ? known.effects(input, cwd, readings) : await guessedEffects(tool, input);
  return { tool, name, known, args: input, effects, cwd };
}

async function guessedEffects(tool: string, args: unknown): Promise<Effect[]> {
  const { foreignEffects } = await import("#guards/calls/argument-effects.ts");
  return foreignEffects(tool, args);
}

/** The host has its own approval mode, so ours confirms nothing. */
const UNROUTED: Omit<GuardContext, "state"> = { mode: "auto", confirm: [] };
/** `guard exec` judges the command again, with the sandbox and the undo that it really finds. */
const ROUTED: Omit<GuardContext, "state"> = { mode: "auto", sandbox: "hides-from-all", undoable: true };

/** With `routed`, it is a command that will run through `guard exec`. A rule may use either name of the tool. */
export function judge(chain: GuardChain, call: HostCall, state: GuardState, routed = false): Judgement {
  const patterns = chain.rules.all.flatMap(({ source }) => source.tools ?? []).filter((pattern) => pattern !== "*");
  const named = [...new Set([call.tool, call.name])].filter((name) => wildcards(patterns).test(name));
  return (named.length > 0 ? named : [call.tool])
    .map((tool) => chain.judge({ ...call, tool }, { ...(routed ? ROUTED : UNROUTED), state }))
    .reduce((held, next) => (isStricter(next.decision, held.decision) ? next : held));
}

/** An `allow` skips the host's own prompt, so every part of the call needs an explicit rule. */
export function isWhollyAllowed({ findings }: Judgement): boolean {
  const settled = findings.filter(({ warning }) => !warning);
  const allowed = settled.filter(({ layer, decision }) => layer === "rule" && decision === "allow");
  if (allowed.some(({ effect }) => !effect)) return true;
  // What a command does to its arguments is covered by the rule on that command.
  const parts = settled.filter(({ effect }) => !(effect && "via" in effect && effect.via === "argument"));
  return parts.length > 0 && parts.every((part) => allowed.includes(part));
}

export function subjectOf({ effects }: Pick<Call, "effects">): string {
  const subjects = effects.flatMap((effect) => {
    if ("path" in effect) return effect.path;
    if (effect.kind === "command") return effect.line;
    if (effect.kind === "program") return effect.argv.join(" ");
    return effect.kind === "fetch" ? effect.url : [];
  });
  return [...new Set(subjects)].join(", ");
}
