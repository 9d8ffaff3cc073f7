// A goal's check, as the host runs it: the only way by which a goal becomes proven.
import type { Goal, Plan } from "#log/plan.ts";
import type { CallOutcome } from "#runner/program.ts";
import type { Workspace } from "#system/files/workspace.ts";
import type { CommandResult } from "#system/process/shell.ts";

export const CHECK_SECONDS = 600;

export interface CheckResult {
  command: string;
  by: "user" | "model";
  /** `refused`: the guards, or the user, would not let it run. */
  outcome: "passed" | "failed" | "refused";
  /** Why it did not pass, with its output. */
  detail?: string;
}

export class Prover {
  /** The last check of this turn. */
  last: CheckResult | undefined;
  /** Where the journal stood when the goal was proven, if that was in this turn. */
  #provenAt: { mark: number; unwatched: number } | undefined;

  constructor(
    private readonly plan: Plan,
    private readonly workspace: Workspace,
    readonly protectedFiles: ProtectedFiles,
  ) {}

  beginTurn(): void {
    this.last = undefined;
    this.#provenAt = undefined;
  }

  /** A pass is about the files as they were. If they have changed since, or may have, the goal is open again. */
  reopenIfStale(): void {
    const { goal } = this.plan;
    if (!goal?.proven || !this.#provenAt) return;
    const { journal } = this.workspace;
    const { mark, unwatched } = this.#provenAt;
    const stale = journal.changedSince(mark).length > 0 || journal.unwatchedCommands() > unwatched;
    if (stale) this.plan.setGoal({ ...goal, phase: "active", proven: false });
  }

  /** `run` takes the command through the guards. */
  async prove(goal: Goal, run: (command: string) => Promise<CallOutcome>, signal: AbortSignal): Promise<CheckResult> {
    const command = goal.check ?? "";
    // Before and after: a changed test could put itself back as it ends.
    const tampered = await this.#tampering(signal);
    const fault = tampered ?? faultOf(command, await run(command)) ?? (await this.#tampering(signal));
    signal.throwIfAborted();
    this.last = { command, by: goal.checkBy ?? "model", outcome: "passed", ...fault };
    if (!fault) {
      const { journal } = this.workspace;
      this.#provenAt = { mark: journal.mark(), unwatched: journal.unwatchedCommands() };
      this.plan.setGoal({ ...goal, phase: "complete", proven: true, reason: undefined, undone: undefined });
    } else if (goal.phase === "complete" || goal.undone) {
      this.plan.setGoal({ ...goal, phase: "active", proven: false, undone: undefined });
    }
    return this.last;
  }

  async #tampering(signal: AbortSignal): Promise<Fault | undefined> {
    const names = (await this.protectedFiles.differing(signal)).map((path) => this.workspace.name(path));
    if (names.length === 0) return undefined;
    const detail = `No pass counts while protected files differ from what they were: ${names.join(", ")}. Restore them, and make the code pass instead.`;
    return { outcome: "failed", detail };
  }
}

type Fault = Required<Pick<CheckResult, "outcome" | "detail">>;

function faultOf(command: string, outcome: CallOutcome): Fault | undefined {
  if (!outcome.ok) {
    const { code, message } = outcome.failure;
    return {
      outcome: code === "denied" ? "refused" : "failed",
      detail: `The check \`${command}\` could not run. ${message}`,
    };
  }
  const { exitCode, stdout, stderr, timedOut } = outcome.value as CommandResult;
  if (exitCode === 0) return undefined;
  const how = timedOut ? `was stopped after ${CHECK_SECONDS / 60} minutes` : `failed with exit code ${exitCode}`;
  const output = [stdout.trimEnd(), stderr.trimEnd()].filter(Boolean);
  return { outcome: "failed", detail: [`The check \`${command}\` ${how}.`, ...output].join("\n") };
}

/** The digest of each file that an `intact` rule covers, by its path. */
type ListDigests = (signal: AbortSignal) => Promise<ReadonlyMap<string, string>>;

/** Notices when a protected file has changed, by whatever means, so that a check cannot be passed by editing the test. */
export class ProtectedFiles {
  readonly #listDigests: ListDigests;
  readonly #digestOf: (path: string) => string;
  #original: ReadonlyMap<string, string> = new Map();
  #listedThisTurn = false;
  /** Those that differed when the last turn ended. Any other difference since then is the user's own edit. */
  #tampered: readonly string[] = [];

  constructor(listDigests: ListDigests, digestOf: (path: string) => string) {
    this.#digestOf = digestOf;
    this.#listDigests = listDigests;
  }

  /** Before a turn's first change. */
  async remember(signal: AbortSignal): Promise<void> {
    if (this.#listedThisTurn) return;
    const kept = [...this.#original].filter(([path]) => this.#tampered.includes(path));
    this.#original = new Map([...(await this.#listDigests(signal)), ...kept]);
    this.#listedThisTurn = true;
  }

  async differing(signal: AbortSignal): Promise<string[]> {
    await this.remember(signal);
    // The files are not listed again, since a new ignore rule would make a file seem gone.
    return [...this.#original].flatMap(([path, digest]) => (this.#digestOf(path) === digest ? [] : path));
  }

  async endTurn(): Promise<void> {
    if (this.#listedThisTurn) this.#tampered = await this.differing(new AbortController().signal);
    this.#listedThisTurn = false;
  }
}
