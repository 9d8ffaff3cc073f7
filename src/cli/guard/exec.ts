// `guard exec -- COMMAND`: one command as a session would run it, with this process's streams and exit code.
import type { Approver } from "#agent/dispatch/approver.ts";
import type { Emit } from "#agent/events.ts";
import type { Platform, StoredLog } from "#conversation/platform.ts";
import { openSession } from "#conversation/session/open-session.ts";
import { ConfigError } from "#guards/config/config-error.ts";
import { findFolders } from "#guards/config/folders.ts";
import type { Facts } from "#guards/evidence.ts";
import { isFields } from "#guards/fields.ts";
import type { Scope } from "#guards/policy/policy.ts";
import { shellLine } from "#guards/shell/quoting.ts";
import { findHost } from "#integrations/hooks/hosts/index.ts";
import { digestOf, turnOf } from "#integrations/hooks/routing.ts";
import { hostScopes } from "#integrations/hooks/scopes.ts";
import { SessionState } from "#integrations/hooks/session-state.ts";
import { localPlatform } from "#platform/local/platform.ts";
import { requireSoundExamples, type Setup } from "#platform/local/setup.ts";
import { shellGrammar } from "#system/process/find-shell.ts";
import type { Command } from "#system/process/shell.ts";
import { parseCommandLine } from "../flags.ts";
import { type Invocation, loadGuardSetup, readSetup } from "../invocation.ts";
import { closeOnExit, complain, EXIT, interruption, stderr, stdout } from "../process.ts";
import { MaskedStream } from "./masked-stream.ts";

/** As a shell has it for a command that cannot be run. */
const NOT_RUN = 126;
const DAY = 86_400;

interface Job {
  setup: Setup;
  turn: { session?: string; label: string; group?: string };
  approver?: Approver;
  /** What the host's session has read and called, for `after` rules. */
  facts?: Facts;
}

export async function exec(invocation: Invocation): Promise<number> {
  const { words, flags, env } = invocation;
  const [program = "", ...args] = words;
  if (!program.trim()) throw new ConfigError("guard exec needs a command: cst-ptc guard exec -- COMMAND…");
  const line = args.length === 0 ? program : shellLine(words);
  const job: Job = flags.for
    ? await hostsJob(flags.for, line, invocation)
    : { setup: await loadGuardSetup(invocation, "basic"), turn: { label: line } };

  const mask = (text: string): string => programs.mask(text);
  const [out, err] = [new MaskedStream(stdout, mask), new MaskedStream(stderr, mask)];
  const platform = withStreams(localPlatform(job.setup, { flags }), { stdout: out.write, stderr: err.write });
  const notices: string[] = [];
  const emit: Emit = (event) => event.type === "notice" && notices.push(event.text);
  // With no goal tools, there is no gate to open.
  const tuning = { ...platform.settings.tuning, tools: ["run_shell", "run_command"] };
  const stored = unstoredLog(job.turn.session ?? platform.sessions.newId());
  const options = {
    stored,
    kind: "run",
    settings: { ...platform.settings, tuning },
    approver: job.approver,
    emit,
  } as const;
  const session = closeOnExit(openSession(platform, options));
  if (job.facts) session.log.append({ type: "evidence", ...job.facts });

  const signal = interruption();
  const programs = await session.programs();
  const launch = { cwd: flags.workspace ? undefined : process.cwd(), timeout: DAY };
  programs.beginTurn(job.turn.label, undefined, job.turn.group);
  // Words are quoted for a POSIX shell, so cmd gets them one by one.
  const outcome = await (args.length > 0 && shellGrammar(env) === "cmd"
    ? programs.call("run_command", { command: program, args, ...launch }, signal)
    : programs.call("run_shell", { command: line, ...launch }, signal));
  await programs.endTurn();
  out.flush();
  err.flush();
  for (const notice of notices) complain(mask(notice));
  if (signal.aborted) return EXIT.interrupted;
  if (outcome.ok) return Number(isFields(outcome.value) && outcome.value.exitCode);
  complain(mask(outcome.failure.message));
  return NOT_RUN;
}

/** A command that a host's hook has judged and sent here. `origin` is `HOST:SESSION`. */
async function hostsJob(origin: string, line: string, { env }: Invocation): Promise<Job> {
  const [name = "", id = ""] = origin.split(/:(.*)/s);
  const host = findHost([name]);
  const state = new SessionState(findFolders(".", env).data, host.name, id);
  const call = state.routed.get(digestOf(line));
  if (!call) throw new ConfigError("No hook has sent this command. --for is for hooks: leave it out.");
  const found = await readSetup({ flags: parseCommandLine(call.flags).flags, words: [], env }, { fallback: "basic" });
  const folders = findFolders(call.workspace, env);
  await requireSoundExamples(found.scopes, folders);
  const scopes = hostScopes(found.scopes, host, folders, env).map(withoutAwaitedPasses);
  const { read, made, called } = state.evidence;
  return {
    setup: { ...found, folders, scopes, guards: { ...found.guards, mode: "auto", confirm: undefined } },
    turn: turnOf(host, state),
    approver: call.asks ? answeredInHost() : undefined,
    facts: { passed: [], read, made, called },
  };
}

/** The hook has applied these rules, and only it knows what has passed. */
function withoutAwaitedPasses(scope: Scope): Scope {
  return { ...scope, policy: { ...scope.policy, rules: scope.policy.rules?.filter(({ unless }) => !unless) } };
}

/** The host runs a command that the hook asked about only after the user's yes. That answers no later question. */
function answeredInHost(): Approver {
  let questions = 0;
  return {
    async approve({ kind }) {
      if (kind === "call" && questions++ === 0) return { answer: "once" };
      return { answer: "no", note: "Nobody can be asked while it runs. Ask the user to allow it in their policy." };
    },
    answer: () => Promise.reject(new Error("Nobody can be asked here.")),
  };
}

function withStreams(platform: Platform, streams: Command["streams"]): Platform {
  const { runtime } = platform;
  platform.runtime = async (request) => {
    const made = await runtime(request);
    const shell = made.services?.shell;
    const run = shell?.run.bind(shell);
    if (shell && run) shell.run = (command) => run({ ...command, streams });
    return made;
  };
  return platform;
}

/** One command is no session to list or resume. */
function unstoredLog(id: string): StoredLog {
  return { id, past: [], entries: () => [], store: { append() {}, flush() {}, keep: () => "", close() {} } };
}
