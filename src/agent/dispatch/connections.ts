// Decides the connections that one call's sandboxed commands make: by the rules, else by asking the user.

import { withPort } from "#guards/addresses.ts";
import type { GuardChain } from "#guards/chain.ts";
import { type Destination, hostPattern, judgeConnection, opensLoopback } from "#guards/connections.ts";
import { type Answer, answersScope, describeAnswer } from "#guards/policy/answers.ts";
import { hostLimits, lockedBy, openFolders } from "#guards/policy/settings.ts";
import type { GuardContext } from "#guards/rule-evaluation.ts";
import type { Verdict } from "#guards/verdict.ts";
import type { ConnectionRecord } from "#log/entry.ts";
import type { ConnectionRules } from "#system/process/connections.ts";
import type { ApprovalRequest } from "./approver.ts";

/** Of one call. Further destinations are judged all the same. */
const MOST_RECORDS = 200;
const MOST_WAITING_NOTICES = 20;

type Target = Destination | { socket: string };

interface ConnectionQuestion extends Pick<ApprovalRequest, "reasons" | "rule" | "origin" | "always"> {
  /** Questions with the same key get the same answer. */
  key: string;
}

export interface ConnectionSetting {
  tool: string;
  granted: boolean;
  expected: boolean;
  /** As it is now, since an answer or an edit changes it while a command runs. */
  chain(): GuardChain;
  context(): GuardContext;
  notice(text: string): void;
  /** Resolves to why the user refused, or to nothing for a yes. Absent when there is nobody to ask. */
  ask?(question: ConnectionQuestion): Promise<string | undefined>;
}

/** The calls of a session that run commands now. They ask and speak for the jobs that earlier calls left running. */
export class RunningCalls {
  readonly calls = new Set<CallConnections>();
  /** From when no call was running. */
  readonly notices = new Set<string>();
  /** By destination: the questions that jobs raised when no call was running, for the next call to ask. */
  readonly postponed = new Map<string, () => void>();
}

export class CallConnections implements ConnectionRules {
  readonly #setting: ConnectionSetting;
  readonly #session: RunningCalls;
  readonly #records = new Map<string, ConnectionRecord>();
  readonly #atEnd: (() => Promise<void>)[] = [];
  /** The keys of the questions that got a yes. */
  readonly #approved = new Set<string>();
  /** The decisions that are under way, which the call's end waits for. */
  readonly #deciding = new Set<Promise<unknown>>();
  #asked = { open: 0, since: 0, ms: 0 };
  #phase: "running" | "ending" | "ended" = "running";

  constructor(setting: ConnectionSetting, session = new RunningCalls()) {
    this.#setting = setting;
    this.#session = session;
    session.calls.add(this);
    for (const text of session.notices) setting.notice(text);
    session.notices.clear();
    for (const ask of session.postponed.values()) ask();
    session.postponed.clear();
  }

  get granted(): boolean {
    return this.#setting.granted;
  }

  get expected(): boolean {
    return this.#setting.expected;
  }

  get unlimited(): boolean {
    return hostLimits(this.#setting.chain().scopes).length === 0;
  }

  get allowsHosts(): boolean {
    return this.#setting
      .chain()
      .rules.all.some(({ source }) => source.hosts && source.decision === "allow" && source.via !== "tool");
  }

  get sockets(): string[] {
    const { scopes, layout } = this.#setting.chain();
    return openFolders(scopes, layout).sockets;
  }

  get opensLoopback(): boolean {
    return this.granted || this.#approved.size > 0 || opensLoopback(this.#setting.chain().scopes);
  }

  get running(): boolean {
    return this.#phase !== "ended";
  }

  get refusedAny(): boolean {
    return [...this.#records.values()].some(({ decision }) => decision === "deny");
  }

  grant(): void {
    this.#setting.granted = true;
  }

  get askedMs(): number {
    const { open, since, ms } = this.#asked;
    return open > 0 ? ms + performance.now() - since : ms;
  }

  allows(destination: Destination): boolean {
    return this.#judge(destination).decision === "allow";
  }

  refusal(target: Target): Promise<string | undefined> {
    const deciding = (this.#speaker() ?? this).#deciding;
    const decision = this.#decide(target).finally(() => deciding.delete(decision));
    deciding.add(decision);
    return decision;
  }

  notice(text: string): void {
    const speaker = this.#speaker();
    if (speaker) speaker.#setting.notice(text);
    else if (this.#session.notices.size < MOST_WAITING_NOTICES) this.#session.notices.add(text);
  }

  atEnd(work: () => Promise<void>): void {
    this.#atEnd.push(work);
  }

  /** Waits for any open question, since a terminal's read ends while its program still waits. Gives what the call connected to. */
  async end(): Promise<ConnectionRecord[] | undefined> {
    for (const work of this.#atEnd.splice(0)) await work();
    this.#phase = "ending";
    while (this.#deciding.size > 0) await Promise.allSettled(this.#deciding);
    this.#phase = "ended";
    this.#session.calls.delete(this);
    return this.#records.size > 0 ? [...this.#records.values()] : undefined;
  }

  async #decide(target: Target): Promise<string | undefined> {
    let verdict = this.#judge(target);
    if (verdict.decision === "ask") verdict = await this.#settle(target, verdict);
    const allowed = verdict.decision === "allow";
    const name = nameOf(target);
    const records = (this.#speaker() ?? this).#records;
    if (records.size < MOST_RECORDS || records.has(name))
      records.set(name, { to: name, decision: allowed ? "allow" : "deny", rule: verdict.rule });
    if (allowed) return undefined;
    const text = `The sandbox refused a connection to ${name}. ${verdict.reason}`;
    if (records.has(name)) this.notice(text);
    return text;
  }

  #countQuestion(change: 1 | -1): void {
    this.#asked = { open: this.#asked.open + change, since: performance.now(), ms: this.askedMs };
  }

  #speaker(): CallConnections | undefined {
    return this.running ? this : [...this.#session.calls].at(-1);
  }

  #judge(target: Target): Verdict & { firm?: boolean } {
    const { tool, granted, chain, context } = this.#setting;
    const answer = answerFor(target);
    const approved = this.#approved.has(describeAnswer(answer));
    if ("socket" in target) {
      if (approved) return APPROVED;
      if (this.sockets.includes(target.socket)) return { decision: "allow", rule: "sandbox.sockets", reason: "" };
      if (lockedBy(chain().scopes, "sandbox")) return LOCKED;
      return { decision: "ask", rule: "mode", reason: "The service behind this socket acts outside the sandbox." };
    }
    // A yes counts as an allow that names the host, so it also covers the private address that the name leads to.
    const judging = approved ? chain().with(answersScope([answer], "an answer")) : chain();
    const ruling = judgeConnection(judging, { tool, granted, context: context() }, target);
    if (approved && ruling.decision !== "deny") return APPROVED;
    if (ruling.decision !== "deny") return { ...ruling, firm: ruling.layer === "rule" };
    return { ...ruling, reason: `The rule "${ruling.rule}" (${ruling.origin}) denies it. ${ruling.reason}` };
  }

  async #settle(target: Target, { rule, origin, reason, firm }: Verdict & { firm?: boolean }): Promise<Verdict> {
    const refuse = (why: string): Verdict => ({ decision: "deny", rule, reason: why });
    const answer = answerFor(target);
    const speaker = this.#speaker();
    const ask = speaker ? speaker.#setting.ask : undefined;
    if (!speaker && this.#setting.ask && this.#session.postponed.size < MOST_WAITING_NOTICES) {
      this.#session.postponed.set(nameOf(target), () => void this.refusal(target));
      return refuse("A job tried it while no command was running, so the user is asked about it at the next one.");
    }
    if (!speaker || !ask) {
      const cure = firm ? `change the rule "${rule}" (${origin})` : cureFor(answer);
      return refuse(`It needs approval, and nobody is here to ask. To permit it the user can ${cure}.`);
    }
    const key = describeAnswer(answer);
    const who = speaker === this ? "The command is waiting" : "A job that an earlier command left running wants";
    const reasons = [
      `${who} to connect to ${nameOf(target)}.`,
      ...(rule === "mode" && "host" in target ? [] : [reason]),
    ];
    const question = { key, reasons, rule, origin, always: firm ? {} : { prefix: [answer] } };
    speaker.#countQuestion(1);
    try {
      const objection = await ask(question);
      if (objection !== undefined) return refuse(objection);
      this.#approved.add(key);
      if (speaker.#phase === "ending")
        this.notice(`The user has now allowed ${key}. If the command gave up waiting, run it again.`);
      return this.#judge(target);
    } catch {
      return refuse(`The question was left unanswered. To permit it the user can ${cureFor(answer)}.`);
    } finally {
      speaker.#countQuestion(-1);
    }
  }
}

const APPROVED: Verdict = { decision: "allow", rule: "mode", reason: "The user approved it." };
const LOCKED: Verdict = {
  decision: "deny",
  rule: "sandbox-required",
  reason: "The policy locks the sandbox, so only the file that has the lock can list it in sandbox.sockets.",
};

function nameOf(target: Target): string {
  return "socket" in target ? target.socket : withPort(target.host, target.port);
}

type ConnectionAnswer = Extract<Answer, { host: string } | { socket: string }>;

function answerFor(target: Target): ConnectionAnswer {
  return "socket" in target ? { socket: target.socket } : { host: hostPattern(target) };
}

function cureFor(answer: ConnectionAnswer): string {
  return "socket" in answer
    ? `add ${JSON.stringify(answer.socket)} to sandbox.sockets in their policy`
    : `add the policy rule { id: mine, decision: allow, hosts: [${JSON.stringify(answer.host)}] }`;
}
