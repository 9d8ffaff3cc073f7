// What has passed, and been read, called and made, for `unless`, `after` and `intact`.
// It looks at no file itself. A fingerprint is any text that differs whenever a file that git does not ignore has changed.
import type { GuardChain } from "./chain.ts";
import type { PathEffect, ResolvedEffect } from "./effect.ts";
import { filesUnder } from "./files-under.ts";

export interface Facts {
  passed: readonly string[];
  read: readonly string[];
  made: readonly string[];
  called?: readonly string[];
}

export class Evidence implements Facts {
  passed: readonly string[] = [];
  read: readonly string[];
  made: readonly string[];
  called: readonly string[] | undefined;
  #fingerprintAtPass: string | undefined;
  readonly #onChange: ((facts: Facts) => void) | undefined;

  /** No pass is taken from `earlier`, since the files may have changed. */
  constructor(earlier?: Omit<Facts, "passed">, onChange?: (facts: Facts) => void) {
    this.read = earlier?.read ?? [];
    this.made = earlier?.made ?? [];
    this.called = earlier?.called;
    this.#onChange = onChange;
  }

  /** `commands` have just run, with nothing after them. With no fingerprint, they prove nothing. */
  noteRun(commands: readonly string[], passed: boolean, fingerprint: string | undefined): void {
    const earlier = fingerprint === this.#fingerprintAtPass ? this.passed : [];
    const stillValid = earlier.filter((command) => !commands.includes(command));
    this.#fingerprintAtPass = fingerprint;
    this.#set({ passed: passed && fingerprint !== undefined ? [...stillValid, ...commands] : stillValid });
  }

  /** Forgets the passes unless the files are as they were then. */
  noteFiles(fingerprint: string | undefined): void {
    if (this.passed.length > 0 && fingerprint !== this.#fingerprintAtPass) this.#set({ passed: [] });
  }

  /** Reads count even when their call fails: a command can show a file and still fail. */
  noteReads(chain: GuardChain, effects: readonly ResolvedEffect[]): void {
    if (!chain.rules.awaitsReads) return;
    for (const effect of effects) {
      if (effect.kind !== "path" || effect.access !== "read" || (effect.folder && !effect.deep)) continue;
      for (const file of effect.folder ? filesUnder(effect, chain.layout.machine) : [effect])
        this.noteRead(chain, file);
    }
  }

  /** Keeps one file for each rule, which is enough to make the rule apply. */
  noteRead(chain: GuardChain, { path, real }: Pick<PathEffect, "path" | "real">): void {
    for (const { awaitedRead } of chain.rules.all) {
      const isAwaited = (file: string): boolean => awaitedRead?.(file, false) ?? false;
      const file = [real, path].find(isAwaited);
      if (file && !this.read.some(isAwaited)) this.#set({ read: [...this.read, file] });
    }
  }

  /** Keeps only the tools that some rule's `after.tool` names. */
  noteCall({ rules }: GuardChain, tool: string): void {
    if (!this.called?.includes(tool) && rules.awaitsCallOf(tool)) this.#set({ called: [...(this.called ?? []), tool] });
  }

  noteMade(paths: readonly string[]): void {
    if (paths.length > 0) this.#set({ made: [...this.made, ...paths] });
  }

  #set(change: Partial<Facts>): void {
    Object.assign(this, change);
    this.#onChange?.({ passed: this.passed, read: this.read, made: this.made, called: this.called });
  }
}

/** The files under an `intact` rule that these effects create. Only before a call runs can it be seen that one is new. */
export function newIntactFiles({ rules }: GuardChain, effects: readonly ResolvedEffect[]): string[] {
  return effects.flatMap((effect) =>
    effect.kind === "path" && effect.access === "create" && rules.keepsIntact(effect.real) ? effect.real : [],
  );
}
