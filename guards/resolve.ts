// Turns declared effects into facts. All contact with the machine happens from here, so that judging is pure.

import { hostEffect, portOf } from "./addresses.ts";
import type { Effect, ResolvedEffect } from "./effect.ts";
import type { CallLocation } from "./machine.ts";
import { resolvePath, withContents } from "./path-effects.ts";
import { analyseLine, analyseProgram } from "./shell/analyse.ts";

export function resolveEffects(effects: readonly Effect[], location: CallLocation): ResolvedEffect[] {
  return effects.flatMap((effect) => resolveEffect(effect, location));
}

function resolveEffect(effect: Effect, location: CallLocation): ResolvedEffect[] {
  switch (effect.kind) {
    case "read":
    case "write":
      return [resolvePath(effect.kind, effect.path, location)];
    case "delete":
      return withContents(resolvePath("delete", effect.path, location), location.machine);
    case "command":
    case "program": {
      if (effect.cwd === undefined) return analyse(effect, location);
      const folder = resolvePath("read", effect.cwd, location);
      return [{ ...folder, via: "argument" }, ...analyse(effect, { ...location, cwd: folder.real })];
    }
    case "fetch":
      return [{ ...hostEffect(effect.url, effect.address), port: portOf(effect.url) }];
    case "network":
    case "unknown":
    case "delegate":
      return [effect];
  }
}

function analyse(effect: Extract<Effect, { kind: "command" | "program" }>, location: CallLocation): ResolvedEffect[] {
  return effect.kind === "command" ? analyseLine(effect.line, location) : analyseProgram(effect.argv, location);
}
