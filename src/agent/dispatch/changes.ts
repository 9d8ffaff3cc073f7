// A program's file changes as a whole: staged for one review in the ask mode, and taken back by `atomic`.
import type { Call, Judgement } from "#guards/chain.ts";
import type { AtomicStep } from "#runner/program.ts";
import type { Workspace } from "#system/files/workspace.ts";

/** Where an open `atomic` began. */
interface Bracket {
  mark: number;
  staged: number;
}

/** Whether all that the guards ask is the mode's question about a file tool's writes, which a review can answer later. */
export function canWaitForReview({ effects }: Call, { findings }: Judgement): boolean {
  const onFiles = effects.every(({ kind }) => kind === "read" || kind === "write" || kind === "delete");
  return onFiles && findings.every(({ decision, layer }) => decision === "allow" || layer === "mode");
}

export class ProgramChanges {
  /** The tools whose changes are staged. */
  readonly tools = new Set<string>();
  readonly #workspace: Workspace;
  readonly #notice: (text: string) => void;
  readonly #brackets: Bracket[] = [];

  constructor(workspace: Workspace, notice: (text: string) => void) {
    this.#workspace = workspace;
    this.#notice = notice;
  }

  get staging(): Workspace["staging"] {
    return this.#workspace.staging;
  }

  stage(tool: string): void {
    if (!this.staging.isOpen) this.staging.open();
    this.tools.add(tool);
  }

  /** Piece by piece, so that each open `atomic` can still take back its own part and no more. */
  async commit(): Promise<void> {
    try {
      let written = 0;
      for (const bracket of this.#brackets) {
        if (bracket.staged > written) await this.staging.commit(bracket.staged - written);
        written = bracket.staged;
        if (written > 0) bracket.mark = this.#workspace.journal.mark();
      }
      if (this.staging.isOpen) await this.staging.commit();
    } finally {
      this.discard();
    }
  }

  discard(): void {
    this.staging.discard();
    this.tools.clear();
    for (const bracket of this.#brackets) bracket.staged = 0;
  }

  async step(step: AtomicStep): Promise<void> {
    if (step === "begin") {
      this.#brackets.push({ mark: this.#workspace.journal.mark(), staged: this.staging.size });
      return;
    }
    const bracket = this.#brackets.pop();
    if (bracket && step === "undo") await this.#undo(bracket);
  }

  /** A program that was stopped inside `atomic` did not finish that work. */
  async undoOpenBrackets(): Promise<void> {
    const [outermost] = this.#brackets.splice(0);
    if (outermost) await this.#undo(outermost);
  }

  async #undo({ mark, staged }: Bracket): Promise<void> {
    const workspace = this.#workspace;
    if (this.staging.isOpen) this.staging.truncate(staged);
    const changed = workspace.changedSince(mark);
    if (changed.length === 0) return;
    const left = (await workspace.ownChanges(() => workspace.journal.rollBack(mark))).map((path) =>
      workspace.name(path),
    );
    const undone = changed.filter((name) => !left.includes(name));
    if (undone.length > 0) this.#notice(`atomic took back its changes to ${undone.join(", ")}.`);
    if (left.length > 0) this.#notice(`atomic could not take back its changes to ${left.join(", ")}. Check them.`);
  }
}
