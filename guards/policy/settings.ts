// What the scopes together say, apart from their rules and the gate.

import { locate } from "../links.ts";
import type { GuardEnvironment } from "../machine.ts";
import { absolutePath } from "../paths.ts";
import { isBuiltin, type Policy, type Rule, type Scope } from "./policy.ts";

type Lock = NonNullable<Policy["lock"]>[number];

/** The scope that sets this lock, if any does. */
export function lockedBy(scopes: readonly Scope[], lock: Lock): Scope | undefined {
  return scopes.find(({ policy }) => policy.lock?.includes(lock));
}

/** The scope that has the OS sandbox keep the workspace read-only. Among policies, the farthest that sets it decides. */
export function readOnlyBy(scopes: readonly Scope[]): Scope | undefined {
  const scope = scopes.find(({ policy }) => policy.sandbox?.workspace);
  return scope?.policy.sandbox?.workspace === "read-only" ? scope : scopes.find(({ readOnly }) => readOnly);
}

/** The scope that allows no way out of the OS sandbox. */
export function sandboxRequiredBy(scopes: readonly Scope[]): Scope | undefined {
  return lockedBy(scopes, "sandbox") ?? readOnlyBy(scopes);
}

export function deniedVariables(scopes: readonly Scope[]): string[] {
  return scopes.flatMap(({ policy }) => policy.env?.deny ?? []);
}

/** Those that can open the sandbox: none that is nearer than a lock on it. */
export function sandboxScopes(scopes: readonly Scope[]): readonly Scope[] {
  const lock = lockedBy(scopes, "sandbox");
  return lock ? scopes.slice(0, scopes.indexOf(lock) + 1) : scopes;
}

/** The workspace and its roots, and what else commands may write or connect to. */
export function openFolders(
  scopes: readonly Scope[],
  { machine, workspace }: GuardEnvironment,
): { roots: string[]; writable: string[]; sockets: string[] } {
  const folders = (listed: (policy: Policy) => string[] | undefined): string[] =>
    sandboxScopes(scopes).flatMap(({ policy, base = workspace }) =>
      (listed(policy) ?? []).map(
        (path) => locate(machine, base, absolutePath(path, { cwd: base, home: machine.home })).real,
      ),
    );
  return {
    roots: [workspace, ...folders(({ roots }) => roots)],
    writable: folders(({ sandbox }) => sandbox?.writable),
    sockets: folders(({ sandbox }) => sandbox?.sockets),
  };
}

/** The ids of the rules that refuse or ask about some of commands' connections, even when the network is granted. */
export function hostLimits(scopes: readonly Scope[]): string[] {
  return scopes.flatMap((scope) =>
    (scope.policy.rules ?? [])
      .filter((rule) => (rule.hosts || rule.addresses) && rule.via !== "tool" && !isPrivateDefault(rule, scope))
      .filter(({ decision }) => decision === "deny" || decision === "ask")
      .map(({ id }) => id),
  );
}

/** A preset's refusal of private addresses, which a grant of the network lifts. */
export function isPrivateDefault(rule: Rule, scope: Scope): boolean {
  return Boolean(rule.default && rule.addresses && isBuiltin(scope));
}
