// Before a host's tool call, gives the verdict on it. After it, records what it read and which checks it passed.
import type { GuardChain, Judgement } from "#guards/chain.ts";
import { awaitedCommands, passesOf } from "#guards/conditions.ts";
import { gateOf } from "#guards/discipline.ts";
import { isChange } from "#guards/effect.ts";
import { Evidence, newIntactFiles } from "#guards/evidence.ts";
import type { Fields } from "#guards/fields.ts";
import type { GuardState } from "#guards/guard.ts";
import { pathMatcher } from "#guards/policy/path-pattern.ts";
import type { HookContext, Reply } from "./host.ts";
import { type HostCall, hostCall, isWhollyAllowed, judge, subjectOf } from "./host-call.ts";
import { changeOf, ownName, type PlanCommand, planCommandIn } from "./plan-commands.ts";
import { afterEdit, beforeEdit, canRoute, isEdit, routableLine, routed, unrouted } from "./routing.ts";
import { ownPaths } from "./scopes.ts";

/** With no decision, the host's own approvals go on. */
type Outcome = (Reply | { decision?: undefined; reason?: string }) & { rule?: string };

export async function before(context: HookContext): Promise<Fields | undefined> {
  const { host, event, cwd } = context;
  const chain = await context.chain();
  const call = await hostCall(host, host.toolUse(event), cwd);
  const planning = planCommandIn(call.effects);
  const outcome = planning ? plan(planning, chain, context) : await decide(call, chain, context);
  const { decision = "pass", rule, reason } = outcome;
  await context.audit({ tool: call.name, subject: subjectOf(call), decision, rule, reason });
  const reply = outcome.decision && outcome;
  const line = planning || outcome.decision === "deny" ? undefined : routableLine(call, context);
  if (line === undefined) return reply && host.verdict(reply, event);
  const command = routed(line, outcome.decision === "ask", context);
  return host.rewritten?.({ ...host.toolUse(event).input, command }, reply);
}

function plan(command: PlanCommand, chain: GuardChain, { state }: HookContext): Outcome {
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

async function decide(call: HostCall, chain: GuardChain, context: HookContext): Promise<Outcome> {
  const judgement = await judgeWithPasses(call, chain, context);
  const { decision, rule, findings } = judgement;
  const reason = reasonForHost(judgement, context);
  if (decision === "deny") return { decision, rule, reason };
  if (escapesSandbox(call, judgement, context)) {
    const why =
      "This command cannot be sent through the OS sandbox, and it may change things. Run it with the shell tool.";
    return { decision: "deny", rule: "sandbox-required", reason: why };
  }
  if (decision === "ask" && !context.host.canAsk(context.event)) {
    const cure = "It needs the user's approval, which this hook cannot ask for. Ask the user to do it, or to allow it.";
    return { decision: "deny", rule, reason: `${reason} ${cure}` };
  }
  noteCall(call, judgement, chain, context);
  if (context.sandbox && isEdit(call) && !usesOwnFiles(call, chain, context)) await beforeEdit(judgement, context);
  if (decision === "ask") return { decision, rule, reason };
  if (isWhollyAllowed(judgement) && !leavesHostSandbox(context)) return { decision, rule, reason };
  return findings.some(({ warning }) => warning) ? { rule, reason } : {};
}

function escapesSandbox(call: HostCall, { effects }: Judgement, context: HookContext): boolean {
  const isUnrouted = context.sandbox && canRoute(context.host) && routableLine(call, context) === undefined;
  return Boolean(isUnrouted) && call.known?.like === "run_shell" && effects.some(isChange);
}

/** Validating passed checks scans every file, so it is done only for a call that is not allowed without them. */
async function judgeWithPasses(call: HostCall, chain: GuardChain, context: HookContext): Promise<Judgement> {
  const { goal, todos, evidence } = context.state;
  const { read, made, called } = evidence;
  const agent = context.event.agent_id ? "sub" : "root";
  const state: GuardState =
    call.known?.bootstrap || (gateOf(chain.scopes) && usesOwnFiles(call, chain, context))
      ? { read, called }
      : { goal, todos, read, made, called, agent };
  const isRouted = routableLine(call, context) !== undefined;
  const judgement = judge(chain, call, state, isRouted);
  if (judgement.decision === "allow" || evidence.passed.length === 0) return judgement;
  evidence.noteFiles(await workspaceFingerprint(context));
  return evidence.passed.length > 0 ? judge(chain, call, { ...state, passed: evidence.passed }, isRouted) : judgement;
}

/** Keeping its plans and memory is no work on the project, so neither the gate nor undo is concerned. */
function usesOwnFiles(call: HostCall, chain: GuardChain, { host, folders, env }: HookContext): boolean {
  if (call.effects.length === 0 || !call.effects.every((effect) => "path" in effect)) return false;
  const { home, temp } = chain.layout.machine;
  const anchors = { base: folders.workspace, places: { "~": home, $TMP: temp }, caseless: false, anywhere: false };
  const isOwn = pathMatcher(ownPaths(host, folders, env).write, { ...anchors, mayBeAbsolute: () => true });
  return chain.resolve(call).every((effect) => effect.kind === "path" && isOwn(effect.real, effect.folder));
}

function noteCall(
  call: HostCall,
  { effects }: Judgement,
  chain: GuardChain,
  { host, event, state }: HookContext,
): void {
  // A subagent's list is its own.
  if (call.known?.plans && !event.agent_id) {
    state.note(call.known.plans(host.toolUse(event).input));
    const name = call.name.replace("TaskCreate", "TaskUpdate");
    if (name !== state.todoTool) state.note({ type: "todo-tool", name });
  }
  for (const tool of new Set([call.tool, call.name]))
    if (chain.rules.awaitsCallOf(tool) && !state.evidence.called?.includes(tool)) state.note({ type: "called", tool });
  const paths = newIntactFiles(chain, effects);
  if (paths.length > 0) state.note({ type: "made", paths });
}

/** Our rules never approve leaving the host's sandbox, so the host must ask. */
function leavesHostSandbox({ host, event }: HookContext): boolean {
  const { input } = host.toolUse(event);
  return Boolean(input.dangerouslyDisableSandbox || input.additional_permissions);
}

/** Rewrites the reason, which may name tools that only our agent has. */
function reasonForHost({ rule, reason }: Judgement, { state }: HookContext): string {
  if (rule === "check-required") return `Set the goal by running ${ownName()} guard goal "…" --check "…" alone.`;
  if (rule !== "discipline") return reason.replace("Use tools.grep, or name", "Name");
  if (state.goal?.phase === "complete")
    return `Discipline gate: the goal is complete. Run ${ownName()} guard goal "the next objective" as a command of its own, then try again.`;
  const command = `run ${ownName()} guard todo "what you are doing" as a command of its own`;
  // A host offers its todo tool only to some models and in some modes, so it is named once it has been used.
  const ways = state.todoTool ? `mark one in_progress with ${state.todoTool}, or ${command}` : command;
  return `Discipline gate: no todo is in_progress. First ${ways}. Then try again.`;
}

const FINGERPRINT_MS = 20_000;

export async function after(context: HookContext): Promise<undefined> {
  const { host, event, cwd, state } = context;
  const use = host.toolUse(event);
  if (context.sandbox && isEdit({ known: host.tools[use.name] })) await afterEdit(context);
  const chain = await context.chain();
  const awaited = chain.rules.all.flatMap(({ source }) => awaitedCommands(source, { goal: state.goal }));
  if (awaited.length === 0 && !chain.rules.awaitsReads) return;
  const call = await hostCall(host, { ...use, input: unrouted(use.input, context) }, cwd);
  const judgement = judge(chain, call, {});

  const evidence = new Evidence(state.evidence);
  evidence.noteReads(chain, judgement.effects);
  const paths = evidence.read.slice(state.evidence.read.length);
  if (paths.length > 0) state.note({ type: "read", paths });
  const commands = passesOf(call.effects, judgement.effects, chain.layout.workspace, awaited);
  if (commands.length > 0)
    state.note({
      type: "run",
      commands,
      passed: await host.succeeded(event),
      files: await workspaceFingerprint(context),
    });
}

/** Differs whenever a file has changed, whoever changed it. */
async function workspaceFingerprint({ folders }: HookContext): Promise<string> {
  const [{ fingerprint }, { ripgrep }] = await Promise.all([
    import("#system/files/fingerprint.ts"),
    import("#system/files/ripgrep.ts"),
  ]);
  return fingerprint({ root: folders.workspace, searcher: ripgrep }, AbortSignal.timeout(FINGERPRINT_MS));
}
