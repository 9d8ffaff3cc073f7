// The kinds of value that a setting can take.
import { type Fields, isFields } from "#guards/fields.ts";
import type { Rates } from "#model/providers/provider.ts";

export interface Kind<Value> {
  /** What a right value looks like, for errors and the manual. */
  wanted: string;
  /** Undefined for a wrong value. */
  read(given: unknown): Value | undefined;
}

export const TEXT: Kind<string> = {
  wanted: "text",
  read: (given) => (typeof given === "string" && given.trim()) || undefined,
};

export const PATHS: Kind<string[]> = {
  wanted: "a list of paths, or paths with commas between",
  read: (given) => (typeof given === "string" && given !== "{…}" ? given.split(/\s*,\s*/).filter(Boolean) : undefined),
};

export const OBJECT: Kind<Fields> = { wanted: "an object", read: (given) => (isFields(given) ? given : undefined) };

const ON = /^(1|true|on|yes)$/i;
const OFF = /^(0|false|off|no|none)$/i;

export const SWITCH: Kind<boolean> = {
  wanted: "one of 1, true, on, yes, 0, false, off, no",
  read: (given) => ON.test(String(given)) || (OFF.test(String(given)) ? false : undefined),
};

/** Letter case does not count. `alias` turns another way to write a word into the word. */
export function oneOf<const Word extends string>(words: readonly Word[], alias = (word: string) => word): Kind<Word> {
  return {
    wanted: `one of ${words.join(", ")}`,
    read: (given) => words.find((word) => word.toLowerCase() === alias(String(given).trim().toLowerCase())),
  };
}

export function decimal(least: number, most: number): Kind<number> {
  return {
    wanted: `a number from ${least} to ${most}`,
    read(given) {
      const number = typeof given === "number" ? given : Number(TEXT.read(given));
      return number >= least && number <= most ? number : undefined;
    },
  };
}

export function whole(least: number, most: number): Kind<number> {
  return {
    wanted: `a whole number from ${least} to ${most}`,
    read: (given) => (Number.isInteger(Number(given)) ? decimal(least, most).read(given) : undefined),
  };
}

export function matching(pattern: RegExp, wanted: string): Kind<string> {
  return { wanted, read: (given) => (typeof given === "string" ? pattern.exec(given)?.[1] : undefined) };
}

/** An object whose every value is of one kind. */
export function objectOf<Value>(kind: Kind<Value>, wanted: string, names = /^/): Kind<Record<string, Value>> {
  return {
    wanted,
    read(given) {
      if (!isFields(given)) return undefined;
      const entries = Object.entries(given).map(([name, value]) => [
        name,
        names.test(name) ? kind.read(value) : undefined,
      ]);
      return entries.every(([, value]) => value !== undefined) ? Object.fromEntries(entries) : undefined;
    },
  };
}

export function either<First, Second>(first: Kind<First>, second: Kind<Second>): Kind<First | Second> {
  return { wanted: `${first.wanted}, or ${second.wanted}`, read: (given) => first.read(given) ?? second.read(given) };
}

const AMOUNT = decimal(0.000_001, 1_000_000);

export const DOLLARS: Kind<number> = {
  wanted: AMOUNT.wanted,
  read: (given) => AMOUNT.read(String(given).replace(/^\$/, "")),
};

const RATE_NAMES = new Map<string, keyof Rates>([
  ["input", "input"],
  ["output", "output"],
  ["cachedinput", "cachedInput"],
  ["cachewrite", "cacheWrite"],
]);

const RATES: Kind<Rates> = {
  wanted: "an object with input and output, and optionally cachedInput and cacheWrite, each a number from 0 up",
  read(given) {
    const rates: Partial<Rates> = {};
    for (const [written, rate] of Object.entries(objectOf(decimal(0, 1_000_000), "").read(given) ?? {})) {
      const name = RATE_NAMES.get(written.toLowerCase().replace(/[_-]/g, ""));
      if (!name) return undefined;
      rates[name] = rate;
    }
    const { input, output } = rates;
    return input === undefined || output === undefined ? undefined : { ...rates, input, output };
  },
};

const BY_MODEL = objectOf(RATES, "an object of such prices by model");

export const PRICE: Kind<Rates | Record<string, Rates>> = either(RATES, {
  wanted: BY_MODEL.wanted,
  read: (given) => (Object.keys(given ?? {}).length > 0 ? BY_MODEL.read(given) : undefined),
});
