// One attempt: the guards and services of a subagent in a private copy, its check, and what it changed there.

import type { DispatchContext } from "#agent/dispatch/context.ts";
import { Prover } from "#agent/dispatch/proof.ts";
import type { AttemptEvent, Emit } from "#agent/events.ts";
import { cut } from "#agent/output-cap.ts";
import type { Programs } from "#agent/programs.ts";
import type { Shown } from "#agent/shown-diffs.ts";
import { BUILTIN_TOOLS } from "#agent/tools/index.ts";
import { Evidence } from "#guards/evidence.ts";
import { CATEGORIES, type ModeSetting } from "#guards/mode.ts";
import type { Scope } from "#guards/policy/policy.ts";
import type { Entry } from "#log/entry.ts";
import { Plan } from "#log/plan.ts";
import { addUsage, NO_USAGE } from "#log/usage.ts";
import type { CopyChange } from "#system/copy/copy.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { CopyRuntime } from "../platform.ts";
import { hooksInCopy } from "./hooks-in-copy.ts";
import { protectedFiles } from "./protected-files.ts";

/** Of a failed check's output. A program may return the results of dozens of attempts at once. */
const FAILURE_BYTES = 3000;

export interface AttemptParts {
  runtime: CopyRuntime;
  check: string | undefined;
  /** The session's, as it is at each call. */
  mode(): ModeSetting;
  /** Whether the session's tools may read this file of the workspace. */
  mayRead(name: string): boolean;
  /** Makes diffs fit to be shown. */
  shown(diffs: FileDiff[]): Shown;
  emit: Emit;
}

export class Attempt {
  /** That of its subagent, once that has started. */
  id: number | undefined;
  proven = false;
  /** Why the check did not pass. */
  failure: string | undefined;
  readonly #parts: AttemptParts;
  #usage = NO_USAGE;
  /** The files that were changed before the check ran. */
  #beforeCheck: ReadonlySet<string> | undefined;

  constructor(parts: AttemptParts) {
    this.#parts = parts;
  }

  /** For the subagent's prompt. */
  get terms(): string {
    const { check } = this.#parts;
    const copy = "You work in a private copy of the workspace. Leave your changes in its files; do not commit them.";
    return check ? `${copy} When you have answered, \`${check}\` must pass there.` : copy;
  }

  /** `shared` is what the subagent would have in the real workspace. */
  contextFor(shared: DispatchContext, role: Scope): DispatchContext {
    const { runtime, mode } = this.#parts;
    const { workspace, commands, copy } = runtime;
    const plan = new Plan(() => {});
    const guarding = shared.guarding.forSubagent(role, {
      copy,
      plan,
      sandbox: () => commands?.sandbox(),
      proxied: commands?.proxied,
      fingerprint: commands?.fingerprint,
      evidence: this.#evidence(shared),
      // Its writes are reviewed when they are merged.
      setting: {
        get mode() {
          return mode().mode;
        },
        get confirm() {
          return (mode().confirm ?? CATEGORIES).filter((category) => category !== "write");
        },
      },
    });
    // MCP servers and plugins would work on the real files.
    const tools = [...shared.tools].filter(([, tool]) => BUILTIN_TOOLS.some((builtin) => builtin === tool));
    return {
      ...shared,
      tools: new Map(tools),
      hooks: hooksInCopy(shared.hooks),
      guarding,
      prover: new Prover(plan, workspace, protectedFiles(runtime, guarding)),
      services: { ...shared.services, ...runtime.services, workspace, plan },
      secretsIn: commands?.secretsIn,
      workspaceLock: undefined,
    };
  }

  async prove(programs: Programs, signal: AbortSignal): Promise<void> {
    const { check, runtime } = this.#parts;
    if (!check) return;
    this.#beforeCheck = new Set((await runtime.copy.journal.changes()).map(({ path }) => path));
    this.show("checking");
    const goal = { objective: check, check, checkBy: "model", phase: "active", proven: false } as const;
    const proof = await programs.check(goal, signal);
    this.proven = proof.check.outcome === "passed";
    if (!this.proven) this.failure = cut(proof.report, FAILURE_BYTES);
  }

  /** Also takes in what running jobs have written. */
  async changes(): Promise<CopyChange[]> {
    return this.#forSession(await this.#parts.runtime.copy.journal.changes());
  }

  /** Follows its subagent's log. */
  take(entry: Entry): void {
    if (entry.type === "usage") this.#usage = addUsage(this.#usage, entry);
    if (entry.type === "result" && entry.changed.length > 0) this.show("working");
  }

  /** Updates its row. */
  show(state: AttemptEvent["state"]): void {
    const { runtime, emit, shown } = this.#parts;
    const { id } = this;
    if (id === undefined) return;
    const diffs = shown(runtime.copy.diffsOf(this.#forSession(runtime.copy.journal.recorded())));
    const hasEnded = state !== "working" && state !== "checking";
    emit({ type: "attempt", id, state, ...diffs, ...(hasEnded && { usage: this.#usage }) });
  }

  /** Without the files that only the check made, and without the content of those that the rules hide. */
  #forSession(changes: readonly CopyChange[]): CopyChange[] {
    return changes
      .filter(({ path, before }) => before || (this.#beforeCheck?.has(path) ?? true))
      .map((change) => (this.#parts.mayRead(change.path) ? change : { path: change.path, problem: "may not be read" }));
  }

  /** What it reads and calls counts for the session. What passes in the copy does not. */
  #evidence({ guarding }: DispatchContext): Evidence {
    const { inward, outward } = this.#parts.runtime.copy;
    const { evidence } = guarding;
    const earlier = { read: evidence.read.map(inward), made: evidence.made.map(inward), called: evidence.called };
    return new Evidence(earlier, ({ read, called = [] }) => {
      for (const path of read.map(outward)) evidence.noteRead(guarding.chain, { path, real: path });
      for (const tool of called) evidence.noteCall(guarding.chain, tool);
    });
  }
}
