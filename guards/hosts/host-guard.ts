// What the adapters share: a guard with their defaults, and the words of a refusal.
import { messageOf } from "../errors.ts";
import { isFields } from "../fields.ts";
import { type CallVerdict, createGuard, type GuardOptions, type ToolGuard } from "../index.ts";

type Warn = (notice: string) => void;

/** The team's policy files count, and a call that no rule matches is left to the host. Throws if a policy is broken. */
export function hostGuard(options: GuardOptions, warn: Warn = (notice) => process.emitWarning(notice)): ToolGuard {
  const { policyFiles = true, approval = "host", directCalls = true } = options;
  const guard = createGuard({ ...options, policyFiles, approval, directCalls });
  for (const notice of guard.notices) warn(notice);
  return guard;
}

/**
 * The guard of each workspace, made on first use. A host drops a plugin that throws while loading and then runs
 * unguarded, so a broken policy refuses every call instead, until it is repaired.
 */
export function workspaceGuards(optionsOf: () => GuardOptions): (workspace: string, warn: Warn) => ToolGuard {
  const guards = new Map<string, ToolGuard>();
  return (workspace, warn) => {
    try {
      const guard = guards.get(workspace) ?? hostGuard({ workspace, ...optionsOf() }, warn);
      guards.set(workspace, guard);
      return guard;
    } catch (error) {
      return closedGuard(`No call can run until the user repairs the guard policy. ${messageOf(error)}`);
    }
  };
}

function closedGuard(reason: string): ToolGuard {
  const guard: ToolGuard = {
    check: () => ({ decision: "deny", rule: "policy-error", reason, explicit: false }),
    record: () => undefined,
    child: () => guard,
    prompt: "",
    notices: [],
  };
  return guard;
}

export function refusal({ decision, rule, reason }: CallVerdict): string {
  if (rule === "discipline") return reason;
  if (decision !== "ask") return `Refused by the guard rule "${rule}": ${reason}`;
  return `The guard rule "${rule}" needs a person's approval, and nobody can be asked here: ${reason}`;
}

export function exitCodeOf(result: unknown, field = "exitCode"): number | undefined {
  const code = isFields(result) ? result[field] : undefined;
  return typeof code === "number" ? code : undefined;
}
