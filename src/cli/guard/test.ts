import { BUILTIN_SDK } from "#generated/sdk.ts";
import { GuardChain } from "#guards/chain.ts";
import { environmentOf } from "#guards/config/environment.ts";
import { findFolders } from "#guards/config/folders.ts";
import type { GuardState } from "#guards/guard.ts";
import { deadRules } from "#guards/policy/dead-rules.ts";
import { checkExamples } from "#guards/policy/examples.ts";
import { CLAUDE_TOOLS } from "#integrations/policy-import/claude.ts";
import type { Entry } from "#log/entry.ts";
import { readSession } from "#log/stored-sessions.ts";
import { callSummary } from "#text/call-summary.ts";
import { printable } from "#text/printable.ts";
import { type Invocation, readSetup } from "../invocation.ts";
import { EXIT, stdout } from "../process.ts";

/** Runs every rule's examples, and looks for rules that can never match. It judges no call, so it tests untrusted files whole. */
export async function testPolicy(invocation: Invocation): Promise<number> {
  const { scopes, folders } = await readSetup(invocation, { fallback: "basic", assumeTrust: true });
  const environment = environmentOf(folders);
  const chain = new GuardChain(scopes, environment);
  const { checked, failures } = checkExamples(scopes, environment);
  const dead = deadRules(chain, ["run_code", ...CLAUDE_TOOLS, ...BUILTIN_SDK.tools.map(({ name }) => name)]);
  const summary = `${chain.rules.all.length} rules, ${checked} examples: ${failures.length} failed; ${dead.length} patterns without effect.`;
  stdout(printable(`${[...failures, ...dead, summary].join("\n")}\n`));
  return failures.length + dead.length > 0 ? EXIT.error : EXIT.ok;
}

/** `guard test --session ID`: judges a stored session's calls under today's policy, and lists those that would differ. */
export async function replay(invocation: Invocation): Promise<number> {
  const { flags, env } = invocation;
  const entries = readSession(findFolders(flags.workspace ?? ".", env).workspace, flags.session ?? "");
  const header = entries.find((entry) => entry.type === "session");
  // Settings that no flag gives stay as they were in the session, so that only the change of policy shows.
  const setup = await readSetup(
    { ...invocation, flags: { ...flags, preset: flags.preset ?? header?.presets.slice() } },
    { fallback: header?.kind === "run" ? "basic" : "standard", assumeTrust: true },
  );
  const modeGiven = flags.approval || flags.yolo || flags.confirm;

  const environment = environmentOf(setup.folders);
  let notYetMade: readonly string[] = [];
  const kind = (path: string) => (notYetMade.includes(path) ? undefined : environment.machine.kind(path));
  const chain = new GuardChain(setup.scopes, { ...environment, machine: { ...environment.machine, kind } });

  const lines: string[] = [];
  let state: GuardState = { goal: null, todos: [], agent: "root" };
  let calls = 0;
  for (const entry of entries) {
    state = stateAfter(entry, state);
    if (entry.type !== "call" || !entry.trace) continue;
    calls++;
    const { effects, decision, rule, mode, confirm, sandbox, proxied, created = [], check, uncovered } = entry.trace;
    notYetMade = created;
    const now = chain.judge(
      { tool: entry.tool, args: entry.args, effects },
      {
        mode,
        confirm,
        undoable: !uncovered,
        ...(modeGiven && setup.guards),
        sandbox,
        proxied,
        state: check ? { ...state, goal: undefined, todos: undefined } : state,
      },
    );
    if (now.decision !== decision) {
      const where = now.origin ? `${now.rule}, ${now.origin}` : now.rule;
      lines.push(
        `${callSummary(entry.tool, entry.args)}\n  was ${decision} [${rule}], now ${now.decision} [${where}]: ${now.reason}`,
      );
    }
    // The session noted only the reads that its own rules waited for.
    const reads = now.effects.flatMap((effect) =>
      effect.kind === "path" && effect.access === "read" && !effect.folder ? effect.real : [],
    );
    if (decision !== "deny" && chain.rules.awaitsCallOf(entry.tool) && !state.called?.includes(entry.tool))
      state = { ...state, called: [...(state.called ?? []), entry.tool] };
    if (entry.ok && chain.rules.awaitsReads)
      state = { ...state, read: [...new Set([...(state.read ?? []), ...reads])] };
  }
  stdout(printable(`${[...lines, `${lines.length} of ${calls} decisions would differ.`].join("\n")}\n`));
  return 0;
}

function stateAfter(entry: Entry, state: GuardState): GuardState {
  if (entry.type === "goal_cleared") return { ...state, goal: null };
  if (entry.type === "goal") return { ...state, goal: entry.goal };
  if (entry.type === "todos") return { ...state, todos: entry.todos };
  if (entry.type === "evidence")
    return { ...state, passed: entry.passed, made: entry.made, read: [...(state.read ?? []), ...entry.read] };
  return state;
}
