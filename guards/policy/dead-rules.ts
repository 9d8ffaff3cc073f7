// Finds rules, and patterns in them, that can never have an effect.

import { resolve } from "node:path";
import { hostEffect, normalHost, writtenPort } from "../addresses.ts";
import type { GuardChain } from "../chain.ts";
import type { CommandEffect, ResolvedEffect } from "../effect.ts";
import { nearest } from "../nearest.ts";
import { patternWords } from "./command-pattern.ts";
import { type CompiledRule, WRITES } from "./compile.ts";
import { isBuiltin } from "./policy.ts";
import { wildcards } from "./wildcards.ts";

const SELECTORS = ["tools", "paths", "commands", "hosts", "branches", "access"] as const;
/** A rule with one of these does not always apply. */
const CONDITIONS = [
  "tools",
  "args",
  "unless",
  "after",
  "undoable",
  "listings",
  "variables",
  "without",
  "remote",
] as const;

/** `tools` are the tools known to exist. Built-in presets are left out: a user cannot mend those. */
export function deadRules(chain: GuardChain, tools: readonly string[]): string[] {
  return chain.rules.all
    .filter(({ scope }) => !isBuiltin(scope))
    .flatMap((rule) =>
      [...formFaults(rule, tools), ...overruled(rule, chain)].map(
        (fault) => `${rule.origin}: in the rule "${rule.source.id}", ${fault}.`,
      ),
    );
}

function* formFaults({ source }: CompiledRule, tools: readonly string[]): Generator<string> {
  for (const key of SELECTORS) {
    if (source[key]?.length === 0) yield `${key} is empty, so it can never match`;
  }
  for (const pattern of source.tools ?? []) {
    const matcher = wildcards([pattern]);
    // An MCP server's tools are not known until it runs.
    if (/^(mcp__|\*)/.test(pattern) || tools.some((tool) => matcher.test(tool))) continue;
    const meant = nearest(pattern, tools);
    yield `"${pattern}" can never match: cst-ptc has no such tool${meant ? ` (the nearest is ${meant})` : ""}`;
  }
  for (const pattern of source.commands ?? []) {
    const bare = pattern.replace(/"[^"]*"|'[^']*'/g, "");
    if (/[|;<>]|&&|^\s*\w+=/.test(bare)) {
      yield `"${pattern}" can never match: a pattern is one command's words, with no operator, redirection or variable`;
    }
  }
  for (const pattern of source.hosts ?? []) {
    if (/[/\s]/.test(pattern)) yield `"${pattern}" can never match: give the host alone, with no scheme or path`;
  }
  for (const pattern of source.paths ?? []) {
    if (/\\\w/.test(pattern)) yield `"${pattern}" can never match as meant: folders are separated by /, and \\ escapes`;
  }
  if (source.paths?.length && source.paths.every((pattern) => pattern.startsWith("!"))) {
    yield "every path starts with !, so it can never match";
  }
}

/** Tries each pattern on the plainest thing that it names. */
function* overruled(rule: CompiledRule, chain: GuardChain): Generator<string> {
  const { source } = rule;
  if (source.branches || source.via || source.changes || source.outside || source.addresses) return;
  if (source.variables || source.flags || source.unknown || source.remote || source.recursive) return;
  const refusals = chain.rules.all.filter(
    ({ source: other }) =>
      other.decision === "deny" && CONDITIONS.every((key) => other[key] === undefined) && !other.default,
  );
  for (const { pattern, samples } of samplesOf(rule, chain.layout.workspace)) {
    const covers = (by: CompiledRule): boolean => samples.every((sample) => by.covers(sample) === true);
    if (source.except && samples.every((sample) => rule.covers(sample) === false)) {
      yield `"${pattern}" can never match: except takes all of it back`;
    }
    const stricter = source.decision !== "deny" && refusals.find(covers);
    if (stricter)
      yield `"${pattern}" can never decide: the rule "${stricter.source.id}" (${stricter.origin}) denies all of it`;
  }
}

/** A name that no real pattern holds, to stand for whatever a wildcard may match. */
const ANYTHING = "\u{10ffff}";

function* samplesOf(
  { source, scope }: CompiledRule,
  workspace: string,
): Generator<{ pattern: string; samples: ResolvedEffect[] }> {
  for (const pattern of source.commands ?? []) {
    const words = [...patternWords(pattern.replaceAll("*", ANYTHING)), ANYTHING];
    const facts = { lead: [], text: pattern, cwd: workspace, changes: "any", network: false, decisive: true };
    const sample: CommandEffect = { kind: "command", words, gist: words, ...facts };
    yield { pattern, samples: [sample] };
  }
  for (const pattern of source.paths ?? []) {
    if (/^[!~$/]|[[{?\\]/.test(pattern)) continue;
    const path = resolve(scope.base ?? workspace, pattern.replace(/\*+/g, ANYTHING));
    const accesses = (source.access ?? ["read", "write"]).flatMap((access) => (access === "write" ? WRITES : access));
    const folder = pattern.endsWith("/");
    yield { pattern, samples: accesses.map((access) => ({ kind: "path", access, path, real: path, folder })) };
  }
  for (const pattern of source.hosts ?? []) {
    const url = `http://${normalHost(pattern).replaceAll("*", "any-name")}`;
    if (URL.canParse(url) && !pattern.includes("/"))
      yield { pattern, samples: [{ ...hostEffect(url), port: writtenPort(pattern) }] };
  }
}
