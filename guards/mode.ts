import type { ResolvedEffect } from "./effect.ts";
import type { Ruling } from "./verdict.ts";

export const APPROVAL_MODES = ["ask", "auto", "yolo"] as const;
export type ApprovalMode = (typeof APPROVAL_MODES)[number];

export const CATEGORIES = ["shell", "write", "net"] as const;
export type Category = (typeof CATEGORIES)[number];

export interface ModeSetting {
  mode: ApprovalMode;
  /** The kinds of action for which the mode asks for approval. By default, every kind. */
  confirm?: readonly Category[];
}

const ask = (reason: string): Ruling => ({ decision: "ask", rule: "mode", reason, layer: "mode" });
const allow = (reason: string): Ruling => ({ decision: "allow", rule: "mode", reason, layer: "mode" });
const RUNS = allow("No rule objects, and the approval mode lets it run.");
const READ_ONLY = allow("It is read-only.");
const SANDBOXED = allow("It runs in the OS sandbox.");

/** The approval mode's ruling, which applies when no rule matches an effect. `subject` names the effect. */
export function modeRuling(
  effect: ResolvedEffect,
  setting: ModeSetting,
  sandboxed: boolean,
  subject: () => string,
): Ruling {
  const { mode, confirm = CATEGORIES } = setting;
  const asking = (category: Category, reason: string): Ruling =>
    mode !== "yolo" && confirm.includes(category) ? ask(`${subject()}: ${reason}`) : RUNS;
  switch (effect.kind) {
    case "path":
      // What a command does to its arguments is part of the question about that command.
      if (mode !== "ask" || effect.access === "read" || effect.via === "argument") return RUNS;
      return asking("write", "The ask mode confirms every write.");
    case "command":
      if (effect.changes === undefined && effect.reaches === undefined) return READ_ONLY;
      if (mode === "auto" && sandboxed) return SANDBOXED;
      if (effect.changes === undefined) return asking("shell", `It changes nothing, but ${effect.reaches}.`);
      return asking(
        "shell",
        `It may change things (${effect.changes})${sandboxed ? "" : ", and no OS sandbox holds it"}.`,
      );
    case "host":
      return effect.via ? RUNS : asking("net", "It reaches the network.");
    case "network":
      return asking("net", "It needs the network.");
    case "unknown":
      return asking("net", "What it does cannot be known beforehand.");
    case "delegate":
      return RUNS;
  }
}
