// Keeps a run within its budgets, in tokens and in money.

import type { Message, Usage } from "#log/entry.ts";
import type { SessionLog } from "#log/log.ts";
import { costOf } from "#model/providers/price.ts";
import type { Model, Price } from "#model/providers/provider.ts";
import { withCode } from "#text/error-codes.ts";
import { dollars } from "#text/figures.ts";
import type { Budget } from "./context.ts";
import type { Meter } from "./tokens.ts";
import { messageTokens } from "./tokens.ts";

export interface Budgets {
  tokenBudget?: number;
  /** In US dollars. */
  costBudget?: number;
}

/** What one run has spent, in every context that is given this tally. */
export class SpendingTally {
  readonly #budgets: Budgets;
  readonly #replacement: (() => Budget | undefined) | undefined;
  #tokens = 0;
  #cost = 0;

  /** `replacement` takes the token budget's place. It is looked up for each request, since plugins can be reloaded. */
  constructor(budgets: Budgets = {}, replacement?: () => Budget | undefined) {
    this.#budgets = budgets;
    this.#replacement = replacement;
  }

  /** `estimate` is what was charged for the same reply before its usage was known. */
  add(usage: Usage, estimate?: Usage): void {
    this.#tokens += usage.input + usage.output - (estimate ? estimate.input + estimate.output : 0);
    this.#cost = Number((this.#cost + (usage.cost ?? 0) - (estimate?.cost ?? 0)).toFixed(9));
  }

  /** Before each request, of about `next` tokens. */
  async requireRoom(model: Model, next: number, signal: AbortSignal): Promise<void> {
    const { tokenBudget, costBudget } = this.#budgets;
    if (costBudget !== undefined && this.#cost >= costBudget)
      throw stopped("cost", dollars(costBudget), dollars(this.#cost));
    const replacement = this.#replacement?.();
    const spent = this.#tokens;
    if (replacement)
      return replacement({ spent, limit: tokenBudget, next, provider: model.provider, model: model.name }, signal);
    if (tokenBudget !== undefined && spent >= tokenBudget) throw stopped("token", tokenBudget, spent);
  }
}

function stopped(kind: "token" | "cost", budget: number | string, spent: number | string): Error {
  const message = `Stopped at the ${kind} budget of ${budget}, with ${spent} spent, before the model had finished.`;
  return withCode(new Error(message), `${kind}-budget`);
}

/** For a reply whose provider reports no usage. Nothing is taken to be cached. */
export function estimatedUsage(input: number, reply: Message, price: Price | undefined): Usage {
  const usage = { input, cachedInput: 0, output: messageTokens(reply) };
  return { ...usage, cost: price && costOf(usage, price) };
}

/** Charges each reply from now on: by estimate, corrected when its usage follows. Earlier runs are not charged. */
export function chargeReplies(
  log: SessionLog,
  meter: Meter,
  tally: SpendingTally,
  price: () => Price | undefined,
): void {
  let estimate: Usage | undefined;
  log.listen((entry) => {
    if (entry.type === "request") estimate = undefined;
    if (entry.type === "assistant") {
      estimate = estimatedUsage(meter.used() - messageTokens(entry), entry, price());
      tally.add(estimate);
    }
    if (entry.type === "usage" && entry.input > 0) tally.add(entry, estimate);
  });
}
