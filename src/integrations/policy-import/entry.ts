import type { Rule } from "#guards/policy/policy.ts";

export type Decision = "allow" | "ask" | "deny";

/** How the policy differs from the original, and why. */
export interface Note {
  change: "Left out" | "Wider" | "Narrower" | "Changed";
  why: string;
}

/** What became of one of the other agent's rules. */
export interface Outcome {
  rule?: Omit<Rule, "id">;
  root?: string;
  lock?: "approval";
  notes: Note[];
}

export interface Entry extends Outcome {
  /** The file that it came from, as it is shown. */
  file: string;
  original: string;
}

export function leftOut(why: string): Outcome {
  return { notes: [{ change: "Left out", why }] };
}

export function wider(why: string): Note {
  return { change: "Wider", why };
}

export function narrower(why: string): Note {
  return { change: "Narrower", why };
}

export function changed(why: string): Note {
  return { change: "Changed", why };
}

export const ANY_ORDER = wider("a deny or ask holds with its words in any order, and with others among them");
