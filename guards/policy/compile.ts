// Makes a scope's rules ready to be tested against effects.
import { normalHost } from "../addresses.ts";
import {
  type Access,
  type CommandEffect,
  type HostEffect,
  isChange,
  type PathEffect,
  type ResolvedEffect,
} from "../effect.ts";
import type { GuardEnvironment } from "../machine.ts";
import { pathsLike, spelledFrom, within } from "../paths.ts";
import { CommandPattern } from "./command-pattern.ts";
import { anyOf, both, type Match, not } from "./match.ts";
import { type Anchors, fixedFolders, lastNames, type PathMatcher, pathMatcher } from "./path-pattern.ts";
import { originOf, type Rule, type Scope } from "./policy.ts";
import { escapeRegExp, wildcards } from "./wildcards.ts";

type Kind = ResolvedEffect["kind"];

export interface CompiledRule {
  source: Rule;
  scope: Scope;
  origin: string;
  /** It matches names in any case and any Unicode form. */
  caseless: boolean;
  coversTool(tool: string): boolean;
  /** The kinds of effect that it selects. None for a rule that names only tools: that one is about whole calls. */
  kinds: readonly Kind[];
  /** Leaves `unless` and `after` aside. */
  covers(effect: ResolvedEffect): Match;
  /** The paths of `after.read`. */
  awaitedRead?: PathMatcher;
  /** Where its paths lead, as far as they are spelled out. */
  places: readonly string[];
  /** Regular expressions for the names by which it can tell a tool's read of one path from that of its neighbours. */
  namesRead(): string[];
}

export interface WorkspaceLayout extends GuardEnvironment {
  /** The workspace, and the folders that count as it. */
  roots: readonly string[];
}

const ALL_KINDS: Kind[] = ["path", "command", "host", "network", "unknown", "delegate"];
export const WRITES: Access[] = ["create", "modify", "delete"];

export function compileScope(scope: Scope, layout: WorkspaceLayout): CompiledRule[] {
  return (scope.policy.rules ?? []).map((rule) => compileRule(rule, scope, layout));
}

function compileRule(rule: Rule, scope: Scope, layout: WorkspaceLayout): CompiledRule {
  const anchors = anchorsOf(rule, scope.base ?? layout.workspace, layout);
  const path = (rule.paths || rule.outside) && pathSelector(rule, anchors, layout);
  const command = (rule.commands || rule.scripts) && commandSelector(rule, layout);
  const host = (rule.hosts || rule.addresses) && hostSelector(rule);
  const selectors: Partial<Record<Kind, unknown>> = { path, command, host };
  const named = ALL_KINDS.filter((kind) => selectors[kind]);
  const kinds = named.length === 0 && rule.changes ? ALL_KINDS : named;
  const tools = wildcards(rule.tools ?? ["*"]);
  const spared = wildcards(named.length === 0 ? (rule.except ?? []) : []);
  return {
    source: rule,
    scope,
    origin: originOf(rule, scope),
    caseless: anchors.caseless,
    coversTool: (tool) => tools.test(tool) && !spared.test(tool),
    kinds,
    covers(effect) {
      if (rule.changes && !isChange(effect)) return false;
      if (effect.kind === "path" && path) return path(effect);
      if (effect.kind === "command" && command) return command(effect);
      if (effect.kind === "host" && host) return host(effect);
      return kinds === ALL_KINDS;
    },
    awaitedRead: rule.after && pathMatcher(rule.after.read, anchors),
    places: fixedFolders(rule.paths ?? [], anchors),
    namesRead: () => (path ? namesRead(rule, anchors, layout) : []),
  };
}

function namesRead(rule: Rule, anchors: Anchors, { roots }: WorkspaceLayout): string[] {
  if (rule.via === "command" || (rule.access && !rule.access.includes("read"))) return [];
  // It spares the files that the session made, whatever they are called.
  if (rule.intact) return [".*"];
  const rootNames = rule.outside ? roots.map((root) => escapeRegExp(pathsLike(root).basename(root))) : [];
  return [...lastNames([...(rule.paths ?? []), ...(rule.except ?? [])], anchors), ...rootNames];
}

function anchorsOf(rule: Rule, base: string, { machine, places }: WorkspaceLayout): Anchors {
  const loosens = rule.decision === "allow";
  return {
    base,
    places: { "~": machine.home, $HOME: machine.home, $TMP: machine.temp, ...places },
    caseless: machine.caseless,
    anywhere: !loosens,
    // `/lib/**` in a project that has a `lib` must not open the system's.
    mayBeAbsolute: (name) => !loosens || !machine.kind(spelledFrom(base, name)),
  };
}

function matchesVia({ via }: Rule, effect: PathEffect | HostEffect): boolean {
  return via === undefined || (via === "command") === (effect.via !== undefined);
}

function isInside({ roots }: WorkspaceLayout, path: string): boolean {
  return roots.some((root) => within(root, path) !== undefined);
}

function pathSelector(rule: Rule, anchors: Anchors, layout: WorkspaceLayout): (effect: PathEffect) => boolean {
  const selected = rule.paths ? pathMatcher(rule.paths, anchors) : () => true;
  const excepted = pathMatcher(rule.except ?? [], { ...anchors, anywhere: true });
  const covers = (path: string, folder: boolean): boolean => selected(path, folder) && !excepted(path, folder);
  const accesses = rule.access?.flatMap((access) => (access === "write" ? WRITES : access));
  return (effect) => {
    const { access, path, real, folder } = effect;
    if ((accesses && !accesses.includes(access)) || !matchesVia(rule, effect)) return false;
    if (rule.outside) return !isInside(layout, real) && covers(real, folder);
    // A refusal holds for either spelling. A permission holds only for what the path really is.
    return covers(real, folder) || (rule.decision !== "allow" && path !== real && covers(path, folder));
  };
}

function commandSelector(rule: Rule, layout: WorkspaceLayout): (effect: CommandEffect) => Match {
  const loosens = rule.decision === "allow";
  const patterns = (rule.commands ?? []).map((pattern) => new CommandPattern(pattern, layout.machine));
  const exceptions = (rule.except ?? []).map((pattern) => new CommandPattern(pattern, layout.machine));
  const branches = rule.branches && wildcards(rule.branches);
  return (effect) => {
    const isScript = rule.scripts && effect.script !== undefined && isInside(layout, effect.script);
    const named =
      isScript || anyOf(patterns, (pattern) => (loosens ? pattern.starts(effect) : pattern.occursIn(effect)));
    if (named === false) return false;
    const excepted = anyOf(exceptions, (pattern) => pattern.starts(effect));
    const match = both(both(named, not(excepted)), branches ? onBranch(effect, branches, loosens) : true);
    return loosens ? match === true && effect.obscure === undefined : match;
  };
}

/** A refusal holds if any of the branches is named, and a permission only if all are. */
function onBranch({ branches = "unknown" }: CommandEffect, named: RegExp, loosens: boolean): Match {
  if (branches === "unknown") return "maybe";
  if (branches === "all") return !loosens;
  const isNamed = (branch: string): boolean => named.test(branch);
  return loosens ? branches.length > 0 && branches.every(isNamed) : branches.some(isNamed);
}

function hostSelector(rule: Rule): (effect: HostEffect) => boolean {
  const matcher = (hosts: readonly string[]): RegExp => wildcards(hosts.map(normalHost));
  const selected = rule.hosts && matcher(rule.hosts);
  const excepted = matcher(rule.except ?? []);
  return (effect) =>
    matchesVia(rule, effect) &&
    (selected?.test(effect.host) ?? true) &&
    (rule.addresses?.some((reach) => reach === effect.reach) ?? true) &&
    !excepted.test(effect.host);
}
