import type { Call, Judgement } from "#guards/chain.ts";
import type { CommandEffect } from "#guards/effect.ts";
import type { Answer } from "#guards/policy/answers.ts";
import { lockedBy, sandboxRequiredBy } from "#guards/policy/settings.ts";
import { suggestPrefix } from "#guards/prefixes.ts";
import type { Finding } from "#guards/rule-evaluation.ts";
import type { Verdict } from "#guards/verdict.ts";
import type { FileDiff } from "#system/files/file-diff.ts";
import type { Approval, ApprovalRequest, Approver } from "./approver.ts";
import type { ConnectionSetting } from "./connections.ts";
import { Refusal } from "./ending.ts";
import type { Guarding } from "./guarding.ts";
import type { Scheduler } from "./scheduler.ts";

const MOST_REASONS = 8;
export const RUNS_AGAIN = "Its earlier parts have already run, and would run again.";

export interface ApprovalContext {
  guarding: Guarding;
  approver?: Approver;
  /** Shared with subagents, so that the user is asked one question at a time. */
  questions: Scheduler;
}

/** Turns the guards' questions into decisions, for one program. */
export class Approvals {
  readonly #guarding: Guarding;
  readonly #approver: Approver | undefined;
  readonly #signal: AbortSignal;
  readonly #questions: Scheduler;
  /** Answers by `keyOf`, so that no question is asked twice. */
  readonly #answered = new Map<string, Approval>();

  constructor({ guarding, approver, questions }: ApprovalContext, signal: AbortSignal) {
    this.#questions = questions;
    this.#guarding = guarding;
    this.#approver = approver;
    this.#signal = signal;
  }

  /** Resolves to `allow` or `deny`. */
  async settle(call: Call, asking: Judgement): Promise<Judgement> {
    const refuse = (reason: string): Judgement => ({ ...asking, decision: "deny", reason });
    const approver = this.#approver;
    if (!approver) {
      const cure = cureFor(questionsOf(asking), lockedBy(this.#guarding.chain.scopes, "approval") !== undefined);
      return refuse(
        `${asking.reason} It needs approval, and nobody is here to ask. To permit it the user can ${cure}.`,
      );
    }
    return this.#questions
      .add(true, () => this.#settleWith(approver, call))
      .catch(() => refuse("It needs approval, and the question was left unanswered."));
  }

  /** Guards the effects that a tool finds while it runs. Throws unless they are allowed. */
  async clear(call: Call): Promise<void> {
    const first = this.#guarding.judge(call);
    const verdict = first.decision === "ask" ? await this.settle(call, first) : first;
    if (verdict.decision !== "allow") throw new Refusal(verdict);
  }

  /** One question for all that `tools` have staged. It has its own signal, since a failed program is still reviewed. */
  async review(diffs: readonly FileDiff[], tools: readonly string[], signal: AbortSignal): Promise<Verdict> {
    const request: ApprovalRequest = {
      tool: tools.join(", "),
      args: {},
      kind: "changes",
      diffs,
      reasons: ["The ask mode confirms every write."],
      always: { tool: tools.map((tool) => ({ tool })) },
    };
    const approver = this.#approver;
    const approval: Approval =
      approver && diffs.length > 0
        ? await this.#questions
            .add(true, () => this.#ask(approver, request, [], signal))
            .catch(() => ({ answer: "no" }))
        : { answer: "once" };
    if (approval.answer !== "no")
      return { decision: "allow", rule: "mode", reason: `${whoGave([approval])} approved it.` };
    const paths = diffs.map(({ path }) => path).join(", ");
    return {
      decision: "deny",
      rule: "mode",
      reason: `${whoGave([approval])} refused the changes to ${paths}, so none was written. ${noteOf(approval)}`,
    };
  }

  /** Gives what to tell the model when the command may not leave the sandbox, and nothing when it may. */
  async leaveSandbox({ tool, args }: Call, judgement: Judgement, blocked: string): Promise<string | undefined> {
    const approver = this.#approver;
    if (sandboxRequiredBy(this.#guarding.chain.scopes))
      return `${blocked} The policy allows no way out of the sandbox.`;
    if (!approver)
      return `${blocked} To let it out, the user can pass -y, or allow the command with sandbox: false in their policy.`;
    const active = judgement.effects.filter((effect) => effect.kind === "command").filter(({ changes }) => changes);
    const request: ApprovalRequest = {
      tool,
      args,
      kind: "rerun",
      reasons: [blocked, `${RUNS_AGAIN} Outside, no path rule holds inside it.`],
      always: { prefix: prefixAnswers(active, { sandbox: false }) },
    };
    const key = `rerun ${JSON.stringify(args)}`;
    const approval = await this.#questions.add(
      true,
      async () => this.#answered.get(key) ?? this.#ask(approver, request, [key]),
    );
    return approval.answer === "no"
      ? `${blocked} ${whoGave([approval])} kept it in the sandbox. ${noteOf(approval)}`
      : undefined;
  }

  /** Offers one thing that the sandbox has blocked. Undefined when nobody is there; a yes has no `objection`. */
  async offer(
    { tool, args }: Call,
    question: Pick<ApprovalRequest, "kind" | "reasons" | "always">,
  ): Promise<{ objection?: string; byPlugin?: boolean } | undefined> {
    const approver = this.#approver;
    if (!approver) return undefined;
    const request: ApprovalRequest = { tool, args, rule: "sandbox", ...question };
    const key = JSON.stringify([question.reasons, args]);
    const approval = await this.#questions
      .add(true, async () => this.#answered.get(key) ?? this.#ask(approver, request, [key]))
      .catch(() => undefined);
    if (approval?.answer === "no") return { objection: `${whoGave([approval])} refused it. ${noteOf(approval)}` };
    return approval && { byPlugin: approval.plugin !== undefined };
  }

  /** How to ask about a connection that the call's command is waiting to make. Undefined when nobody is there. */
  aboutConnections({ tool, args }: Call): ConnectionSetting["ask"] {
    const approver = this.#approver;
    if (!approver) return undefined;
    return async ({ key, ...question }) => {
      const request: ApprovalRequest = { tool, args, kind: "connection", ...question };
      const approval = await this.#questions.add(
        true,
        async () => this.#answered.get(key) ?? this.#ask(approver, request, [key]),
      );
      return approval.answer === "no" ? `${whoGave([approval])} refused it. ${noteOf(approval)}` : undefined;
    };
  }

  /** Judged anew after each answer: a person takes their time, and a path can become a link meanwhile. */
  async #settleWith(approver: Approver, call: Call): Promise<Judgement> {
    for (;;) {
      this.#signal.throwIfAborted();
      const judgement = this.#guarding.judge(call);
      if (judgement.decision !== "ask") return judgement;
      const questions = questionsOf(judgement).map((finding) => ({ finding, key: keyOf(finding, call) }));
      const answers = questions.flatMap(({ key }) => this.#answered.get(key) ?? []);
      const refusal = answers.find(({ answer }) => answer === "no");
      if (refusal)
        return {
          ...judgement,
          decision: "deny",
          reason: `${whoGave([refusal])} refused this ${call.tool} call. ${noteOf(refusal)}`,
        };
      const open = questions.filter(({ key }) => !this.#answered.has(key));
      if (open.length === 0) return { ...judgement, decision: "allow", reason: `${whoGave(answers)} approved it.` };

      const findings = open.map(({ finding }) => finding);
      const always = alwaysOffers(call.tool, findings);
      const request: ApprovalRequest = {
        tool: call.tool,
        args: call.args,
        kind: "call",
        reasons: reasonsOf(findings),
        rule: judgement.rule,
        origin: judgement.origin,
        always,
      };
      const keys = open.map(({ key }) => key);
      await this.#ask(approver, request, keys);
    }
  }

  async #ask(
    approver: Approver,
    request: ApprovalRequest,
    keys: readonly string[],
    signal = this.#signal,
  ): Promise<Approval> {
    signal.throwIfAborted();
    const approval = await approver.approve(request, signal);
    for (const key of keys) this.#answered.set(key, approval);
    const saved =
      approval.answer === "tool" || approval.answer === "prefix" ? request.always[approval.answer] : undefined;
    if (saved) this.#guarding.remember(saved);
    return approval;
  }
}

function questionsOf({ findings }: Judgement): Finding[] {
  return findings.filter(({ decision }) => decision === "ask");
}

/** Identifies a question. Reading a file or reaching a host is the same one in any call; others depend on the arguments. */
function keyOf({ rule, effect }: Finding, { tool, args }: Call): string {
  if (effect?.kind === "host") return `${rule} ${effect.host}`;
  if (effect?.kind === "path" && effect.access === "read" && !effect.deep) return `${rule} ${effect.real}`;
  const subject = effect?.kind === "path" ? effect.real : effect?.kind;
  return `${rule} ${subject} ${tool} ${JSON.stringify(args)}`;
}

function reasonsOf(findings: readonly Finding[]): string[] {
  const reasons = [...new Set(findings.map(({ reason }) => reason))];
  const more = reasons.length - MOST_REASONS;
  return more > 0 ? [...reasons.slice(0, MOST_REASONS), `And ${more} more.`] : reasons;
}

/** The user is named only when every answer was their own. */
function whoGave(approvals: readonly Approval[]): string {
  const plugin = approvals.find((approval) => approval.plugin !== undefined)?.plugin;
  return plugin === undefined ? "The user" : `The plugin ${plugin}`;
}

function noteOf(approval: Approval): string {
  return "note" in approval && approval.note
    ? `They say: ${approval.note}`
    : "Do not try it another way; ask what they want instead.";
}

function commandOf({ effect }: Finding): CommandEffect | undefined {
  if (effect?.kind === "command") return effect;
  return effect?.kind === "network" ? effect.command : undefined;
}

/** One answer for each prefix, or none at all when some command has no safe prefix. */
export function prefixAnswers(commands: readonly (CommandEffect | undefined)[], grant: object): Answer[] | undefined {
  const prefixes = [...new Set(commands.map((command) => command && suggestPrefix(command)))];
  if (prefixes.length === 0 || !prefixes.every((prefix) => prefix !== undefined)) return undefined;
  return prefixes.map((command) => ({ command, ...grant }));
}

/** The answers that "always" could save. Only questions that come from the approval mode have any. */
function alwaysOffers(tool: string, questions: readonly Finding[]): ApprovalRequest["always"] {
  if (questions.some(({ layer }) => layer !== "mode")) return {};
  const network = questions.some(({ effect }) => effect?.kind === "network");
  return { tool: [{ tool }], prefix: prefixAnswers(questions.map(commandOf), network ? { network } : {}) };
}

/** How to permit a call that was refused only because nobody could be asked. */
function cureFor(questions: readonly Finding[], yoloLocked: boolean): string {
  const firm = questions.find(({ layer }) => layer === "rule");
  if (firm) return `change the rule "${firm.rule}" (${firm.origin ?? "a guard"})`;
  const question = questions.find(({ effect }) => effect?.kind === "network") ?? questions[0];
  const selector = question && selectorFor(question);
  const rule = selector
    ? `add the policy rule { id: mine, decision: allow, ${selector} }`
    : "add an allow rule to their policy";
  return yoloLocked ? rule : `pass -y, or ${rule}`;
}

function selectorFor(question: Finding): string | undefined {
  const { effect } = question;
  if (effect?.kind === "path") return `paths: [${JSON.stringify(effect.real)}]`;
  if (effect?.kind === "host") return `hosts: [${JSON.stringify(effect.host)}]`;
  const command = commandOf(question);
  if (!command || command.obscure || command.text.length > 200) return undefined;
  const grant = effect?.kind === "network" ? ", network: true" : "";
  return `commands: [${JSON.stringify(suggestPrefix(command) ?? command.gist.join(" "))}]${grant}`;
}
