// What a policy says that a host's hooks cannot make it do.
import { isBuiltin, type Policy, type Scope } from "#guards/policy/policy.ts";
import { deniedVariables, lockedBy, readOnlyBy } from "#guards/policy/settings.ts";
import type { Host } from "./host.ts";
import { canRoute } from "./routing.ts";

/** A sentence for each thing. `sandbox` is the flag of `guard install`. */
export function unenforced(host: Host, scopes: readonly Scope[], sandbox: boolean): string[] {
  const routed = sandbox && canRoute(host);
  const own = scopes.filter((scope) => !isBuiltin(scope)).map(({ policy }) => policy);
  const has = (test: (policy: Policy) => unknown): boolean => own.some(test);
  const limitsHosts = ({ rules = [] }: Policy): boolean =>
    rules.some((rule) => rule.decision !== "allow" && (rule.hosts || rule.addresses));
  const variables = deniedVariables(scopes).join(", ");
  const withoutSandbox = [
    "paths: a command is judged by its line; what a script or program does once it runs is not seen.",
    lockedBy(scopes, "sandbox") && "lock: [sandbox]: commands run outside our OS sandbox.",
    variables && `env.deny: commands still get ${variables}.`,
    has(({ sandbox }) => sandbox) && "sandbox: these settings do nothing.",
    readOnlyBy(scopes) && "sandbox.workspace: with no read-only sandbox, every command that may write is refused.",
    has(limitsHosts) && "hosts: the rules hold for addresses that a call names, not for a program's own connections.",
    sandbox ? "undo: only the edits of its file tools are recorded." : "undo: nothing is recorded.",
    canRoute(host) && "With guard install --sandbox, all of the above is enforced.",
  ];
  const always = [
    `masking: credentials in what its ${routed ? "file tools" : "tools"} read reach its model.`,
    !host.canAsk({}) && "ask: its hook cannot ask, so a question is a refusal.",
    lockedBy(scopes, "approval") && "lock: [approval]: the host's own approval mode is not held.",
    has(({ prompt }) => prompt) && "prompt: its model is not given this text.",
    host.typesUnseen &&
      "commands: what is typed into a running program is not seen, so bare shells and interpreters are refused.",
  ];
  return [...(routed ? [] : withoutSandbox), ...always].filter(
    (line) => typeof line === "string" && line !== "",
  ) as string[];
}
