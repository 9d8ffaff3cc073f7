/** Before a program's first change, before it starts, or never. */
export const TYPECHECK_MODES = ["changes", "always", "off"] as const;
export type TypecheckMode = (typeof TYPECHECK_MODES)[number];

export interface TypeFinding {
  /** From 1, in the code as it was written. */
  line: number;
  /** The mistake, and what to write instead. */
  message: string;
}

/** Finds what is surely wrong in a program, against the session's SDK, off the main thread. */
export interface TypeChecker {
  /** Gets ready in the background. */
  warm(): void;
  /** Never rejects: a check that fails, takes too long or is cancelled finds nothing. */
  check(code: string, signal: AbortSignal): Promise<TypeFinding[]>;
  /** Synchronous, so that it can run as the process exits. */
  close(): void;
}
