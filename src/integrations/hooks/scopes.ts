// A policy, fitted to a host: its own folders are open to it, its hooks are protected, and it runs its own commands.
import { isAbsolute, join } from "node:path";
import type { Folders } from "#guards/config/folders.ts";
import { withSlashes } from "#guards/paths.ts";
import type { Rule, Scope } from "#guards/policy/policy.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import { realPath } from "#system/files/atomic-write.ts";
import type { Environment } from "#system/process/environment.ts";
import type { Host, OwnPaths } from "./host.ts";
import { managedSettings, userFolder } from "./settings-files.ts";

export function hostScopes(scopes: readonly Scope[], host: Host, folders: Folders, env: Environment): Scope[] {
  const own = ownPaths(host, folders, env);
  const opened = scopes.map((scope) => {
    const rules = scope.policy.rules?.flatMap((rule) => sparing(rule, own));
    return { ...scope, policy: { ...scope.policy, rules } };
  });
  return [...opened, hookSettings(host, folders, env)];
}

/** As absolute patterns of a policy. */
export function ownPaths(host: Host, folders: Folders, env: Environment): OwnPaths {
  const base = userFolder(host, folders.home, env);
  const absolute = (pattern: string): string => {
    if (/^(~|\$TMP|\*\*|)\//.test(pattern)) return pattern;
    // Rules see real paths, and people link these folders to their dot-files.
    const [first = "", ...rest] = pattern.split("/");
    return [patternFor(realPath(join(base, first))), ...rest].join("/");
  };
  return { read: host.own.read.map(absolute), write: host.own.write.map(absolute) };
}

/** Only the defaults that keep calls inside the workspace give way, so secrets and the user's own rules still hold there. */
function sparing(rule: Rule, { read, write }: OwnPaths): Rule[] {
  if (!rule.default || !rule.outside || rule.decision === "allow") return [rule];
  const { access = ["read", "write"], except = [] } = rule;
  const parts = [
    { ...rule, access: access.filter((kind) => kind === "read"), except: [...except, ...read, ...write] },
    { ...rule, access: access.filter((kind) => kind !== "read"), except: [...except, ...write] },
  ];
  return parts.filter((part) => part.access.length > 0);
}

/** A model that could edit these unasked could switch its guard off. */
function hookSettings(host: Host, { home }: Folders, env: Environment): Scope {
  const names = [host.file, ...(host.otherFiles ?? [])];
  const outside = [...names.map((name) => join(userFolder(host, home, env), name)), managedSettings(host, env)];
  const paths = [...names.map((name) => `**/${host.folder}/${name}`), ...outside.filter(isAbsolute).map(patternFor)];
  const reason = "This file holds the hooks that guard this session, or can switch them off.";
  const rule: Rule = { id: "hook-settings", decision: "ask", default: true, paths, except: ["node_modules/"], reason };
  return { origin: "guard hook", policy: { rules: [{ ...rule, access: ["write"] }] } };
}

function patternFor(path: string): string {
  return withSlashes(path)
    .replace(/[*?[\]{}]/g, "\\$&")
    .replace(/^\//, "//");
}

/** For commands that the host runs itself, where the lock would refuse every change. Nearer scopes still open no folders. */
export function withoutSandboxLock(scopes: readonly Scope[]): readonly Scope[] {
  const locking = lockedBy(scopes, "sandbox");
  if (!locking) return scopes;
  return scopes.map((scope, at) => {
    const { lock, roots } = scope.policy;
    const kept = { lock: lock?.filter((name) => name !== "sandbox"), roots: at > scopes.indexOf(locking) ? [] : roots };
    return { ...scope, policy: { ...scope.policy, ...kept } };
  });
}
