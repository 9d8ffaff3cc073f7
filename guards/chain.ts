// The guard chain: from a call and its declared effects to one verdict.

import { type Containment, contain, unfilteredReads } from "./containment.ts";
import { disciplineGuard, gateOf, goalGuard } from "./discipline.ts";
import { type Effect, isChange, type ResolvedEffect } from "./effect.ts";
import { messageOf, Refusal } from "./errors.ts";
import type { Guard } from "./guard.ts";
import { withLoadedFiles } from "./hidden-files.ts";
import type { CallLocation, GuardEnvironment } from "./machine.ts";
import { ownCommandGuard } from "./own-commands.ts";
import { resolvePath } from "./path-effects.ts";
import { type CompiledRule, compileScope, type WorkspaceLayout } from "./policy/compile.ts";
import { isBuiltin, type Scope } from "./policy/policy.ts";
import { RuleIndex, RuleSet } from "./policy/rule-set.ts";
import { openFolders, sandboxRequiredBy } from "./policy/settings.ts";
import { wildcards } from "./policy/wildcards.ts";
import { type ReadFilter, readFilter } from "./read-filter.ts";
import { readOnlyFindings } from "./read-only.ts";
import { resolveEffects } from "./resolve.ts";
import { type Finding, type GuardContext, RuleEvaluation } from "./rule-evaluation.ts";
import { prevailing, type Ruling } from "./verdict.ts";

export interface Call {
  tool: string;
  args: unknown;
  effects: readonly Effect[];
  /** The folder that its paths are relative to, when that is not the workspace. */
  cwd?: string;
}

export interface Judgement extends Ruling {
  effects: readonly ResolvedEffect[];
  /** Every finding of the rules, the mode and the guards. The verdict is the strictest. */
  findings: readonly Finding[];
  /** Whether its commands run in the OS sandbox, and whether they get the network there. */
  sandboxed: boolean;
  network: boolean;
  /** They need the network, and get it host by host in place of a grant. */
  byHost?: boolean;
}

const NO_EFFECTS: Ruling = { decision: "allow", rule: "mode", reason: "It touches nothing.", layer: "mode" };
const UNCONTAINED: Containment = { sandboxed: false, network: false, findings: [] };

export class GuardChain {
  /** From the farthest (the machine's policy) to the nearest. */
  readonly scopes: readonly Scope[];
  readonly layout: WorkspaceLayout;
  readonly rules: RuleSet;
  readonly #own: readonly Guard[];
  readonly #guards: readonly Guard[];
  readonly #requiredBy: Scope | undefined;
  readonly #needs: Pick<CallLocation, "branches" | "passes">;

  constructor(scopes: readonly Scope[], environment: GuardEnvironment, guards: readonly Guard[] = []) {
    const gate = gateOf(scopes);
    this.scopes = scopes;
    this.layout = { ...environment, roots: openFolders(scopes, environment).roots };
    const lifted = wildcards(scopes.flatMap(({ policy }) => policy.lift ?? []));
    const inForce = ({ source, scope }: CompiledRule): boolean =>
      !(source.default && isBuiltin(scope) && lifted.test(source.id));
    this.rules = new RuleSet(scopes.flatMap((scope) => compileScope(scope, this.layout)).filter(inForce));
    this.#own = guards;
    const onChecks = scopes.find(({ policy }) => policy.discipline?.requireCheck !== undefined);
    const onGoals = goalGuard(onChecks?.policy.discipline?.requireCheck ? onChecks : undefined);
    this.#guards = [...guards, ownCommandGuard(environment.machine), onGoals, ...(gate ? [disciplineGuard(gate)] : [])];
    this.#requiredBy = sandboxRequiredBy(scopes.filter(({ readOnly }) => !readOnly));
    const has = (key: "branches" | "unless"): boolean => this.rules.all.some(({ source }) => source[key]);
    this.#needs = { branches: has("branches"), passes: has("unless") };
  }

  /** This chain with one more scope, the nearest. */
  with(scope: Scope): GuardChain {
    return new GuardChain([...this.scopes, scope], this.layout, this.#own);
  }

  /** Never throws: whatever goes wrong on the way is a refusal. */
  judge(call: Call, context: GuardContext): Judgement {
    try {
      return this.#judge(call, this.resolve(call), context);
    } catch (error) {
      const reason = `A guard could not judge this call: ${messageOf(error).replace(/\.$/, "")}.`;
      const why =
        error instanceof Refusal ? { rule: error.rule, reason: error.message } : { rule: "guard-error", reason };
      const ruling: Ruling = { decision: "deny", ...why, layer: "rule" };
      return { ...ruling, ...UNCONTAINED, effects: [], findings: [ruling] };
    }
  }

  /** For tools that walk folders: whether each of many paths could be read without approval. */
  readFilter(tool: string, context: GuardContext, { allowOutside = false } = {}): ReadFilter {
    const rules = this.rules.forTool(tool);
    // The host itself reads files above the workspace. For those, only the default that keeps tools inside it is ignored.
    const applicable = allowOutside
      ? new RuleIndex(rules.all.filter(({ source }) => !(source.default && source.outside)))
      : rules;
    return readFilter(applicable, this.layout, context);
  }

  /** What a call would touch on this machine, as it is now. */
  resolve({ effects, cwd }: Call): ResolvedEffect[] {
    const location = { machine: this.layout.machine, cwd: this.layout.workspace, ...this.#needs };
    if (cwd === undefined) return resolveEffects(effects, location);
    const folder = resolvePath("read", cwd, location);
    const resolved = resolveEffects(effects, { ...location, cwd: folder.real });
    return resolved.some(({ kind }) => kind === "command") ? [{ ...folder, via: "argument" }, ...resolved] : resolved;
  }

  #judge({ tool, args, effects: declared }: Call, effects: ResolvedEffect[], context: GuardContext): Judgement {
    const evaluation = new RuleEvaluation(this.rules.forTool(tool), effects, context, this.layout.workspace);
    evaluation.evaluateCall(tool, args);
    const commands = effects.filter((effect) => effect.kind === "command");
    const wantsNetwork = declared.some((effect) => "network" in effect && effect.network);
    const runs = declared.some(({ kind }) => kind === "command" || kind === "program");
    const changes = effects.some(isChange);
    const readOnly = changes ? this.scopes.find((scope) => scope.readOnly) : undefined;
    const requiredBy = this.#requiredBy ?? (context.sandbox && readOnly);
    const containment = runs ? contain(commands, evaluation, { context, requiredBy, wantsNetwork }) : UNCONTAINED;
    const { sandboxed, byHost } = containment;
    const network = containment.network && !readOnly;
    for (const effect of effects) evaluation.evaluateEffect(effect, sandboxed);
    const findings = [...withLoadedFiles(evaluation.findings, effects, this), ...containment.findings];
    if (readOnly) {
      const call = { tool, effects, sandboxed, wantsNetwork };
      findings.unshift(...readOnlyFindings(readOnly, call, this.layout, (effect) => evaluation.name(effect)));
    }

    const hidden = sandboxed && (context.sandbox === "hides-from-all" || !changes);
    if (!hidden) findings.push(...unfilteredReads(effects, evaluation, this.layout.machine, context.mode === "yolo"));
    for (const guard of this.#guards) {
      const verdict = guard({ tool, args, effects, changes, state: context.state });
      if (verdict && verdict.decision !== "allow") findings.push({ ...verdict, layer: "rule" });
    }
    const { decision, rule, origin, reason, layer } = verdictOf(findings);
    return { decision, rule, origin, reason, layer, effects, findings, sandboxed, network, byHost };
  }
}

/** A call that passes is reported under its warning, if it has one. */
function verdictOf(findings: readonly Finding[]): Ruling {
  const strictest = findings.length > 0 ? findings.reduce(prevailing) : NO_EFFECTS;
  return (strictest.decision === "allow" && findings.find(({ warning }) => warning)) || strictest;
}
