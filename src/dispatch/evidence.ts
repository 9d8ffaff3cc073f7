import type { GuardChain, Judgement } from "../../guards/chain.ts";
import type { PathEffect } from "../../guards/effect.ts";
import { filesUnder } from "../../guards/files-under.ts";
import type { EvidenceEntry } from "../session/entry.ts";

export interface EvidenceParts {
  /** Differs whenever a file that git does not ignore has changed, whoever changed it. */
  fingerprint(signal: AbortSignal): Promise<string | undefined>;
  onChange(entry: EvidenceEntry): void;
  /** From a session which goes on. */
  earlier?: Pick<EvidenceEntry, "read" | "made">;
}

/** What has passed, what has been read and what has been made, as far as any rule cares. */
export class Evidence {
  passed: readonly string[] = [];
  read: readonly string[];
  made: readonly string[];
  #filesAtPass: string | undefined;
  readonly #parts: EvidenceParts;

  constructor(parts: EvidenceParts) {
    this.#parts = parts;
    this.read = parts.earlier?.read ?? [];
    this.made = parts.earlier?.made ?? [];
  }

  /** Forgets the passes if a file has changed since. */
  async refresh(signal: AbortSignal): Promise<void> {
    if (this.passed.length > 0 && (await this.#files(signal)) !== this.#filesAtPass) this.#set({ passed: [] });
  }

  /** Before the call runs: a command can show a file and still fail. */
  noteEffects(chain: GuardChain, { effects }: Judgement): void {
    const { rules, ground } = chain;
    for (const effect of effects) {
      if (effect.kind !== "path") continue;
      if (effect.access === "create" && rules.keepsIntact(effect.real))
        this.#set({ made: [...this.made, effect.real] });
      if (!rules.awaitsReads || effect.access !== "read" || (effect.folder && !effect.deep)) continue;
      for (const file of effect.folder ? filesUnder(effect, ground.machine) : [effect]) this.noteRead(chain, file);
    }
  }

  /** One file for each rule is enough to wake it. */
  noteRead(chain: GuardChain, { path, real }: Pick<PathEffect, "path" | "real">): void {
    for (const { awaitedRead } of chain.rules.all) {
      const isAwaited = (file: string): boolean => awaitedRead?.(file, false) ?? false;
      const file = [real, path].find(isAwaited);
      if (file && !this.read.some(isAwaited)) this.#set({ read: [...this.read, file] });
    }
  }

  /** `commands` have just run, with nothing after them. */
  async noteRun(commands: readonly string[], passed: boolean, signal: AbortSignal): Promise<void> {
    const files = await this.#files(signal);
    const standing = files === this.#filesAtPass ? this.passed.filter((command) => !commands.includes(command)) : [];
    this.#filesAtPass = files;
    this.#set({ passed: passed && files !== undefined ? [...standing, ...commands] : standing });
  }

  /** Undefined when the files cannot be looked at, which proves nothing. */
  #files(signal: AbortSignal): Promise<string | undefined> {
    return this.#parts.fingerprint(signal).catch(() => undefined);
  }

  #set(change: Partial<Omit<EvidenceEntry, "type">>): void {
    Object.assign(this, change);
    this.#parts.onChange({ type: "evidence", passed: this.passed, read: this.read, made: this.made });
  }
}
