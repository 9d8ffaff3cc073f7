// What the guards found, in words for a person.

import { within } from "#guards/paths.ts";
import type { Finding } from "#guards/rule-evaluation.ts";
import type { TrialFinding } from "./backend.ts";

export function describeFinding(finding: Finding, workspace: string): TrialFinding {
  const { decision, warning, rule, origin, reason, effect } = finding;
  const [action, subject] = subjectOf(finding, workspace);
  const why = reason.startsWith(`${subject}: `) ? reason.slice(subject.length + 2) : reason;
  const obscure = effect?.kind === "command" && effect.obscure ? ` No allow rule fits it: ${effect.obscure}.` : "";
  return { decision: warning ? "warn" : decision, action, subject, rule, origin, reason: why + obscure };
}

function subjectOf({ effect }: Finding, workspace: string): [action: string, subject: string] {
  if (!effect) return ["call", ""];
  switch (effect.kind) {
    case "path":
      return [effect.access, within(workspace, effect.path) || effect.path];
    case "command":
      return ["run", effect.text];
    case "host":
      return ["host", effect.host];
    default:
      return [effect.kind, effect.what];
  }
}
