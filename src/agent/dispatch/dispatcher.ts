// The one path of a call: validate, guard, approve, execute, log. Nothing else runs a tool.

import { kindOf } from "#guards/builtin-tools.ts";
import type { Call, Judgement } from "#guards/chain.ts";
import { type Effect, isChange } from "#guards/effect.ts";
import type { ReadFilter } from "#guards/read-filter.ts";
import { REVIEW } from "#log/account.ts";
import type { CallProgress } from "#log/entry.ts";
import type { Goal } from "#log/plan.ts";
import { ATOMIC, type AtomicStep, type CallOutcome } from "#runner/program.ts";

import type { CommandCall } from "#system/files/journal.ts";
import type { Confinement } from "#system/process/confinement.ts";

import type { Services, Tool, ToolContext } from "../tools/tool.ts";
import { Approvals } from "./approvals.ts";
import { canWaitForReview, ProgramChanges } from "./changes.ts";
import type { CallConnections } from "./connections.ts";
import type { CallObserver, DispatchContext } from "./context.ts";
import { CANCELLED, type Ending, failed, invalid, Refusal, recordOf, refused } from "./ending.ts";
import { type GuardedCall, runsCommands } from "./guarding.ts";
import { settleHeldChanges } from "./held-changes.ts";
import { withAfterHooks, withHooks } from "./hooks.ts";
import { LiveOutput } from "./live-output.ts";
import { type Asking, learnSecrets, offerNamedFiles, offerToJobs } from "./loaded-files.ts";
import { CHECK_SECONDS, type CheckResult } from "./proof.ts";
import { Reruns } from "./reruns.ts";
import { Scheduler } from "./scheduler.ts";
import { askingBeforeLoss, coverProblem, refuseMaskedCommand } from "./undo-cover.ts";
import { validate } from "./validate.ts";

const NO_COMMANDS = "No command can run here, so the goal stays unproven. Leave the check for the user to run.";
const CHANGING: readonly Effect["kind"][] = ["write", "delete", "unknown", "delegate"];

/** Runs the calls of one program. */
export class Dispatcher {
  readonly #dispatchContext: DispatchContext;
  readonly #program: string;
  readonly #observer: CallObserver;
  readonly #output: LiveOutput;
  /** The user's cancel. `#signal` also aborts when the program has failed. */
  readonly #cancel: AbortSignal;
  readonly #stopped = new AbortController();
  readonly #signal: AbortSignal;
  readonly #scheduler = new Scheduler();
  readonly #approvals: Approvals;
  readonly #changes: ProgramChanges;
  #steps = 0;
  #lastUncovered: string | undefined;
  /** A program holds the lock from its first change to its end, so that no other session's changes come between. */
  #unlockWorkspace: (() => void) | undefined;

  constructor(dispatchContext: DispatchContext, program: string, observer: CallObserver, cancel: AbortSignal) {
    this.#dispatchContext = dispatchContext;
    this.#program = program;
    this.#observer = {
      ...observer,
      notice: (text, advice) => observer.notice(dispatchContext.secrets.text(text), advice),
    };
    this.#output = new LiveOutput(dispatchContext.secrets.stream(observer.progress));
    learnSecrets(dispatchContext);
    this.#cancel = cancel;
    this.#signal = AbortSignal.any([cancel, this.#stopped.signal]);
    this.#approvals = new Approvals(dispatchContext, this.#signal);
    this.#changes = new ProgramChanges(dispatchContext.services.workspace, observer.notice);
  }

  /** Never rejects. */
  call(name: string, given: unknown): CallOutcome | Promise<CallOutcome> {
    if (name === ATOMIC) return this.#scheduler.add(true, () => this.#atomic(given as AtomicStep));
    const tool = this.#dispatchContext.tools.get(name);
    let call: GuardedCall;
    try {
      if (!tool) throw new Error(`There is no tool ${name}. Use one that the SDK declares.`);
      call = { tool: name, ...validate(tool, given), approved: tool.approved };
    } catch (error) {
      return this.#log({ tool: name, args: given }, invalid(error), performance.now());
    }
    if (tool.overlaps?.(call.args)) {
      // Only the review of what is staged has to be alone.
      const review = (alone: boolean): Promise<void> => (alone ? this.#review(this.#signal) : Promise.resolve());
      void this.#scheduler.add(() => this.#awaitsReview(tool, call), review);
      return this.#scheduler.add(false, () => this.#dispatch(tool, call));
    }
    return this.#scheduler.add(
      () => this.#runsAlone(tool, call),
      () => this.#dispatch(tool, call),
    );
  }

  /** Runs the goal's check through every guard except the discipline gate. No other call may be running. */
  prove(goal: Goal): Promise<CheckResult> {
    const { tools, prover } = this.#dispatchContext;
    const run = async (command: string): Promise<CallOutcome> => {
      const shell = tools.get("run_shell");
      if (!shell) return { ok: false, failure: { code: "denied", message: NO_COMMANDS } };
      return this.#dispatch(shell, {
        tool: shell.name,
        ...validate(shell, { command, timeout: CHECK_SECONDS }),
        checkBy: goal.checkBy,
      });
    };
    return prover.prove(goal, run, this.#signal);
  }

  /** Calls that are running are cancelled, and those that wait never start. */
  stop(): void {
    this.#stopped.abort();
  }

  /** Once the program is over: waits for its calls, and settles what it left open or staged. */
  async finish(): Promise<void> {
    try {
      await this.#scheduler.drained();
      await this.#changes.undoOpenBlocks().catch((error) => this.#observer.notice(`atomic could not undo: ${error}`));
      if (this.#cancel.aborted) this.#changes.discard();
      else await this.#review(this.#cancel);
    } finally {
      this.#unlockWorkspace?.();
    }
  }

  #runsAlone(tool: Tool, call: Call): boolean {
    if (tool.alone || this.#awaitsReview(tool, call)) return true;
    if (runsCommands(call)) return this.#dispatchContext.guarding.judge(call).effects.some(isChange);
    try {
      const effects = tool.effectsNow?.(call.args, this.#dispatchContext.services) ?? call.effects;
      return effects.some(({ kind }) => CHANGING.includes(kind));
    } catch {
      // `#dispatch` reports the error when the call runs.
      return false;
    }
  }

  /** Whether staged changes must be written first. Guards read the disk, so a staged move of a link would mislead them. */
  #awaitsReview(tool: Tool, call: Call): boolean {
    const { isOpen, movesLink } = this.#changes.staging;
    return (
      isOpen &&
      (tool.needsDisk || movesLink || runsCommands(call) || call.effects.some(({ kind }) => kind === "unknown"))
    );
  }

  /** A call is judged only when the scheduler starts it, since the calls before it may have changed the verdict. */
  async #dispatch(tool: Tool, issued: GuardedCall, since?: number): Promise<CallOutcome> {
    if (this.#awaitsReview(tool, issued)) await this.#review(this.#signal);
    if (this.#signal.aborted) return CANCELLED;
    const began = since ?? performance.now();
    const { guarding, services, workspaceLock } = this.#dispatchContext;
    let call = issued;
    try {
      if (tool.effectsNow) call = { ...issued, effects: tool.effectsNow(issued.args, services) };
    } catch (error) {
      return this.#log(call, invalid(error), began);
    }
    if (tool.plan) return this.#dispatchPlanned(tool, call, began);
    if (guarding.evidence.passed.length > 0) await guarding.refreshEvidence(call, this.#signal);
    let judgement = guarding.judge(call);
    if (judgement.decision === "deny" && (await offerNamedFiles(this.#asking(call), judgement)))
      return this.#dispatch(tool, issued);
    if (workspaceLock && judgement.decision !== "deny" && judgement.effects.some(isChange)) {
      this.#unlockWorkspace ??= workspaceLock.claim();
      // Judged anew after a wait, since the session that went first may have changed the answer.
      const again = (): Promise<CallOutcome> => this.#dispatch(tool, issued);
      if (!workspaceLock.held) return workspaceLock.wait(this.#signal).then(again, () => CANCELLED);
    }
    if (judgement.decision !== "deny" && judgement.effects.some(isChange)) {
      call = { ...call, uncovered: await coverProblem(judgement, services.workspace) };
      if (call.uncovered) judgement = guarding.judge(call);
    }
    const trace = guarding.trace(call, judgement);
    const step = ++this.#steps;
    const ending =
      judgement.decision === "deny" ? refused(judgement) : await this.#proceed(tool, call, judgement, step);
    const staged = (this.#changes.staging.isOpen && judgement.effects.some(changesFile)) || undefined;
    return this.#log(call, { ...ending, trace }, began, { step, staged });
  }

  /** Lets the tool read to find its changes, which are then dispatched as the effects of this one call. */
  async #dispatchPlanned({ plan, ...tool }: Tool, call: GuardedCall, began: number): Promise<CallOutcome> {
    const { guarding } = this.#dispatchContext;
    const reading = { ...call, effects: call.effects.filter(({ kind }) => kind === "read") };
    let judgement = guarding.judge(reading);
    const trace = guarding.trace(reading, judgement);
    if (judgement.decision === "ask") judgement = await this.#approvals.settle(reading, judgement);
    let ending = refused(judgement);
    try {
      const planned = judgement.decision === "allow" && (await plan?.(call.args, this.#context(reading, judgement)));
      if (planned) {
        const effects = [...reading.effects, ...planned.effects];
        return this.#dispatch({ ...tool, run: planned.run }, { ...call, effects }, began);
      }
    } catch (error) {
      ending = this.#signal.aborted ? { verdict: judgement, outcome: CANCELLED } : failed(judgement, error);
    }
    return this.#log(reading, { ...ending, trace }, began, { step: ++this.#steps });
  }

  async #proceed(tool: Tool, call: GuardedCall, first: Judgement, step: number): Promise<Ending> {
    let judgement = first;
    let connections: CallConnections | undefined;
    try {
      if (first.effects.some(isChange)) {
        refuseMaskedCommand(call, first, this.#dispatchContext.services.workspace.root);
        await this.#observer.beforeChange();
        await this.#dispatchContext.prover.protectedFiles.remember(this.#signal);
      }
      if (call.uncovered) this.#warnUncovered(call.uncovered);
      if (first.decision === "ask") judgement = await this.#approve(call, first);
      if (judgement.decision !== "allow") return refused(judgement);
      this.#signal.throwIfAborted();
      const value = await withHooks(this.#dispatchContext, call, this.#observer.notice, this.#signal, () => {
        if (judgement.effects.some(isChange)) this.#start(call, step);
        if (kindOf(tool.name) === "execute") {
          this.#output.begin(call.args);
          this.#observer.running?.({ tool: call.tool, args: call.args });
        }
        const user = { notice: this.#observer.notice, ask: this.#approvals.aboutConnections(call) };
        connections = this.#dispatchContext.guarding.connections(call, judgement, user);
        return this.#execute(tool, call, judgement, connections);
      });
      const exitCode = tool.exitCode?.(value);
      return { verdict: judgement, outcome: { ok: true, value }, exitCode, connections: await connections?.end() };
    } catch (error) {
      const cancelled = this.#signal.aborted && !(error instanceof Refusal);
      const ending = cancelled ? { verdict: judgement, outcome: CANCELLED } : failed(judgement, error);
      return { ...ending, connections: await connections?.end() };
    }
  }

  #warnUncovered(problem: string): void {
    if (this.#lastUncovered !== problem)
      this.#observer.notice(`Undo and atomic do not cover the next call: ${problem}.`);
    this.#lastUncovered = problem;
  }

  async #approve(call: GuardedCall, asking: Judgement): Promise<Judgement> {
    if (call.checkBy === "user") return { ...asking, decision: "allow", reason: "It is the user's own check." };
    if (!this.#dispatchContext.approver || !canWaitForReview(call, asking)) return this.#approvals.settle(call, asking);
    this.#changes.stage(call.tool);
    return { ...asking, decision: "allow", reason: "It is staged for the user's review." };
  }

  async #execute(tool: Tool, call: Call, judgement: Judgement, connections?: CallConnections): Promise<unknown> {
    const { guarding, prover, services } = this.#dispatchContext;
    const { notice } = this.#observer;
    const signal = this.#signal;
    for (const { warning, rule, reason } of judgement.findings) {
      if (warning) notice(`Warning from the rule "${rule}": ${reason}`);
    }
    guarding.noteEffects(call.tool, judgement);
    if (runsCommands(call)) learnSecrets(this.#dispatchContext);
    const context = this.#context(call, judgement, connections);
    const run = async (): Promise<unknown> => tool.run(call.args, context);
    const watched = judgement.effects.some(needsWatching);
    const { workspace } = services;
    const commands = (): CommandCall => ({
      ...commandCall(tool, judgement),
      beforeLoss: askingBeforeLoss(call, this.#approvals),
    });
    const value = await (watched
      ? workspace.ownChanges(() => workspace.journal.aroundCommand(run, notice, signal, commands()))
      : run());
    if (judgement.sandboxed) await settleHeldChanges(this.#dispatchContext, call, notice, signal);
    if (context.confinement) await offerToJobs(this.#asking(call), context.confinement);
    const exitCode = tool.exitCode?.(value);
    if (exitCode !== undefined) {
      const counts = async (): Promise<boolean> =>
        exitCode === 0 && (await prover.protectedFiles.differing(signal)).length === 0;
      await guarding.noteExit(call, judgement, counts, signal);
    }
    return value;
  }

  /** Shows all that is staged as one diff, and writes it if the user agrees. */
  async #review(signal: AbortSignal): Promise<void> {
    const changes = this.#changes;
    if (!changes.staging.isOpen) return;
    const began = performance.now();
    const diffs = await changes.staging.diff();
    const verdict = await this.#approvals.review(diffs, [...changes.tools], signal);
    // The program failed while the user was being asked, which cancelled the question. `finish` asks again.
    if (signal.aborted && !this.#cancel.aborted) return;
    const written: Ending = { verdict, outcome: { ok: true, value: undefined } };
    const review = { tool: REVIEW, args: { paths: diffs.map(({ path }) => path) } };
    const step = ++this.#steps;
    const commit = async (): Promise<void> => {
      if (diffs.length > 0) this.#start(review, step);
      await withAfterHooks(this.#dispatchContext, review, this.#observer.notice, signal, () => changes.commit());
    };
    const ending =
      verdict.decision === "allow"
        ? await commit().then(
            () => written,
            (error) => failed(verdict, error),
          )
        : refused(verdict);
    changes.discard();
    if (diffs.length > 0) this.#log(review, ending, began, { step });
    if (!ending.outcome.ok) this.#observer.unwritten(ending.outcome.failure);
  }

  async #atomic(step: AtomicStep): Promise<CallOutcome> {
    if (this.#signal.aborted) return CANCELLED;
    return this.#changes.step(step).then(
      () => ({ ok: true, value: undefined }),
      (error) => ({ ok: false, failure: { code: "failed", message: `atomic could not undo: ${error}` } }),
    );
  }

  #context(call: GuardedCall, judgement: Judgement, connections?: CallConnections): ToolContext {
    const { guarding, approver, services } = this.#dispatchContext;
    const { notice, show } = this.#observer;
    const signal = this.#signal;
    const confinement = (): Confinement | undefined => guarding.confinement(call, judgement, connections);
    let made: ReadFilter | undefined;
    const filter = (): ReadFilter => {
      made ??= guarding.readFilter(call.tool, this.#dispatchContext.tools.get(call.tool)?.readsAbove);
      return made;
    };
    // Each service by its name, since a spread here would be a twentieth of a quick call's time.
    const { workspace, shell, terminals, web, syntax, languageServers, plan, skills, scripts, memory } = services;
    return {
      workspace,
      shell,
      terminals,
      web,
      syntax,
      languageServers,
      plan,
      skills,
      scripts,
      memory,
      toolSearch: services.toolSearch,
      subagents: services.subagents,
      jobs: call.checkBy ? undefined : services.jobs,
      signal,
      notice,
      progress: (text) => this.#output.write(call.args, text),
      show,
      confinement: confinement(),
      mayRead: (path, folder) => filter()(path, folder),
      isSignificant: (name) => filter().isSignificant(name),
      hasExceptionIn: (folder) => filter().hasExceptionIn(folder),
      didRead: (path) => guarding.noteRead(path),
      clear: (effects) => this.#approvals.clear({ ...call, effects }),
      confineServer: async (argv) => {
        const launch: GuardedCall = { ...call, effects: [{ kind: "program", argv }], ungated: true };
        const { confinement, needsClearing } = guarding.forServer(launch);
        if (needsClearing) await this.#approvals.clear(launch);
        return confinement;
      },
      withReruns: (attempt) => new Reruns({ ...this.#asking(call), judgement, confinement }).run(attempt),
      prove: async (goal) => {
        const { outcome, detail = "" } = await this.prove(goal);
        if (outcome === "refused") throw new Refusal({ decision: "deny", rule: "check", reason: detail });
        if (outcome === "failed") throw new Error(`The goal is not complete. ${detail}`);
      },
      ask: approver && ((question, options) => approver.answer(question, options, signal)),
    } satisfies ToolContext & Record<keyof Services, unknown>;
  }

  #asking(call: Call): Asking {
    return { dispatchContext: this.#dispatchContext, approvals: this.#approvals, call, notice: this.#observer.notice };
  }

  #start({ tool, args }: Pick<Call, "tool" | "args">, step: number): void {
    this.#observer.starting({ type: "start", program: this.#program, step, tool, args });
  }

  #log(
    { tool, args }: Pick<Call, "tool" | "args">,
    ending: Ending,
    began: number,
    progress?: CallProgress,
  ): CallOutcome {
    this.#output.end(args);
    const outcome = this.#dispatchContext.secrets.value(ending.outcome);
    const record = recordOf({ program: this.#program, tool, args }, { ...ending, outcome }, began);
    const stopped = ending.outcome === CANCELLED || undefined;
    this.#observer.called(record, { ...progress, stopped, trace: ending.trace });
    return outcome;
  }
}

/** File tools journal what they change, and so do a subagent's own calls. Anything else must be watched. */
function needsWatching(effect: Judgement["effects"][number]): boolean {
  return effect.kind !== "path" && effect.kind !== "delegate" && isChange(effect);
}

function commandCall(tool: Tool, { effects }: Judgement): CommandCall {
  const displaced = effects.flatMap((effect) =>
    effect.kind === "path" && (effect.access === "delete" || effect.access === "modify") ? effect.path : [],
  );
  return { launches: kindOf(tool.name) === "execute", paths: displaced };
}

function changesFile(effect: Judgement["effects"][number]): boolean {
  return effect.kind === "path" && isChange(effect);
}
