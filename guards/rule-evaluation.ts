// Judges the resolved effects of one call. It consults nothing but its arguments.
import { conditionsHold } from "./conditions.ts";
import type { CommandEffect, ResolvedEffect } from "./effect.ts";
import type { GuardState } from "./guard.ts";
import { type ModeSetting, modeRuling } from "./mode.ts";
import { within, withSlashes } from "./paths.ts";
import type { CompiledRule } from "./policy/compile.ts";
import type { RuleIndex } from "./policy/rule-set.ts";
import type { Decision, Ruling } from "./verdict.ts";

/** What can differ from one call to the next. */
export interface GuardContext extends ModeSetting {
  state: GuardState;
  /** The OS sandbox at hand, by the commands from which it can hide files of the workspace. */
  sandbox?: "hides-from-all" | "hides-from-read-only";
  /** Whether undo stands behind the call: the workspace's files and its local git state can be taken back. */
  undoable?: boolean;
  /** That sandbox sends connections through a proxy, which judges each one as it is made. */
  proxied?: boolean;
}

/** The ruling on one thing that a call would do. */
export interface Finding extends Ruling {
  /** Absent when it is about the call as a whole. */
  effect?: ResolvedEffect;
  /** A `warn` rule's report. It does not affect the decision. */
  warning?: true;
  /** The hidden file that the command names to be loaded. `sandbox.readable` would lift this refusal. */
  loads?: string;
}

export class RuleEvaluation {
  readonly findings: Finding[] = [];
  readonly #rules: RuleIndex;
  readonly #effects: readonly ResolvedEffect[];
  readonly #context: GuardContext;
  readonly #workspace: string;
  readonly #matches = new Map<ResolvedEffect, RuleMatch[]>();
  /** A `tools` rule that allows the call. It replaces an `ask` of the approval mode, but not one of a rule. */
  #toolAllowed: Ruling | undefined;
  #args: unknown;

  constructor(rules: RuleIndex, effects: readonly ResolvedEffect[], context: GuardContext, workspace: string) {
    this.#rules = rules;
    this.#effects = effects;
    this.#context = context;
    this.#workspace = workspace;
  }

  evaluateCall(tool: string, args: unknown): void {
    this.#args = args;
    const matches = this.#rules.onCalls
      .filter((rule) => this.#conditionsHold(rule))
      .map((rule) => ({ rule, sure: true }));
    if (matches.length === 0) return;
    this.#warn(matches, tool);
    const match = decidingMatch(matches, this.#context.mode === "yolo");
    if (!match) return;
    const ruling = rulingOf(match, tool);
    if (ruling.decision === "allow") this.#toolAllowed = ruling;
    this.findings.push(ruling);
  }

  evaluateEffect(effect: ResolvedEffect, sandboxed: boolean): void {
    const matches = this.#matchesOn(effect);
    if (matches.length > 0) this.#warn(matches, this.name(effect), effect);
    this.findings.push({ ...(this.#decide(effect, matches) ?? this.askMode(effect, sandboxed)), effect });
  }

  /** The ruling of the rules and defaults on an effect, without adding a finding. */
  byRules(effect: ResolvedEffect): Ruling | undefined {
    return this.#decide(effect, this.#matchesOn(effect));
  }

  askMode(effect: ResolvedEffect, sandboxed: boolean): Ruling {
    const ruling = modeRuling(effect, this.#context, sandboxed, () => this.name(effect));
    return ruling.decision === "ask" && this.#toolAllowed ? this.#toolAllowed : ruling;
  }

  /** Whether the rules allow every host that the call names or, if it names none, any host at all to commands. */
  allowsHosts(): boolean {
    const named = this.#effects.filter((effect) => effect.kind === "host");
    if (named.length > 0) return named.every((host) => this.byRules(host)?.decision === "allow");
    return this.#rules.all.some(({ source }) => source.decision === "allow" && source.hosts && source.via !== "tool");
  }

  get namesHosts(): boolean {
    return this.#effects.some(({ kind }) => kind === "host");
  }

  /** The `allow` rules that fit a command. */
  permissions(effect: CommandEffect): CompiledRule["source"][] {
    return this.#matchesOn(effect).flatMap(({ rule: { source } }) => (source.decision === "allow" ? source : []));
  }

  name(effect: ResolvedEffect): string {
    switch (effect.kind) {
      case "path":
        return within(this.#workspace, effect.path) || withSlashes(effect.path);
      case "command":
        return effect.text.length > 200 ? `${effect.text.slice(0, 200)}…` : effect.text;
      case "host":
        return effect.host;
      default:
        return effect.what;
    }
  }

  #decide(effect: ResolvedEffect, matches: readonly RuleMatch[]): Ruling | undefined {
    const match = matches.length > 0 ? decidingMatch(matches, this.#context.mode === "yolo") : undefined;
    if (!match) return undefined;
    const ruling = rulingOf(match, this.name(effect));
    const unread = !match.sure && effect.kind === "command" ? whyUnread(effect) : undefined;
    if (!unread) return ruling;
    // Every default on commands may match such a line, so the first of them is no answer.
    const rule = ruling.layer === "default" ? { rule: "unknown-command", origin: undefined } : {};
    return { ...ruling, ...rule, reason: `${this.name(effect)}: ${unread}` };
  }

  #matchesOn(effect: ResolvedEffect): RuleMatch[] {
    const known = this.#matches.get(effect);
    if (known) return known;
    const matches: RuleMatch[] = [];
    for (const rule of this.#rules.candidates(effect)) {
      const covered = rule.covers(effect);
      if (covered && this.#conditionsHold(rule, effect)) matches.push({ rule, sure: covered === true });
    }
    // Only commands are cached: `permissions` looks them up again, while paths are many and judged once.
    if (effect.kind === "command") this.#matches.set(effect, matches);
    return matches;
  }

  #conditionsHold(rule: CompiledRule, effect?: ResolvedEffect): boolean {
    if (rule.source.intact && effect?.kind === "path" && this.#context.state.made?.includes(effect.real)) return false;
    if (rule.source.args && !rule.coversArgs(this.#args)) return false;
    const command = effect?.kind === "command" ? effect : undefined;
    const undoable = this.#context.undoable === true && !command?.remote;
    if (rule.source.undoable === !undoable) return false;
    const listed = effect?.kind === "path" && effect.listed === true && this.#context.sandbox !== undefined;
    if (rule.source.listings === !listed) return false;
    if (!rule.source.unless && !rule.source.after) return true;
    const before = (): readonly ResolvedEffect[] =>
      command ? this.#effects.slice(0, this.#effects.indexOf(command)) : [];
    const { state } = this.#context;
    return conditionsHold(rule, { state, workspace: this.#workspace, before, follows: command?.follows });
  }

  #warn(matches: readonly RuleMatch[], subject: string, effect?: ResolvedEffect): void {
    for (const match of matches) {
      if (match.sure && match.rule.source.decision === "warn")
        this.findings.push({ ...rulingOf(match, subject), effect, warning: true });
    }
  }
}

export interface RuleMatch {
  rule: CompiledRule;
  /** False when it depends on words that are known only once the command runs. */
  sure: boolean;
}

const REASONS: Record<CompiledRule["source"]["decision"], string> = {
  allow: "The policy allows this.",
  warn: "The policy warns of this.",
  ask: "The policy wants the user to approve this.",
  deny: "The policy forbids this.",
};

/** A `deny` that may or may not match becomes an `ask`. */
function decisionOf({ rule: { source }, sure }: RuleMatch): Decision | "warn" {
  return source.decision === "deny" && !sure ? "ask" : source.decision;
}

/** The rule that decides, or nothing when the approval mode does. A `warn` never decides. */
function decidingMatch(matches: readonly RuleMatch[], yolo: boolean): RuleMatch | undefined {
  const find = (decision: Decision, among: readonly RuleMatch[]): RuleMatch | undefined =>
    among.find((match) => decisionOf(match) === decision);
  const rules = matches.filter(({ rule }) => !rule.source.default);
  const defaults = matches.filter(({ rule }) => rule.source.default);
  const allowing = find("allow", rules);
  // A default's allow overrides only its own scope's defaults: that is how a preset says "nothing but these".
  const listed = defaults.filter((match) => decisionOf(match) === "allow");
  const remaining = allowing
    ? []
    : defaults.filter(({ rule }) => !listed.some((match) => match.rule.scope === rule.scope));
  return (
    find("deny", rules) ??
    find("deny", remaining) ??
    find("ask", rules) ??
    allowing ??
    (yolo ? undefined : find("ask", remaining)) ??
    listed[0]
  );
}

function rulingOf(match: RuleMatch, subject: string): Ruling {
  const { source, origin } = match.rule;
  const decision = decisionOf(match);
  const reason = [source.reason ?? REASONS[source.decision], nextStep(match)].filter(Boolean).join(" ");
  return {
    decision: decision === "warn" ? "allow" : decision,
    rule: source.id,
    origin,
    reason: `${subject}: ${match.sure ? reason : `It may fall under the rule "${source.id}", depending on what is known only when it runs. Spell it out.`}`,
    layer: source.default ? "default" : "rule",
  };
}

/** The reason for a command of which not even the program is known. */
function whyUnread({ words: [program], obscure }: CommandEffect): string | undefined {
  if (typeof program === "string" || obscure === undefined) return undefined;
  const cure = obscure.startsWith("it does not parse") ? "Mend its syntax." : "Spell it out.";
  return `No rule can be checked against it, since ${obscure}. ${cure}`;
}

function nextStep({ rule: { source } }: RuleMatch): string | undefined {
  if (source.decision === "allow" || source.decision === "warn") return undefined;
  if (source.unless) {
    const commands = source.unless.passed
      .map((command) => (command === "$CHECK" ? "the goal's check" : `\`${command}\``))
      .join(" and ");
    return `First run ${commands} alone, see it pass, and change nothing after it.`;
  }
  return source.decision === "deny" && !source.reason
    ? "Do without it, or ask the user to change the rule."
    : undefined;
}
