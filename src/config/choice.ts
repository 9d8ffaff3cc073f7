// Reads a value that is not in the table of settings from the first place that gives it,
// and names that place when the value is wrong.

import { ConfigError } from "#guards/config/config-error.ts";
import { decimal, type Kind, oneOf, whole } from "./setting-kinds.ts";

/** Places by the name a user knows them by, in order of precedence. */
export type Sources = Record<string, string | undefined>;

export function firstGiven(sources: Sources): { from: string; value: string } | undefined {
  for (const [from, given] of Object.entries(sources)) {
    const value = given?.trim();
    if (value) return { from, value };
  }
  return undefined;
}

export function chooseWord<Word extends string>(sources: Sources, words: readonly Word[]): Word | undefined {
  return choose(sources, oneOf(words), "Use");
}

export function chooseNumber(
  sources: Sources,
  range: { least: number; most: number; fractions?: boolean },
): number | undefined {
  return choose(sources, (range.fractions ? decimal : whole)(range.least, range.most), "Give");
}

function choose<Value>(sources: Sources, kind: Kind<Value>, verb: string): Value | undefined {
  const given = firstGiven(sources);
  if (!given) return undefined;
  const value = kind.read(given.value);
  if (value !== undefined) return value;
  throw new ConfigError(`${given.from} cannot be "${given.value}". ${verb} ${kind.wanted}.`);
}
