// A policy as plain data, once it has been validated. schema.ts says what each key means.
import type { Access } from "../effect.ts";

export interface Rule {
  id: string;
  decision: "allow" | "ask" | "deny" | "warn";
  default?: boolean;
  reason?: string;

  tools?: string[];
  paths?: string[];
  outside?: boolean;
  recursive?: boolean;
  commands?: string[];
  subcommands?: string[];
  requests?: string[];
  statements?: string[];
  scripts?: boolean;
  hosts?: string[];
  addresses?: ("private" | "loopback")[];
  changes?: boolean;

  except?: string[];
  access?: (Access | "write")[];
  via?: "tool" | "command";
  branches?: string[];
  variables?: Record<string, string[]>;
  flags?: Record<string, string[]>;
  args?: Record<string, string[]>;
  without?: string[];
  unknown?: string[];
  remote?: boolean;
  undoable?: boolean;
  listings?: boolean;
  unless?: { passed: string[] };
  after?: { read?: string[]; tool?: string[] };

  intact?: boolean;
  network?: boolean;
  sandbox?: boolean;

  examples?: { match?: string[]; noMatch?: string[] };
  /** Where it starts in its file. */
  line?: number;
}

export interface Discipline {
  gate?: "changes" | "all";
  requireGoal?: boolean;
  requireTodo?: boolean;
  requireActiveTodo?: boolean;
  requireCheck?: boolean;
  bootstrapTools?: string[];
  sectionText?: string;
}

export interface Policy {
  title?: { en: string; zh?: string };
  prompt?: string;
  extends?: string[];
  /** Where `extends` stands in its file. */
  extendsLine?: number;
  lift?: string[];
  roots?: string[];
  sandbox?: { writable?: string[]; readable?: string[]; sockets?: string[]; workspace?: "writable" | "read-only" };
  env?: { deny?: string[] };
  lock?: ("approval" | "sandbox")[];
  trail?: { file?: string; otlp?: string; headers?: Record<string, string> };
  discipline?: Discipline;
  rules?: Rule[];
}

/** A policy in its place in the chain. */
export interface Scope {
  /** Set for Plan mode and read-only roles, as the reason for refusing a change. Commands run on a read-only workspace. */
  readOnly?: string;
  /** Names it in verdicts: a file, or a preset. */
  origin: string;
  /** The folder that its paths are relative to, when that is not the workspace. */
  base?: string;
  policy: Policy;
}

/** A policy, or a choice of presets, that cannot be used. The message names the place and the cure. */
export class PolicyError extends Error {}

export function selectsCommands(rule: Rule): boolean {
  return Boolean(rule.commands || rule.subcommands || rule.requests || rule.statements || rule.scripts);
}

export function selectsPaths(rule: Rule): boolean {
  return Boolean(rule.paths || rule.outside || rule.recursive);
}

export function originOf(rule: Rule, scope: Scope): string {
  return rule.line ? `${scope.origin}:${rule.line}` : scope.origin;
}

export function isBuiltin(scope: Scope): boolean {
  return scope.origin.startsWith("preset ");
}
