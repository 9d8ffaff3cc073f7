// Overrides the approval mode and the OS sandbox where a policy locks them.
import type { ModeSetting } from "#guards/mode.ts";
import type { Scope } from "#guards/policy/policy.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import type { SandboxKind } from "#system/process/confinement.ts";

export interface GuardSettings extends ModeSetting {
  sandbox: SandboxKind | "auto" | "off";
}

export function withinLocks(
  given: GuardSettings,
  scopes: readonly Scope[],
  warn: (message: string) => void,
): GuardSettings {
  const wanted = { ...given };
  const approvalLock = lockedBy(scopes, "approval");
  if (approvalLock && (wanted.mode === "yolo" || wanted.confirm)) {
    warn(`${approvalLock.origin} locks approval, so ${wanted.confirm ? "yolo and --confirm are" : "yolo is"} ignored.`);
    wanted.mode = wanted.mode === "yolo" ? "auto" : wanted.mode;
    wanted.confirm = undefined;
  }
  const sandboxLock = lockedBy(scopes, "sandbox");
  if (sandboxLock && wanted.sandbox !== "auto") {
    warn(`${sandboxLock.origin} locks the sandbox, so CST_SANDBOX is ignored.`);
    wanted.sandbox = "auto";
  }
  return wanted;
}
