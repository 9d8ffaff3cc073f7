// The kinds of setting that hold money.
import type { Rates } from "#model/providers/provider.ts";
import { decimal, either, type Kind, objectOf } from "./setting-kinds.ts";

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
