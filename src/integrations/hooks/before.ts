// The pre-tool event: the verdict on a call.
import type { GuardChain, Judgement } from "#guards/chain.ts";
import { gateOf } from "#guards/discipline.ts";
import { newIntactFiles } from "#guards/evidence.ts";
import type { Fields } from "#guards/fields.ts";
import type { GuardState } from "#guards/guard.ts";
import { filesNow } from "./after.ts";
import type { Reply } from "./host.ts";
import { type HostCall, hostCall, isWhollyAllowed, judge, subjectOf } from "./host-call.ts";
import type { Occasion } from "./occasion.ts";
import { changeOf, ownName, type PlanCommand, planCommandIn } from "./plan-commands.ts";

/** With no decision, the host's own approvals go on. */
type Outcome = (Reply | { decision?: undefined; reason?: string }) & { rule?: string };

export async function before(occasion: Occasion): Promise<Fields | undefined> {
  const { host, event, cwd } = occasion;
  const chain = await occasion.chain();
  const call = await hostCall(host, host.toolUse(event), cwd);
  const planning = planCommandIn(call.effects);
  const outcome = planning ? plan(planning, chain, occasion) : await decide(call, chain, occasion);
  occasion.audit({ tool: call.name, subject: subjectOf(call), ...outcome, decision: outcome.decision ?? "pass" });
  return outcome.decision && host.verdict(outcome);
}

function plan(command: PlanCommand, chain: GuardChain, { state }: Occasion): Outcome {
  // With no words, the command itself says how it is used.
  if (!command.words.some((word) => word.trim())) return {};
  const change = changeOf(command, state.goal);
  if (change.type === "goal" && !change.goal.check && gateOf(chain.scopes)?.requireCheck) {
    const reason = 'The goal needs a check. Add --check "COMMAND": one that exits 0 only once the objective is met.';
    return { decision: "deny", rule: "check-required", reason };
  }
  state.note(change);
  return {};
}

async function decide(call: HostCall, chain: GuardChain, occasion: Occasion): Promise<Outcome> {
  const judgement = await judgeWithPasses(call, chain, occasion);
  const { decision, rule, findings } = judgement;
  const reason = reasonForHost(judgement, occasion);
  if (decision === "deny") return { decision, rule, reason };
  if (decision === "ask" && !occasion.host.canAsk(occasion.event)) {
    const cure = "It needs the user's approval, which this hook cannot ask for. Ask the user to do it, or to allow it.";
    return { decision: "deny", rule, reason: `${reason} ${cure}` };
  }
  noteCall(call, judgement, chain, occasion);
  if (decision === "ask") return { decision, rule, reason };
  if (isWhollyAllowed(judgement) && !leavesHostSandbox(occasion)) return { decision, rule, reason };
  return findings.some(({ warning }) => warning) ? { rule, reason } : {};
}

/** Whether the passes still stand takes a look at every file, so it is asked only for a call that is held without them. */
async function judgeWithPasses(call: HostCall, chain: GuardChain, occasion: Occasion): Promise<Judgement> {
  const { goal, todos, evidence } = occasion.state;
  const { read, made } = evidence;
  const agent = occasion.event.agent_id ? "sub" : "root";
  const state: GuardState = call.known?.bootstrap ? { read } : { goal, todos, read, made, agent };
  const judgement = judge(chain, call, state);
  if (judgement.decision === "allow" || evidence.passed.length === 0) return judgement;
  evidence.noteFiles(await filesNow(occasion));
  return evidence.passed.length > 0 ? judge(chain, call, { ...state, passed: evidence.passed }) : judgement;
}

function noteCall(call: HostCall, { effects }: Judgement, chain: GuardChain, { host, event, state }: Occasion): void {
  // A subagent's list is its own.
  if (call.known?.plans && !event.agent_id) state.note(call.known.plans(host.toolUse(event).input));
  const paths = newIntactFiles(chain, effects);
  if (paths.length > 0) state.note({ type: "made", paths });
}

/** No rule of ours speaks for that. */
function leavesHostSandbox({ host, event }: Occasion): boolean {
  const { input } = host.toolUse(event);
  return Boolean(input.dangerouslyDisableSandbox || input.additional_permissions);
}

/** The chain's own words name tools that only our agent has. */
function reasonForHost({ rule, reason }: Judgement, { host, state }: Occasion): string {
  if (rule === "check-required") return `Set the goal by running ${ownName()} guard goal "…" --check "…" alone.`;
  if (rule !== "discipline") return reason.replace("Use tools.grep, or name", "Name");
  if (state.goal?.phase === "complete")
    return `Discipline gate: the goal is complete. Run ${ownName()} guard goal "the next objective" as a command of its own, then try again.`;
  const command = `run ${ownName()} guard todo "what you are doing" as a command of its own`;
  const ways = host.todoTool ? `mark one in_progress with ${host.todoTool}, or ${command}` : command;
  return `Discipline gate: no todo is in_progress. First ${ways}. Then try again.`;
}
