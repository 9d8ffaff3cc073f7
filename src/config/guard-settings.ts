// The approval mode and the OS sandbox: what flags and variables ask for, within what the policy locks.
import { type ApprovalMode, CATEGORIES, type Category } from "#guards/mode.ts";
import type { Scope } from "#guards/policy/policy.ts";
import type { Environment } from "#system/process/environment.ts";
import { chooseWord } from "./choice.ts";
import { type GuardSettings, withinLocks } from "./locks.ts";
import { findSetting, givenSetting, type Settings, setting } from "./settings.ts";

interface GuardFlags {
  approval?: string;
  yolo?: boolean;
  confirm?: string;
}

/** `warn` is told of each flag or variable that a lock overrides. */
export function findGuardSettings(
  {
    flags,
    env,
    settings,
    scopes,
  }: { flags: GuardFlags; env: Environment; settings: Settings; scopes: readonly Scope[] },
  warn: (message: string) => void,
): GuardSettings {
  const wanted: GuardSettings = {
    mode: findMode(flags, env, settings),
    confirm: findConfirm(flags, env),
    sandbox: setting("sandbox", { env }),
  };
  return withinLocks(wanted, scopes, warn);
}

function findMode(flags: GuardFlags, env: Environment, settings: Settings): ApprovalMode {
  return (
    givenSetting("approval", { flags }) ??
    (flags.yolo ? "yolo" : givenSetting("approval", { env })) ??
    (env.CST_AUTO_APPROVE === "1" ? "yolo" : setting("approval", { file: { approval: settings.approval } }))
  );
}

function findConfirm(flags: GuardFlags, env: Environment): Category[] | undefined {
  const given = findSetting("confirm", { flags, env });
  const words = given?.text.split(",").map((word) => chooseWord({ [given.from]: word }, [...CATEGORIES, "none"]));
  const confirm = CATEGORIES.filter((category) => words?.includes(category) ?? true);
  return confirm.length < CATEGORIES.length ? confirm : undefined;
}
