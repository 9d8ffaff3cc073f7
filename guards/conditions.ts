// `unless` and `after`: whether a rule with these conditions applies, and which commands have passed.

import { resolve } from "node:path";
import type { CommandEffect, Effect, ResolvedEffect } from "./effect.ts";
import type { GuardState } from "./guard.ts";
import { patternOf, patternWords } from "./policy/command-pattern.ts";
import type { CompiledRule } from "./policy/compile.ts";
import type { Rule } from "./policy/policy.ts";

/** These change git's records, and no file that a check could have seen. */
const GIT_BOOKKEEPING = ["add", "commit", "push", "tag", "fetch"];

/** One spelling for a command, so that `npm  test` is `npm test`. */
function normalCommand(command: string): string {
  return patternOf(patternWords(command));
}

function normalGist({ gist }: CommandEffect): string | undefined {
  return gist.every((word) => typeof word === "string") ? patternOf(gist) : undefined;
}

function mayChangeFiles(effect: ResolvedEffect): effect is CommandEffect {
  if (effect.kind !== "command" || effect.changes === undefined) return false;
  const [program, action] = effect.gist;
  return !(program === "git" && typeof action === "string" && GIT_BOOKKEEPING.includes(action) && !effect.obscure);
}

export interface ConditionContext {
  state: GuardState;
  workspace: string;
  /** The call's effects that come before the one in question. */
  before(): readonly ResolvedEffect[];
  follows?: CommandEffect["follows"];
}

/** `$CHECK` stands for the goal's check. With no check it stays as it is, and never passes. */
export function awaitedCommands({ unless }: Rule, { goal }: GuardState): string[] {
  return (unless?.passed ?? []).map((command) =>
    normalCommand(command === "$CHECK" ? (goal?.check ?? command) : command),
  );
}

export function conditionsHold(
  { source, awaitedRead, awaitedTool }: CompiledRule,
  { state, workspace, before, follows = [] }: ConditionContext,
): boolean {
  const wasRead = awaitedRead && state.read?.some((path) => awaitedRead(resolve(workspace, path), false));
  const wasCalled = awaitedTool && state.called?.some((tool) => awaitedTool.test(tool));
  if (source.after && !wasRead && !wasCalled) return false;
  if (!source.unless) return true;
  const awaited = awaitedCommands(source, state);
  const passed = new Set(state.passed?.map(normalCommand));
  const earlier = before();
  for (const [at, effect] of earlier.entries()) {
    if (effect.kind !== "command") continue;
    const command = normalGist(effect) ?? "";
    if (!awaited.includes(command)) {
      // In `sed -i … && git commit`, the pass is stale by the time the commit runs.
      if (mayChangeFiles(effect)) passed.clear();
    } else if (follows.includes(earlier.length - at) && !effect.obscure && effect.cwd === workspace) {
      // In `npm test && git commit`, the commit runs only once the test has passed.
      passed.add(command);
    }
  }
  return !awaited.every((command) => passed.has(command));
}

/**
 * The commands that have passed, given that a line with these effects exited 0. Only those count that ran in the
 * workspace itself, decided the exit code, and were followed by nothing that could change a file.
 */
export function passesOf(
  declared: readonly Effect[],
  effects: readonly ResolvedEffect[],
  workspace: string,
  awaited: readonly string[],
): string[] {
  // What is awaited may be a whole line, such as `make && make test`.
  const startsHere = effects.find((effect) => effect.kind === "command")?.cwd === workspace;
  const lines = declared.flatMap((effect) =>
    effect.kind === "command" && startsHere ? normalCommand(effect.line) : [],
  );
  const passes = lines.filter((line) => awaited.includes(line));
  for (const effect of effects.toReversed()) {
    if (effect.kind !== "command") continue;
    const command = normalGist(effect) ?? "";
    if (!awaited.includes(command)) {
      if (mayChangeFiles(effect)) break;
    } else if (effect.decisive && !effect.obscure && effect.cwd === workspace) {
      passes.push(command);
    }
  }
  return [...new Set(passes)];
}
