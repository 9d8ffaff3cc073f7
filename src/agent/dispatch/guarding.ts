// The guard chain of a session, with all that it needs to know of that session.

import { type Call, GuardChain, type Judgement } from "#guards/chain.ts";
import { awaitedCommands, passesOf } from "#guards/conditions.ts";
import { type Evidence, newIntactFiles } from "#guards/evidence.ts";
import type { ModeSetting } from "#guards/mode.ts";
import { resolvePath } from "#guards/path-effects.ts";
import { type Answer, answersScope } from "#guards/policy/answers.ts";
import type { Scope } from "#guards/policy/policy.ts";
import type { ReadFilter } from "#guards/read-filter.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import type { CallTrace } from "#log/entry.ts";
import type { Plan } from "#log/plan.ts";
import type { PrivateCopy } from "#system/copy/copy.ts";
import type { Confinement } from "#system/process/confinement.ts";
import { Confiner } from "./confine.ts";
import { CallConnections, type ConnectionSetting, RunningCalls } from "./connections.ts";
import { askingAboutLoss } from "./undo-cover.ts";

export interface GuardingParts {
  chain: GuardChain;
  /** Read at each call, so a front end can change it. */
  setting: ModeSetting;
  /** Asked only for calls that run a command, since finding out costs a process. */
  sandbox(): GuardContext["sandbox"];
  proxied?(): boolean;
  plan: Plan;
  evidence: Evidence;
  /** Differs whenever a file that git does not ignore has changed. Absent where no command can run. */
  fingerprint?(signal: AbortSignal): Promise<string>;
  /** Keeps answers for later sessions. */
  save(answers: readonly Answer[]): void;
  /** Set when calls work in a private copy of the workspace. */
  copy?: Pick<PrivateCopy, "environment" | "scopes">;
}

export interface GuardedCall extends Call {
  /** Set when the call is a goal's check. The discipline gate does not apply to it. */
  checkBy?: "user" | "model";
  /** The discipline gate does not apply to it: it starts a language server. */
  ungated?: boolean;
  /** The user lets its tool run unasked. The approval mode then asks nothing, but rules still do. */
  approved?: boolean;
  /** Why undo could not take it back. */
  uncovered?: string;
}

export function runsCommands({ effects }: Call): boolean {
  return effects.some(({ kind }) => kind === "command" || kind === "program");
}

/** What a session and its subagents have in common, so that an answer or a new policy holds for all at once. */
interface SharedPolicy {
  scopes: readonly Scope[];
  answered: Scope[];
  keptHidden: Set<string>;
  running: RunningCalls;
  chain: GuardChain;
}

export class Guarding {
  readonly evidence: Evidence;
  /** Set while the user's own script runs. As for a check, the discipline gate does not apply. */
  ungated = false;
  readonly #parts: GuardingParts;
  readonly #shared: SharedPolicy;
  readonly #role: Scope | undefined;
  #built: { from: GuardChain; chain: GuardChain; confiner: Confiner } | undefined;

  constructor(parts: GuardingParts, subagent?: { shared: SharedPolicy; role: Scope }) {
    this.#parts = parts;
    this.#shared = subagent?.shared ?? {
      scopes: parts.chain.scopes,
      answered: [],
      keptHidden: new Set(),
      running: new RunningCalls(),
      chain: parts.chain,
    };
    this.#role = subagent?.role;
    this.evidence = parts.evidence;
  }

  get chain(): GuardChain {
    return this.#current().chain;
  }

  /** The same guards and evidence, without the discipline gate, and with `role` as the nearest scope. An attempt has `own` parts. */
  forSubagent(role: Scope, own?: Partial<GuardingParts>): Guarding {
    return new Guarding({ ...this.#parts, ...own }, { shared: this.#shared, role });
  }

  judge(call: GuardedCall): Judgement {
    const context = this.#context(runsCommands(call), call.approved);
    if (call.checkBy || call.ungated || this.ungated)
      context.state = { ...context.state, goal: undefined, todos: undefined };
    const judgement = this.chain.judge(call, { ...context, undoable: !call.uncovered });
    if (!call.uncovered || context.mode === "yolo") return judgement;
    return askingAboutLoss(judgement, call.uncovered, this.chain.layout.workspace);
  }

  /** Looks for changed files only if that could decide this call. */
  async refreshEvidence(call: Call, signal: AbortSignal): Promise<void> {
    if (this.chain.rules.awaitsPassFor(call.tool, runsCommands(call)))
      this.evidence.noteFiles(await this.#fingerprint(signal));
  }

  /** Before the call runs. */
  noteEffects(tool: string, { effects }: Judgement): void {
    this.evidence.noteCall(this.chain, tool);
    this.evidence.noteMade(newIntactFiles(this.chain, effects));
    this.evidence.noteReads(this.chain, effects);
  }

  /** `counts` says whether the line passed. It is asked only if some rule waits for a command in it. */
  async noteExit(
    call: Call,
    { effects }: Judgement,
    counts: () => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<void> {
    const { rules, layout } = this.chain;
    const awaited = rules.all.flatMap(({ source }) => awaitedCommands(source, this.#parts.plan));
    const ran = passesOf(call.effects, effects, layout.workspace, awaited);
    if (ran.length > 0) this.evidence.noteRun(ran, await counts(), await this.#fingerprint(signal));
  }

  readFilter(tool: string, allowOutside = false): ReadFilter {
    return this.chain.readFilter(tool, this.#context(false), { allowOutside });
  }

  noteRead(path: string): void {
    const { rules, layout } = this.chain;
    if (rules.awaitsReads)
      this.evidence.noteRead(this.chain, resolvePath("read", path, { ...layout, cwd: layout.workspace }));
  }

  confinement(call: Call, judgement: Judgement, connections?: CallConnections): Confinement | undefined {
    if (!judgement.sandboxed) return undefined;
    return { ...this.#current().confiner.confine(call.tool, judgement, this.#context(true)), connections };
  }

  /** What a build or a test would be held to. Nothing runs by it: it is for getting the sandbox ready. */
  usualConfinement(): Confinement | undefined {
    const call: Call = { tool: "run_shell", args: {}, effects: [{ kind: "command", line: "make" }] };
    return this.confinement(call, this.judge(call));
  }

  /**
   * A language server gets a read-only sandbox with no network, in every mode, and there only the rules that name
   * commands can stop it. Without a sandbox it is judged as any other command.
   */
  forServer(launch: GuardedCall): { confinement?: Confinement; needsClearing: boolean } {
    const context = this.#context(true);
    if (!context.sandbox) return { needsClearing: true };
    const namesCommands = (id: string): boolean =>
      this.chain.rules.all.some(({ source }) => source.id === id && source.commands);
    const { findings } = this.judge(launch);
    return {
      confinement: this.#current().confiner.confine(
        launch.tool,
        { effects: [], findings: [], network: false },
        context,
      ),
      needsClearing: findings.some(({ decision, rule }) => decision !== "allow" && namesCommands(rule)),
    };
  }

  /** For a call that has been allowed. The caller must end it. */
  connections(
    { tool }: Call,
    { sandboxed, network: granted, effects }: Judgement,
    user: Pick<ConnectionSetting, "ask" | "notice">,
  ): CallConnections | undefined {
    if (!sandboxed) return undefined;
    const expected = effects.some((effect) => effect.kind === "host" || (effect.kind === "command" && effect.network));
    const setting = { ...user, tool, granted, expected, chain: () => this.chain, context: () => this.#context(true) };
    return new CallConnections(setting, this.#shared.running);
  }

  /** What the log needs for the call to be judged again under another policy. */
  trace(call: GuardedCall, { decision, rule, effects }: Judgement): CallTrace {
    const { mode, confirm, sandbox, proxied } = this.#context(runsCommands(call), call.approved);
    const created = effects.flatMap((effect) =>
      effect.kind === "path" && effect.access === "create" ? effect.real : [],
    );
    return {
      effects: call.effects,
      check: call.checkBy || this.ungated ? true : undefined,
      uncovered: call.uncovered,
      decision,
      rule,
      mode,
      confirm,
      sandbox,
      proxied,
      created: created.length > 0 ? created : undefined,
    };
  }

  /** The hidden files that the user has refused to open to commands in this session. */
  get keptHidden(): Set<string> {
    return this.#shared.keptHidden;
  }

  isProxied(): boolean {
    return this.#parts.proxied?.() ?? false;
  }

  remember(answers: readonly Answer[], { save = true } = {}): void {
    const scope = answersScope(answers, "an answer in this session");
    this.#shared.answered.push(scope);
    this.#shared.chain = this.#shared.chain.with(scope);
    if (save) this.#parts.save(answers);
  }

  forget(): void {
    this.#shared.answered = [];
    this.#shared.keptHidden.clear();
    this.rescope(this.#shared.scopes);
  }

  /** Judges by these from now on. The answers given in this session stay. */
  rescope(scopes: readonly Scope[]): void {
    const shared = this.#shared;
    shared.scopes = scopes;
    shared.chain = new GuardChain([...scopes, ...shared.answered], shared.chain.layout);
  }

  #current(): { chain: GuardChain; confiner: Confiner } {
    const from = this.#shared.chain;
    if (this.#built?.from === from) return this.#built;
    const { copy } = this.#parts;
    const placed = copy ? new GuardChain(copy.scopes(from.scopes), copy.environment) : from;
    const chain = this.#role ? placed.with(this.#role) : placed;
    this.#built = { from, chain, confiner: new Confiner(chain) };
    return this.#built;
  }

  /** Undefined when the files cannot be looked at. */
  async #fingerprint(signal: AbortSignal): Promise<string | undefined> {
    return this.#parts.fingerprint?.(signal).catch(() => undefined);
  }

  #context(withSandbox: boolean, approved = false): GuardContext {
    const { setting, plan, sandbox } = this.#parts;
    const { passed, read, made, called } = this.evidence;
    return {
      mode: setting.mode,
      confirm: approved ? [] : setting.confirm,
      state: { goal: plan.goal, todos: plan.todos, agent: this.#role ? "sub" : "root", passed, read, made, called },
      sandbox: withSandbox ? sandbox() : undefined,
      proxied: (withSandbox && this.#parts.proxied?.()) || undefined,
    };
  }
}
