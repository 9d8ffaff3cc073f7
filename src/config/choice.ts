// Reads one setting from the first place that gives it, and names that place when the value is wrong.
import { ConfigError } from "#guards/config/config-error.ts";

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
  const given = firstGiven(sources);
  if (!given) return undefined;
  const word = words.find((word) => word.toLowerCase() === given.value.toLowerCase());
  if (word) return word;
  throw new ConfigError(`${given.from} cannot be "${given.value}". Use one of ${words.join(", ")}.`);
}

interface Range {
  least: number;
  most: number;
  fractions?: boolean;
}

export function chooseNumber(sources: Sources, { least, most, fractions }: Range): number | undefined {
  const given = firstGiven(sources);
  if (!given) return undefined;
  const number = Number(given.value);
  if (number >= least && number <= most && (fractions || Number.isInteger(number))) return number;
  const kind = fractions ? "a number" : "a whole number";
  throw new ConfigError(`${given.from} cannot be "${given.value}". Give ${kind} from ${least} to ${most}.`);
}
