export type Decision = "allow" | "ask" | "deny";

export interface Verdict {
  decision: Decision;
  /** The id of the rule or guard that decided, or "mode". */
  rule: string;
  /** For a refusal: what to do next. */
  reason: string;
  /** Where the rule came from: a file and line, or a preset. */
  origin?: string;
}

const STRICTNESS: Record<Decision, number> = { allow: 0, ask: 1, deny: 2 };

export function isStricter(one: Decision, other: Decision): boolean {
  return STRICTNESS[one] > STRICTNESS[other];
}

export interface Ruling extends Verdict {
  /** Which step of the chain decided. */
  layer: "rule" | "default" | "mode";
}

const AUTHORITY: Record<Ruling["layer"], number> = { mode: 0, default: 1, rule: 2 };

/** The stricter of two or, between equals, the one from the higher layer: rule, then default, then mode. */
export function prevailing(held: Ruling, next: Ruling): Ruling {
  if (held.decision !== next.decision) return isStricter(next.decision, held.decision) ? next : held;
  return AUTHORITY[next.layer] > AUTHORITY[held.layer] ? next : held;
}
