// Judges the resolved effects of one call. It consults nothing but its arguments.
import { isAwake } from "./conditions.ts";
import type { CommandEffect, ResolvedEffect } from "./effect.ts";
import type { GuardState } from "./guard.ts";
import { type ModeSetting, modeRuling } from "./mode.ts";
import { within, withSlashes } from "./paths.ts";
import type { CompiledRule } from "./policy/compile.ts";
import type { RuleIndex } from "./policy/rulebook.ts";
import { decidingHit, type Hit, rulingOf } from "./settle.ts";
import type { Ruling } from "./verdict.ts";

/** What can differ from one call to the next. */
export interface GuardContext extends ModeSetting {
  state: GuardState;
  /** The OS sandbox at hand, by the commands from which it can hide files of the workspace. */
  sandbox?: "hides-from-all" | "hides-from-read-only";
}

/** One thing that a call would do, and what was said of it. */
export interface Finding extends Ruling {
  /** Absent when it is about the call as a whole. */
  effect?: ResolvedEffect;
  /** A `warn` rule's report. It settles nothing. */
  warning?: true;
}

export class RuleEvaluation {
  readonly findings: Finding[] = [];
  readonly #rules: RuleIndex;
  readonly #effects: readonly ResolvedEffect[];
  readonly #context: GuardContext;
  readonly #workspace: string;
  readonly #hits = new Map<ResolvedEffect, Hit[]>();
  /** A `tools` rule that allows the call. It answers the mode's questions, and no others. */
  #toolAllowed: Ruling | undefined;

  constructor(rules: RuleIndex, effects: readonly ResolvedEffect[], context: GuardContext, workspace: string) {
    this.#rules = rules;
    this.#effects = effects;
    this.#context = context;
    this.#workspace = workspace;
  }

  hearCall(tool: string): void {
    const hits = this.#rules.onCalls.filter((rule) => this.#isAwake(rule)).map((rule) => ({ rule, sure: true }));
    if (hits.length === 0) return;
    this.#warn(hits, tool);
    const hit = decidingHit(hits, this.#context.mode === "yolo");
    if (!hit) return;
    const ruling = rulingOf(hit, tool);
    if (ruling.decision === "allow") this.#toolAllowed = ruling;
    this.findings.push(ruling);
  }

  hearEffect(effect: ResolvedEffect, sandboxed: boolean): void {
    const hits = this.#hitsOn(effect);
    if (hits.length > 0) this.#warn(hits, this.name(effect), effect);
    this.findings.push({ ...(this.#settle(effect, hits) ?? this.askMode(effect, sandboxed)), effect });
  }

  /** What the rules and defaults say of an effect. Nothing is noted. */
  byRules(effect: ResolvedEffect): Ruling | undefined {
    return this.#settle(effect, this.#hitsOn(effect));
  }

  askMode(effect: ResolvedEffect, sandboxed: boolean): Ruling {
    const ruling = modeRuling(effect, this.#context, sandboxed, () => this.name(effect));
    return ruling.decision === "ask" && this.#toolAllowed ? this.#toolAllowed : ruling;
  }

  /** The `allow` rules that fit a command. */
  permissions(effect: CommandEffect): CompiledRule["source"][] {
    return this.#hitsOn(effect).flatMap(({ rule: { source } }) => (source.decision === "allow" ? source : []));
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

  #settle(effect: ResolvedEffect, hits: readonly Hit[]): Ruling | undefined {
    const hit = hits.length > 0 ? decidingHit(hits, this.#context.mode === "yolo") : undefined;
    return hit && rulingOf(hit, this.name(effect));
  }

  #hitsOn(effect: ResolvedEffect): Hit[] {
    const known = this.#hits.get(effect);
    if (known) return known;
    const hits: Hit[] = [];
    for (const rule of this.#rules.candidates(effect)) {
      const match = rule.covers(effect);
      if (match && this.#isAwake(rule, effect)) hits.push({ rule, sure: match === true });
    }
    // Commands are asked about again, for their grants. Paths come by the thousand, and only once.
    if (effect.kind === "command") this.#hits.set(effect, hits);
    return hits;
  }

  #isAwake(rule: CompiledRule, effect?: ResolvedEffect): boolean {
    if (rule.source.intact && effect?.kind === "path" && this.#context.state.made?.includes(effect.real)) return false;
    if (!rule.source.unless && !rule.source.after) return true;
    const before = (): readonly ResolvedEffect[] =>
      effect?.kind === "command" ? this.#effects.slice(0, this.#effects.indexOf(effect)) : [];
    return isAwake(rule, { state: this.#context.state, workspace: this.#workspace, before });
  }

  #warn(hits: readonly Hit[], subject: string, effect?: ResolvedEffect): void {
    for (const hit of hits) {
      if (hit.sure && hit.rule.source.decision === "warn")
        this.findings.push({ ...rulingOf(hit, subject), effect, warning: true });
    }
  }
}
