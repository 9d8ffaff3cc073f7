// When a program's types are checked, and what its findings do.
import type { ProgramError, ProgramOutcome } from "#runner/program.ts";
import type { TypeChecker, TypecheckMode, TypeFinding } from "#runner/type-checker.ts";

const MOST_FINDINGS = 8;

/** For one program. The check runs once, when it is first needed. */
export class TypeGate {
  #findings: Promise<TypeFinding[]> | undefined;

  constructor(
    private readonly checker: TypeChecker,
    private readonly mode: TypecheckMode,
    private readonly code: string,
    private readonly signal: AbortSignal,
  ) {}

  beforeStart(): Promise<ProgramError | undefined> | undefined {
    return this.mode === "always" ? this.beforeChange() : undefined;
  }

  async beforeChange(): Promise<ProgramError | undefined> {
    const [first, ...others] = await this.#check();
    if (!first) return undefined;
    return {
      kind: "type",
      line: first.line,
      message: [first.message, ...others.map(listed), "Nothing was changed."].join("\n"),
    };
  }

  /** Adds type errors to a failure: they often caused it, or would cause the next one. */
  async explain(outcome: ProgramOutcome): Promise<ProgramOutcome> {
    if (outcome.ok || (outcome.error.kind !== "runtime" && outcome.error.kind !== "tool")) return outcome;
    const { message } = outcome.error;
    const findings = (await this.#check()).filter((finding) => !message.includes(finding.message));
    if (findings.length === 0) return outcome;
    return {
      ...outcome,
      error: { ...outcome.error, message: [message, "The type check adds:", ...findings.map(listed)].join("\n") },
    };
  }

  async #check(): Promise<TypeFinding[]> {
    if (this.mode === "off") return [];
    this.#findings ??= this.checker.check(this.code, this.signal);
    return (await this.#findings).slice(0, MOST_FINDINGS);
  }
}

function listed({ line, message }: TypeFinding): string {
  return `Line ${line}: ${message}`;
}
