// Turns a call's judgement into the OS sandbox's restrictions for its commands.

import { basename, dirname } from "node:path";
import type { GuardChain, Judgement } from "#guards/chain.ts";
import { type Access, type CommandEffect, isChange, type PathEffect } from "#guards/effect.ts";
import { readableFiles } from "#guards/hidden-files.ts";
import { child } from "#guards/links.ts";
import { within } from "#guards/paths.ts";
import { RuleIndex } from "#guards/policy/rule-set.ts";
import { openFolders, readOnlyBy } from "#guards/policy/settings.ts";
import { significantNames } from "#guards/read-filter.ts";
import { type GuardContext, RuleEvaluation } from "#guards/rule-evaluation.ts";
import type { Ruling } from "#guards/verdict.ts";
import type { Confinement, PathRules } from "#system/process/confinement.ts";

/** The sandbox shows tracked files that it would otherwise hide only to a command line made of these programs. */
const READS_NO_FILE = ["git", "cd", "pwd", "echo", "printf", "true", ":"];

export class Confiner {
  readonly #chain: GuardChain;
  /** The sandbox caches results per `PathRules` object, so the same one is reused while its inputs are unchanged. */
  readonly #pathRules = new Map<string, PathRules>();

  constructor(chain: GuardChain) {
    this.#chain = chain;
  }

  /** For a call that has been allowed: whatever it was asked about, the user has approved. */
  confine(
    tool: string,
    judgement: Pick<Judgement, "effects" | "findings" | "network" | "byHost">,
    context: GuardContext,
  ): Confinement {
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
    // Git over ssh needs the agent and the known hosts, also when it goes through the proxy.
    const network = judgement.network || (onlyGit && judgement.byHost === true);
    const readOnly = !judgement.effects.some(isChange);
    const loadable = readOnly ? undefined : this.#loadable(judgement.effects);
    return {
      network,
      frozen: readOnlyBy(scopes) !== undefined,
      roots,
      writable: scopes.some((scope) => scope.readOnly) ? [] : [...writable.map((folder) => `${folder}/`), ...grants],
      readOnly,
      onlyGit,
      paths: this.#rulesFor(tool, context, approved, onlyGit && network, loadable),
    };
  }

  /** The hidden files that are open to this line. Undefined when it searches or copies a whole root, which is not loading. */
  #loadable(effects: Judgement["effects"]): string[] | undefined {
    const { scopes, layout } = this.#chain;
    const swept = effects.flatMap((effect) => (effect.kind === "path" && effect.deep ? effect.real : []));
    const isSwept = (path: string): boolean => swept.some((folder) => within(folder, path) !== undefined);
    return layout.roots.some(isSwept) ? undefined : readableFiles(scopes, layout).filter((file) => !isSwept(file));
  }

  /** Creating or deleting a file needs a writable folder. It is granted only if the user agreed, or a rule allows all of it. */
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
  #rulesFor(
    tool: string,
    context: GuardContext,
    approved: readonly PathEffect[],
    pushing: boolean,
    loadable: readonly string[] | undefined,
  ): PathRules {
    const { mode, state } = context;
    const opened = approved.map(({ access, real }) => `${access} ${real}`);
    const key = JSON.stringify([
      tool,
      mode,
      state.passed,
      state.read,
      state.made,
      state.called,
      opened,
      pushing,
      loadable,
    ]);
    const known = this.#pathRules.get(key);
    if (known) return known;

    const rules = this.#chain.rules.forTool(tool);
    const onPaths = rules.all.filter(({ source }) => source.paths && !source.outside);
    const evaluation = new RuleEvaluation(new RuleIndex(onPaths), [], context, this.#chain.layout.workspace);
    const isOpened = new Set(opened);
    const rulingOn = (access: Access, path: string, folder: boolean): Ruling | undefined =>
      evaluation.byRules({ kind: "path", access, path, real: path, folder, via: "argument" });
    const isHiddenByDefault = (path: string): boolean => {
      const ruling = rulingOn("read", path, false);
      return ruling?.layer === "default" && ruling.decision !== "allow";
    };
    const loaded = loadable?.filter(isHiddenByDefault) ?? [];
    const may = (access: Access, path: string, folder: boolean): boolean => {
      if (isOpened.has(`${access} ${path}`) || (access !== "read" && /\/\.git(\/|$)/.test(path))) return true;
      if (access === "read" && loaded.includes(path)) return true;
      const ruling = rulingOn(access, path, folder);
      return ruling === undefined || ruling.decision === "allow";
    };
    const guarding = onPaths.filter(({ source }) => source.decision !== "allow" && !(source.default && pushing));
    const places = new Set(guarding.flatMap(({ places }) => places));
    const hasExceptionIn = (folder: string): boolean => onPaths.some((rule) => rule.hasExceptionIn(folder));
    const mayAsk = (path: string): boolean =>
      !this.#isOutside(path) && !may("read", path, false) && isHiddenByDefault(path);
    const significant = significantNames(onPaths, (rule) => rule.namesJudged(), this.#chain.layout.machine.caseless);
    const singledOut = new Set([".git", ...loaded, ...approved.map(({ real }) => real)].map((path) => basename(path)));
    const made = {
      may,
      isSignificant: (name: string) => singledOut.has(name) || significant.test(name),
      loading: loadable && { loaded, mayAsk },
      hasExceptionIn,
      outside: [...places].filter((place) => this.#isOutside(place)),
    };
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

/** Drops the paths inside an earlier one. In `effects`, a folder comes just before its contents. */
function outermost(effects: readonly PathEffect[]): PathEffect[] {
  const kept: PathEffect[] = [];
  for (const effect of effects) {
    const last = kept.at(-1);
    if (last === undefined || within(last.real, effect.real) === undefined) kept.push(effect);
  }
  return kept;
}
