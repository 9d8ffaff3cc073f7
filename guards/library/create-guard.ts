import { readCall } from "../calls/read-call.ts";
import { type Call, GuardChain } from "../chain.ts";
import { ConfigError } from "../config/config-error.ts";
import { environmentOf } from "../config/environment.ts";
import { type Folders, findFolders } from "../config/folders.ts";
import { messageOf } from "../errors.ts";
import type { GuardState } from "../guard.ts";
import { isBuiltin, type Scope } from "../policy/policy.ts";
import { lockedBy } from "../policy/settings.ts";
import type { GuardContext } from "../rule-evaluation.ts";
import { atOnce, checkedGuard, effectsOf } from "./host-code.ts";
import { CHILD_OPTIONS, checkOptions, GUARD_OPTIONS } from "./options.ts";
import { RecordedCalls } from "./recorded-calls.ts";
import { scopesOf } from "./scopes.ts";
import type { CallOutcome, CallVerdict, ChildOptions, GuardOptions, ToolCall, ToolGuard } from "./types.ts";
import { type Opinion, opinionOf, tightened } from "./verdicts.ts";
import { directReason, promptOf } from "./wording.ts";

/** A guard's place in its family. */
interface Lineage {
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

function guardOf(lineage: Lineage, notices: readonly string[]): ToolGuard {
  lineage.recorded.watch(lineage.chain);
  return {
    check: (call) => check(call, lineage),
    record: (call, outcome) => record(call, outcome, lineage),
    child: (options = {}) => guardOf(childOf(options, lineage), notices),
    prompt: promptOf(lineage.chain.scopes, lineage.options.directCalls ?? false),
    notices,
  };
}

function childOf(options: ChildOptions, parent: Lineage): Lineage {
  checkOptions(options, CHILD_OPTIONS);
  const { scopes, layout } = parent.chain;
  const isNew = (scope: Scope): boolean => !isBuiltin(scope) || !scopes.some(({ origin }) => origin === scope.origin);
  const added = scopesOf(options, parent.folders).scopes.filter(isNew);
  const chain = new GuardChain([...scopes, ...added], layout, options.guards?.map(checkedGuard));
  return { ...parent, ancestors: [...parent.ancestors, parent.chain], chain };
}

function check(given: ToolCall, lineage: Lineage): CallVerdict {
  const { effects: _, warnings, ...verdict } = judge(given, lineage);
  if (lineage.options.directCalls) verdict.reason = directReason(verdict);
  try {
    const written: unknown = lineage.options.audit?.({ tool: given?.tool, args: given?.args, ...verdict, warnings });
    // The verdict cannot wait for it, and a rejection that is left unhandled would end the host.
    if (written instanceof Promise) written.catch(() => undefined);
    return verdict;
  } catch (error) {
    return refusal("guard-error", "The call could not be audited", error);
  }
}

function judge(given: ToolCall, lineage: Lineage): Opinion {
  const { options, recorded, ancestors, chain } = lineage;
  let call: Call;
  try {
    call = callOf(given, options);
  } catch (error) {
    return { ...refusal("arguments", "The call cannot be read", error), effects: [], warnings: [] };
  }
  try {
    const state = recorded.addTo(stateOf(given, options), call, chain);
    const opinion = [...ancestors, chain]
      .map((each) => opinionOf(each, call, contextOf(options, each, state), options.approval === "host"))
      .reduce(tightened);
    if (opinion.decision !== "deny") recorded.expect(opinion.effects, chain);
    return opinion;
  } catch (error) {
    return { ...refusal("guard-error", "A guard could not judge this call", error), effects: [], warnings: [] };
  }
}

function record(given: ToolCall, outcome: CallOutcome, { options, recorded, chain }: Lineage): void {
  try {
    recorded.note(callOf(given, options), stateOf(given, options), outcome.ok && outcome.exitCode === 0, chain);
  } catch {
    // It may have been a check that failed.
    recorded.evidence.noteFiles(undefined);
  }
}

function callOf(given: ToolCall, { tools }: GuardOptions): Call {
  const { tool, args, cwd } = readCall(given);
  return { tool, args: args ?? {}, cwd: cwd ?? undefined, effects: effectsOf(tool, args ?? {}, tools) };
}

function stateOf({ tool, state }: ToolCall, options: GuardOptions): GuardState {
  const standing = atOnce(options.state?.(), "The state option");
  return readCall({ tool, state: { ...standing, ...state } }).state ?? {};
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
