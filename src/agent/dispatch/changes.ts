// A program's file changes as a whole: staged for one review in the ask mode, and taken back by `atomic`.
import type { Call, Judgement } from "#guards/chain.ts";
import type { AtomicStep } from "#runner/program.ts";
import type { Workspace } from "#system/files/workspace.ts";

/** The journal's mark and the number of staged changes when an open `atomic` began. */
interface AtomicBlock {
  mark: number;
  staged: number;
}

/** True when the call only touches files and only the approval mode asks about it, so its changes can be staged. */
export function canWaitForReview({ effects }: Call, { findings }: Judgement): boolean {
  const onFiles = effects.every(({ kind }) => kind === "read" || kind === "write" || kind === "delete");
  return onFiles && findings.every(({ decision, layer }) => decision === "allow" || layer === "mode");
}

export class ProgramChanges {
  /** The tools whose changes are staged. */
  readonly tools = new Set<string>();
  readonly #workspace: Workspace;
  readonly #notice: (text: string) => void;
  readonly #openBlocks: AtomicBlock[] = [];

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

  /** Writes each open `atomic`'s changes separately, so that it can still undo exactly its own. */
  async commit(): Promise<void> {
    try {
      let written = 0;
      for (const block of this.#openBlocks) {
        if (block.staged > written) await this.staging.commit(block.staged - written);
        written = block.staged;
        if (written > 0) block.mark = this.#workspace.journal.mark();
      }
      if (this.staging.isOpen) await this.staging.commit();
    } finally {
      this.discard();
    }
  }

  discard(): void {
    this.staging.discard();
    this.tools.clear();
    for (const block of this.#openBlocks) block.staged = 0;
  }

  async step(step: AtomicStep): Promise<void> {
    if (step === "begin") {
      this.#openBlocks.push({ mark: this.#workspace.journal.mark(), staged: this.staging.size });
      return;
    }
    const block = this.#openBlocks.pop();
    if (block && step === "undo") await this.#undo(block);
  }

  /** For a program that was stopped inside `atomic`. */
  async undoOpenBlocks(): Promise<void> {
    const [outermost] = this.#openBlocks.splice(0);
    if (outermost) await this.#undo(outermost);
  }

  async #undo({ mark, staged }: AtomicBlock): Promise<void> {
    const workspace = this.#workspace;
    if (this.staging.isOpen) this.staging.truncate(staged);
    const changed = workspace.changedSince(mark);
    if (workspace.journal.mark() === mark) return;
    const { left, notes } = await workspace.ownChanges(() => workspace.journal.rollBack(mark));
    const leftNames = new Set(left.map(({ path }) => workspace.name(path)));
    const undone = changed.filter((name) => !leftNames.has(name));
    if (undone.length > 0) this.#notice(`atomic took back its changes to ${undone.join(", ")}.`);
    for (const [why, group] of Map.groupBy(left, ({ why }) => why)) {
      const names = group.map(({ path }) => workspace.name(path)).join(", ");
      this.#notice(`atomic could not take back its changes to ${names} (${why}).`);
    }
    for (const note of notes) this.#notice(`atomic: ${note}`);
  }
}
