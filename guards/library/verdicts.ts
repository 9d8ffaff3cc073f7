// From a chain's judgement to what a host is told.
import type { Call, GuardChain } from "../chain.ts";
import { unfilteredReads } from "../containment.ts";
import type { ResolvedEffect } from "../effect.ts";
import { type Finding, type GuardContext, RuleEvaluation } from "../rule-evaluation.ts";
import { isStricter, prevailing, type Ruling, type Verdict } from "../verdict.ts";
import type { CallVerdict } from "./types.ts";

export interface DetailedVerdict extends CallVerdict {
  warnings: Verdict[];
  effects: readonly ResolvedEffect[];
}

const LEFT_TO_HOST: Verdict = { decision: "allow", rule: "mode", reason: "No rule objects." };

/** `hostApproves` leaves the approval mode out. */
export function detailedVerdict(
  chain: GuardChain,
  call: Call,
  context: GuardContext,
  hostApproves: boolean,
): DetailedVerdict {
  const judgement = chain.judge(call, context);
  const { effects, findings, sandboxed } = judgement;
  const exposed = sandboxed ? exposedReads(chain, call.tool, effects, context) : [];
  const ruling = exposed.reduce<Ruling>(prevailing, judgement);
  const verdict = hostApproves && ruling.layer === "mode" ? LEFT_TO_HOST : plain(ruling);
  const explicit = verdict.decision === "allow" && isCovered(effects, findings);
  return { ...verdict, explicit, effects, warnings: findings.filter(({ warning }) => warning).map(plain) };
}

/** A child's verdict counts only where it is the stricter. Its chain holds its parent's rules, and so their warnings. */
export function tightened(parent: DetailedVerdict, child: DetailedVerdict): DetailedVerdict {
  const decisive = isStricter(child.decision, parent.decision) ? child : parent;
  return { ...decisive, explicit: parent.explicit && child.explicit, warnings: child.warnings };
}

function plain({ decision, rule, reason, origin }: Verdict): Verdict {
  return { decision, rule, reason, ...(origin && { origin }) };
}

/** The chain counts on a sandbox to hide what may not be read. A host's sandbox does not know which files those are. */
function exposedReads(
  chain: GuardChain,
  tool: string,
  effects: DetailedVerdict["effects"],
  context: GuardContext,
): Finding[] {
  const { workspace, machine } = chain.layout;
  const evaluation = new RuleEvaluation(chain.rules.forTool(tool), effects, context, workspace);
  return unfilteredReads(effects, evaluation, machine, context.mode === "yolo");
}

/** A rule that allows a command covers its arguments, but not its redirections. A preset's defaults cover nothing. */
function isCovered(effects: readonly ResolvedEffect[], findings: readonly Finding[]): boolean {
  const allows = findings.filter(
    ({ decision, layer, warning }) => decision === "allow" && layer === "rule" && !warning,
  );
  if (allows.some(({ effect }) => !effect)) return true;
  const own = effects.filter((effect) => !("via" in effect && effect.via === "argument"));
  return own.length > 0 && own.every((effect) => allows.some((allow) => allow.effect === effect));
}
