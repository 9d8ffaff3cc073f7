// Makes a scope's rules ready to be tested against effects.
import { normalHost, writtenPort } from "../addresses.ts";
import { type Access, type HostEffect, isChange, type PathEffect, type ResolvedEffect } from "../effect.ts";
import { lazy } from "../lazy.ts";
import type { GuardEnvironment } from "../machine.ts";
import { pathsLike, spelledFrom, within } from "../paths.ts";
import { commandSelector, fitValues } from "./command-selector.ts";
import type { Match } from "./match.ts";
import { type Anchors, fixedFolders, lastNames, type PathMatcher, pathMatcher, reachesInto } from "./path-pattern.ts";
import { originOf, type Rule, type Scope, selectsCommands, selectsPaths } from "./policy.ts";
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
  coversArgs(args: unknown): boolean;
  /** Leaves `args`, `undoable`, `listings`, `unless` and `after` aside. */
  covers(effect: ResolvedEffect): Match;
  /** The paths of `after.read`. */
  awaitedRead?: PathMatcher;
  /** The tools of `after.tool`. */
  awaitedTool?: RegExp;
  /** Whether it covers reading this folder, but perhaps not all that is in it. */
  hasExceptionIn(folder: string): boolean;
  /** Where its paths lead, as far as they are spelled out. */
  places: readonly string[];
  /** Regular expressions for the names by which it can tell a tool's read of one path from that of its neighbours. */
  namesRead(): string[];
  /** The same for any access, by a tool or a command. */
  namesJudged(): string[];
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
  const path = selectsPaths(rule) && pathSelector(rule, anchors, layout);
  const command = selectsCommands(rule) && commandSelector(rule, layout.machine, (file) => isInside(layout, file));
  const host = (rule.hosts || rule.addresses) && hostSelector(rule);
  const selectors: Partial<Record<Kind, unknown>> = { path, command, host };
  const named = ALL_KINDS.filter((kind) => selectors[kind]);
  const kinds = named.length === 0 && rule.changes ? ALL_KINDS : named;
  const tools = wildcards(rule.tools ?? ["*"]);
  const spared = wildcards(named.length === 0 ? (rule.except ?? []) : []);
  const negated = (rule.paths ?? []).flatMap((pattern) => (pattern.startsWith("!") ? pattern.slice(1) : []));
  // The defaults' exceptions are for files such as `.env.example`, and are no reason to look into a closed folder.
  const exceptions = rule.default || rule.decision === "allow" ? [] : [...(rule.except ?? []), ...negated];
  const via = rule.via === "command" ? "argument" : undefined;
  return {
    source: rule,
    scope,
    origin: originOf(rule, scope),
    caseless: anchors.caseless,
    coversTool: (tool) => tools.test(tool) && !spared.test(tool),
    coversArgs: (args) =>
      Object.entries(rule.args ?? {}).every(([name, patterns]) =>
        fitValues(valuesAt(args, name.split(".")), patterns, rule.decision === "allow"),
      ),
    kinds,
    covers(effect) {
      if (rule.changes && !isChange(effect)) return false;
      if (effect.kind === "path" && path) return path(effect);
      if (effect.kind === "command" && command) return command(effect);
      if (effect.kind === "host" && host) return host(effect);
      return kinds === ALL_KINDS;
    },
    awaitedRead: rule.after?.read && pathMatcher(rule.after.read, anchors),
    awaitedTool: rule.after?.tool && wildcards(rule.after.tool),
    hasExceptionIn: (folder) =>
      exceptions.length > 0 &&
      typeof path === "function" &&
      path({ kind: "path", access: "read", path: folder, real: folder, folder: true, via }) &&
      reachesInto(exceptions, folder, anchors),
    places: fixedFolders(rule.paths ?? [], anchors),
    namesRead: () => (path ? namesRead(rule, anchors, layout) : []),
    namesJudged: () => (path ? namesJudged(rule, anchors, layout) : []),
  };
}

/** The values under these keys, as text. Each item of a list counts. */
function valuesAt(value: unknown, keys: readonly string[]): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, keys));
  if (value === undefined || value === null) return [];
  const [key, ...rest] = keys;
  if (key === undefined) return [typeof value === "object" ? JSON.stringify(value) : String(value)];
  return typeof value === "object" && Object.hasOwn(value, key) ? valuesAt(Reflect.get(value, key), rest) : [];
}

function namesRead(rule: Rule, anchors: Anchors, layout: WorkspaceLayout): string[] {
  const unread = rule.via === "command" || (rule.access && !rule.access.includes("read"));
  return unread ? [] : namesJudged(rule, anchors, layout);
}

function namesJudged(rule: Rule, anchors: Anchors, { roots }: WorkspaceLayout): string[] {
  if (rule.recursive) return [];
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
  function matcher(patterns: readonly string[], from: Anchors): PathMatcher {
    // The defaults have long lists, which most calls never meet. Other patterns are checked now, and an allow's are
    // fixed before the agent can change which folders exist.
    if (rule.decision === "allow" || !rule.default) return pathMatcher(patterns, from);
    const made = lazy(() => pathMatcher(patterns, from));
    return (path, folder) => made()(path, folder);
  }
  const selected = rule.paths ? matcher(rule.paths, anchors) : () => true;
  const excepted = matcher(rule.except ?? [], { ...anchors, anywhere: true });
  const covers = (path: string, folder: boolean): boolean => selected(path, folder) && !excepted(path, folder);
  // A workspace or a home may itself lie in a temp folder, and its contents are not temporary for that.
  const { workspace, machine } = layout;
  const isOwnInExcepted = (path: string): boolean =>
    [workspace, machine.home].some((own) => within(own, path) !== undefined && excepted(own, true));
  const accesses = rule.access?.flatMap((access) => (access === "write" ? WRITES : access));
  return (effect) => {
    const { access, path, real, folder } = effect;
    if (rule.recursive && !effect.recursive) return false;
    if ((accesses && !accesses.includes(access)) || !matchesVia(rule, effect)) return false;
    if (rule.outside) return !isInside(layout, real) && covers(real, folder);
    if (rule.recursive && !rule.paths && isOwnInExcepted(real)) return true;
    // A refusal holds for either spelling. A permission holds only for what the path really is.
    return covers(real, folder) || (rule.decision !== "allow" && path !== real && covers(path, folder));
  };
}

function hostSelector(rule: Rule): (effect: HostEffect) => boolean {
  const selected = rule.hosts && hostMatcher(rule.hosts, true);
  const excepted = hostMatcher(rule.except ?? [], rule.decision === "allow");
  return (effect) =>
    matchesVia(rule, effect) &&
    // A team's own database or service is usually at a private address.
    !(effect.mentioned && rule.default && rule.addresses) &&
    (selected?.(effect) ?? true) &&
    (rule.addresses?.some((reach) => reach === effect.reach) ?? true) &&
    !excepted(effect);
}

/** `unknownFits` says whether a pattern with a port fits an effect whose port is not known. */
function hostMatcher(patterns: readonly string[], unknownFits: boolean): (effect: HostEffect) => boolean {
  const parts = patterns.map((pattern) => ({ name: wildcards([normalHost(pattern)]), port: writtenPort(pattern) }));
  return ({ host, port: given }) =>
    parts.some(
      ({ name, port }) =>
        name.test(host) && (port === undefined || (given === undefined ? unknownFits : port === given)),
    );
}
