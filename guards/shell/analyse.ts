// Says what a command would do, in the order in which it would happen, without running anything.

import type { ResolvedEffect } from "../effect.ts";
import type { CallLocation } from "../machine.ts";
import { walkCmdLine } from "../windows/cmd.ts";
import type { Context } from "./context.ts";
import { Budget, checkLength } from "./context.ts";
import { invoke } from "./invoke.ts";
import { startIn } from "./state.ts";
import { walk, walkScript } from "./walk.ts";

/** Throws for a line that is too long, too deep, or expands too far. */
export function analyseLine(line: string, location: CallLocation): ResolvedEffect[] {
  checkLength(line);
  const context = begin(location);
  if (location.machine.shell === "cmd") walkCmdLine(line, context);
  else walkScript(line, startIn(location.cwd), context);
  return context.analysis.effects;
}

/** For a program that is started with no shell, so that its words are taken as they are. */
export function analyseProgram(argv: readonly string[], location: CallLocation): ResolvedEffect[] {
  checkLength(argv.join(" "));
  const context = begin(location);
  invoke(
    { words: argv.length > 0 ? argv : [""], lead: [], redirected: {}, inShell: false },
    startIn(location.cwd),
    context,
  );
  return context.analysis.effects;
}

function begin(location: CallLocation): Context {
  const analysis = { location, budget: new Budget(), effects: [], presence: new Map(), switches: 0, walk, walkScript };
  return { analysis, depth: 0, decisive: true, input: "terminal", loops: [], calling: [] };
}
