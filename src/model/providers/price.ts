// What a request costs.
import type { Usage } from "#log/entry.ts";
import { modelFacts } from "./catalogue/lookup.ts";
import type { Connection, Model, Price, Provider, Rates } from "./provider.ts";

type Priced = Pick<Connection, "provider" | "base" | "model" | "price" | "server" | "chatgptPlan">;

/** The user's setting, or else the catalogue's. Undefined when there is neither. */
export function priceOf(connection: Priced): Price | undefined {
  return (
    usersPrice(connection) ?? (connection.server || connection.chatgptPlan ? undefined : modelFacts(connection)?.price)
  );
}

function usersPrice({ price, model }: Priced): Price | undefined {
  if (!price) return undefined;
  if (isRates(price)) return price;
  return Object.hasOwn(price, model) ? price[model] : undefined;
}

function isRates(price: object): price is Rates {
  return "input" in price && typeof price.input === "number";
}

/** In US dollars, to a billionth. */
export function costOf({ input, cachedInput, cacheWrite = 0, output }: Usage, price: Price): number {
  const rates = price.tiers?.findLast(({ above }) => input > above) ?? price;
  const millionths =
    Math.max(input - cachedInput - cacheWrite, 0) * rates.input +
    cachedInput * (rates.cachedInput ?? rates.input) +
    cacheWrite * (rates.cacheWrite ?? rates.input) +
    output * rates.output;
  return Math.round(millionths * 1000) / 1e9;
}

/** Gives each reply's usage its cost. A cost that the provider states wins over the catalogue, but not over the user. */
export function withCost(provider: Provider, connection: Priced): Pick<Model, "reply" | "price"> {
  const price = priceOf(connection);
  return {
    price,
    async reply(request, onPiece, signal) {
      const reply = await provider.reply(request, onPiece, signal);
      const { usage } = reply;
      // Some servers report zeros for what they did not count, and no request has no input.
      if (!price || !usage?.input || (usage.cost !== undefined && !usersPrice(connection))) return reply;
      return { ...reply, usage: { ...usage, cost: costOf(usage, price) } };
    },
  };
}
