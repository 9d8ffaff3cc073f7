// From a call's judgement to what the OS sandbox holds its commands to.

import { dirname } from "node:path";
import type { GuardChain, Judgement } from "#guards/chain.ts";
import type { Access, CommandEffect, PathEffect } from "#guards/effect.ts";
import { child } from "#guards/links.ts";
import { within } from "#guards/paths.ts";
import { RuleIndex } from "#guards/policy/rule-set.ts";
import { openFolders, readOnlyBy } from "#guards/policy/settings.ts";
import { type GuardContext, RuleEvaluation } from "#guards/rule-evaluation.ts";
import type { Confinement, PathRules } from "#system/process/confinement.ts";

/** Beside git, these may be in a line for which the sandbox lifts its masks from tracked files. */
const READS_NO_FILE = ["git", "cd", "pwd", "echo", "printf", "true", ":"];

export class Confiner {
  readonly #chain: GuardChain;
  /** The sandbox remembers what a `PathRules` has said, so the same object is handed out for as long as it holds. */
  readonly #pathRules = new Map<string, PathRules>();

  constructor(chain: GuardChain) {
    this.#chain = chain;
  }

  /** For a call that has been allowed: whatever it was asked about, the user has approved. */
  confine(tool: string, judgement: Judgement, context: GuardContext): Confinement {
    const { scopes, layout } = this.#chain;
    const { roots, writable } = openFolders(scopes, layout);
    const commands = judgement.effects.filter((effect) => effect.kind === "command");
    const onlyGit = commands.length > 0 && commands.every(isGitOrHarmless);
    const approved = judgement.findings.flatMap(({ decision, effect }) =>
      decision === "ask" && effect?.kind === "path" ? effect : [],
    );
    const outside = judgement.effects.filter(
      (effect): effect is PathEffect =>
        effect.kind === "path" && effect.access !== "read" && this.#isOutside(effect.real),
    );
    const grants = outermost(outside).map((effect) => this.#grantFor(effect, approved.includes(effect), tool, context));
    return {
      network: judgement.network,
      frozen: readOnlyBy(scopes) !== undefined,
      roots,
      writable: [...writable.map((folder) => `${folder}/`), ...grants],
      readOnly: commands.every(({ changes }) => changes === undefined),
      onlyGit,
      paths: this.#rulesFor(tool, context, approved, onlyGit && judgement.network),
    };
  }

  /** Making or removing a name takes its folder. That is opened only if the user agreed, or a rule opens all of it. */
  #grantFor(effect: PathEffect, approved: boolean, tool: string, context: GuardContext): string {
    const { layout, rules } = this.#chain;
    let folder = dirname(effect.real);
    while (!layout.machine.kind(folder)) folder = dirname(folder);
    const anyFile = child(folder, "any-file");
    const evaluation = new RuleEvaluation(rules.forTool(tool), [], context, layout.workspace);
    const isOpen = evaluation.byRules({ ...effect, path: anyFile, real: anyFile, folder: false })?.decision === "allow";
    const inPlace = effect.via === "redirection" && effect.access === "modify";
    return isOpen || (approved && !inPlace) ? folder : effect.real;
  }

  /** `pushing` lifts the defaults outside the workspace: git over SSH needs the user's key, and shows it to nobody. */
  #rulesFor(tool: string, context: GuardContext, approved: readonly PathEffect[], pushing: boolean): PathRules {
    const { mode, state } = context;
    const opened = approved.map(({ access, real }) => `${access} ${real}`);
    const key = JSON.stringify([tool, mode, state.passed, state.read, state.made, opened, pushing]);
    const known = this.#pathRules.get(key);
    if (known) return known;

    const rules = this.#chain.rules.forTool(tool);
    const onPaths = rules.all.filter(({ source }) => source.paths && !source.outside);
    const evaluation = new RuleEvaluation(new RuleIndex(onPaths), [], context, this.#chain.layout.workspace);
    const isOpened = new Set(opened);
    const may = (access: Access, path: string, folder: boolean): boolean => {
      if (isOpened.has(`${access} ${path}`) || (access !== "read" && /\/\.git(\/|$)/.test(path))) return true;
      const ruling = evaluation.byRules({ kind: "path", access, path, real: path, folder, via: "argument" });
      return ruling === undefined || ruling.decision === "allow";
    };
    const guarding = onPaths.filter(({ source }) => source.decision !== "allow" && !(source.default && pushing));
    const places = new Set(guarding.flatMap(({ places }) => places));
    const made = { may, outside: [...places].filter((place) => this.#isOutside(place)) };
    if (opened.length === 0) this.#pathRules.set(key, made);
    return made;
  }

  #isOutside(path: string): boolean {
    return this.#chain.layout.roots.every((root) => within(root, path) === undefined);
  }
}

function isGitOrHarmless({ gist: [program], obscure }: CommandEffect): boolean {
  return typeof program === "string" && READS_NO_FILE.includes(program) && !obscure;
}

/** A folder comes just before its contents. */
function outermost(effects: readonly PathEffect[]): PathEffect[] {
  const kept: PathEffect[] = [];
  for (const effect of effects) {
    const last = kept.at(-1);
    if (last === undefined || within(last.real, effect.real) === undefined) kept.push(effect);
  }
  return kept;
}
