import { readCall } from "../calls/read-call.ts";
import { type Call, GuardChain } from "../chain.ts";
import { ConfigError } from "../config/config-error.ts";
import { environmentOf } from "../config/environment.ts";
import { type Folders, findFolders } from "../config/folders.ts";
import { directReason, promptOf } from "../discipline.ts";
import { messageOf } from "../errors.ts";
import type { GuardState } from "../guard.ts";
import { isBuiltin, type Scope } from "../policy/policy.ts";
import { lockedBy } from "../policy/settings.ts";
import type { GuardContext } from "../rule-evaluation.ts";
import { RecordedCalls } from "./recorded-calls.ts";
import { scopesOf } from "./scopes.ts";
import type { CallOutcome, CallVerdict, ChildOptions, GuardOptions, ToolCall, ToolGuard } from "./types.ts";
import { CHILD_OPTIONS, checkedGuard, checkOptions, effectsOf, GUARD_OPTIONS, synchronous } from "./validation.ts";
import { type DetailedVerdict, detailedVerdict, tightened } from "./verdicts.ts";

/** What one guard judges with. A child guard has its own chain, and shares the rest with its parent. */
interface GuardInstance {
  options: GuardOptions;
  folders: Folders;
  recorded: RecordedCalls;
  /** The chains of its ancestors, from the first down. Each judges every call, so that no child can loosen one. */
  ancestors: readonly GuardChain[];
  chain: GuardChain;
}

/** Throws, with the cause and the cure, when an option or a policy cannot be used. */
export function createGuard(options: GuardOptions = {}): ToolGuard {
  checkOptions(options, GUARD_OPTIONS);
  const folders = foldersOf(options.workspace ?? process.cwd());
  const { scopes, untrusted } = scopesOf(options, folders);
  const notices = untrusted.map(
    (file) => `${file} is not trusted, so it only tightens. Run cst-ptc trust to use it all.`,
  );
  const lock = options.approval === "yolo" && lockedBy(scopes, "approval");
  if (lock) notices.push(`${lock.origin} locks approval, so yolo is ignored.`);
  const chain = new GuardChain(scopes, environmentOf(folders), options.guards?.map(checkedGuard));
  return guardOf({ options: { ...options }, folders, recorded: new RecordedCalls(), ancestors: [], chain }, notices);
}

function foldersOf(workspace: string): Folders {
  try {
    return findFolders(workspace, process.env);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(`The workspace ${workspace} is not a folder that can be opened. Give an existing one.`);
  }
}

function guardOf(instance: GuardInstance, notices: readonly string[]): ToolGuard {
  instance.recorded.watch(instance.chain);
  return {
    check: (call) => check(call, instance),
    record: (call, outcome) => record(call, outcome, instance),
    child: (options = {}) => guardOf(childOf(options, instance), notices),
    prompt: promptOf(instance.chain.scopes, instance.options.directCalls ?? false),
    notices,
  };
}

function childOf(options: ChildOptions, parent: GuardInstance): GuardInstance {
  checkOptions(options, CHILD_OPTIONS);
  const { scopes, layout } = parent.chain;
  const isNew = (scope: Scope): boolean => !isBuiltin(scope) || !scopes.some(({ origin }) => origin === scope.origin);
  const added = scopesOf(options, parent.folders).scopes.filter(isNew);
  const chain = new GuardChain([...scopes, ...added], layout, options.guards?.map(checkedGuard));
  return { ...parent, ancestors: [...parent.ancestors, parent.chain], chain };
}

function check(given: ToolCall, instance: GuardInstance): CallVerdict {
  const { effects: _, warnings, ...verdict } = judge(given, instance);
  if (instance.options.directCalls) verdict.reason = directReason(verdict);
  try {
    const written: unknown = instance.options.audit?.({ tool: given?.tool, args: given?.args, ...verdict, warnings });
    // The verdict cannot wait for it, and a rejection that is left unhandled would end the host.
    if (written instanceof Promise) written.catch(() => undefined);
    return verdict;
  } catch (error) {
    return refusal("guard-error", "The call could not be audited", error);
  }
}

function judge(given: ToolCall, instance: GuardInstance): DetailedVerdict {
  const { options, recorded, ancestors, chain } = instance;
  let call: Call;
  try {
    call = callOf(given, options);
  } catch (error) {
    return { ...refusal("arguments", "The call cannot be read", error), effects: [], warnings: [] };
  }
  try {
    const state = recorded.addTo(stateOf(given, options), call, chain);
    const detailed = [...ancestors, chain]
      .map((each) => detailedVerdict(each, call, contextOf(options, each, state), options.approval === "host"))
      .reduce(tightened);
    if (detailed.decision !== "deny") recorded.expect(detailed.effects, chain);
    return detailed;
  } catch (error) {
    return { ...refusal("guard-error", "A guard could not judge this call", error), effects: [], warnings: [] };
  }
}

function record(given: ToolCall, outcome: CallOutcome, { options, recorded, chain }: GuardInstance): void {
  try {
    recorded.note(callOf(given, options), stateOf(given, options), outcome.ok && outcome.exitCode === 0, chain);
  } catch {
    // The call may have been a check that failed, so no earlier pass can be relied on.
    recorded.evidence.noteFiles(undefined);
  }
}

function callOf(given: ToolCall, { tools }: GuardOptions): Call {
  const { tool, args, cwd } = readCall(given);
  return { tool, args: args ?? {}, cwd: cwd ?? undefined, effects: effectsOf(tool, args ?? {}, tools) };
}

function stateOf({ tool, state }: ToolCall, options: GuardOptions): GuardState {
  const fromOption = synchronous(options.state?.(), "The state option");
  return readCall({ tool, state: { ...fromOption, ...state } }).state ?? {};
}

function contextOf({ approval = "auto", sandboxed }: GuardOptions, chain: GuardChain, state: GuardState): GuardContext {
  const sandbox = sandboxed ? "hides-from-all" : undefined;
  if (approval === "host") return { mode: "auto", confirm: [], state, sandbox };
  const isLocked = approval === "yolo" && lockedBy(chain.scopes, "approval");
  return { mode: isLocked ? "auto" : approval, state, sandbox };
}

function refusal(rule: string, what: string, error: unknown): CallVerdict {
  return { decision: "deny", rule, reason: `${what}: ${messageOf(error).replace(/\.$/, "")}.`, explicit: false };
}
