// Judges a call under a policy that is not in force. Nothing runs, and no policy file is read.

import { judgeGiven } from "#agent/dispatch/judge-given.ts";
import { GuardChain } from "#guards/chain.ts";
import { messageOf } from "#guards/errors.ts";
import type { GuardEnvironment } from "#guards/machine.ts";
import { checkExamples } from "#guards/policy/examples.ts";
import { parsePolicy } from "#guards/policy/parse.ts";
import { isBuiltin, PolicyError, type Scope } from "#guards/policy/policy.ts";
import { assembleScopes, type PolicySource, type Wanted } from "#guards/policy/scopes.ts";
import { lockedBy } from "#guards/policy/settings.ts";
import type { Finding, GuardContext } from "#guards/rule-evaluation.ts";
import type { Trial, TrialFinding, TrialRequest } from "./backend.ts";
import { describeFinding } from "./findings.ts";

/** What the policy is called in verdicts. */
const NAME = "policy";
const PLACE = new RegExp(`^${NAME}(?::(\\d+))?: `);
const LONGEST_POLICY = 100_000;
/** A folder's contents are judged one by one, and there can be thousands. */
const MOST_FINDINGS = 100;

/** Never throws. `sandbox` tells of the OS sandbox at hand, if there is one. */
export function tryPolicy(
  { policy, call, approval = "auto" }: TrialRequest,
  environment: GuardEnvironment,
  sandbox: () => GuardContext["sandbox"] = () => undefined,
): Trial {
  try {
    const scopes = scopesOfText(policy, environment, { presets: [], fallback: "basic" });
    const mode = approval === "yolo" && lockedBy(scopes, "approval") ? "auto" : approval;
    const chain = new GuardChain(scopes, environment);
    const { decision, rule, reason, origin, findings } = judgeGiven(chain, call, { mode }, sandbox);
    return { verdict: { decision, rule, reason, origin }, findings: listed(findings, environment.workspace) };
  } catch (error) {
    const message = messageOf(error);
    const line = Number(PLACE.exec(message)?.[1]) || undefined;
    return { error: message.replace(PLACE, ""), line };
  }
}

/** The scopes of a policy that is given as text. Throws a `PolicyError`. */
export function scopesOfText(text: string, environment: GuardEnvironment, wanted: Omit<Wanted, "files">): Scope[] {
  if (text.length > LONGEST_POLICY) {
    throw new PolicyError(`The policy is over ${LONGEST_POLICY} characters. Try a part of it, or use guard check.`);
  }
  const policy = parsePolicy(text, NAME);
  const source: PolicySource = {
    home: environment.machine.home,
    presets: () => new Map(),
    open({ path }) {
      if (path === NAME) return { policy, trusted: true };
      const cure = "Paste its rules here instead.";
      throw new PolicyError(`${NAME}:${policy.extendsLine}: extends can name only built-in presets here. ${cure}`);
    },
  };
  const { scopes } = assembleScopes({ ...wanted, files: [{ path: NAME }] }, source);
  const own = scopes.filter((scope) => !isBuiltin(scope));
  const [failure] = checkExamples(own, environment).failures;
  if (failure) throw new PolicyError(failure);
  return scopes;
}

/** Each once, in the order met. Of too many, the allowed ones are the first to go. */
function listed(findings: readonly Finding[], workspace: string): TrialFinding[] {
  const described = findings.map((finding) => describeFinding(finding, workspace));
  const distinct = [...new Map(described.map((finding) => [JSON.stringify(finding), finding])).values()];
  const allowedLast = distinct.toSorted((a, b) => Number(a.decision === "allow") - Number(b.decision === "allow"));
  const [first, ...others] = allowedLast.slice(MOST_FINDINGS);
  if (!first) return distinct;
  const shown = new Set(allowedLast.slice(0, MOST_FINDINGS));
  const subject = `${others.length + 1} findings are left out`;
  const more: TrialFinding = { decision: first.decision, action: "more", subject, rule: first.rule, reason: "" };
  return [...distinct.filter((finding) => shown.has(finding)), more];
}
