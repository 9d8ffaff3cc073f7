import type { Usage } from "./entry.ts";
import type { SessionLog } from "./log.ts";

/** The usage of several requests. */
export interface UsageSum extends Usage {
  /** Some requests had no known price, so `cost` covers only the others. */
  costPartial?: true;
}

export type Cost = Pick<UsageSum, "cost" | "costPartial">;

export const NO_USAGE: UsageSum = { input: 0, cachedInput: 0, output: 0 };

export function addUsage(sum: UsageSum, entry: Usage): UsageSum {
  const { input, cachedInput, output } = sum;
  const cacheUnknown = entry.cacheUnknown && (input === 0 || sum.cacheUnknown);
  return {
    input: input + entry.input,
    cachedInput: cachedInput + entry.cachedInput,
    output: output + entry.output,
    ...(cacheUnknown && { cacheUnknown }),
    ...addCost(sum, entry),
  };
}

function addCost(sum: UsageSum, entry: Usage): Cost {
  // A stored entry is not checked when it is read.
  const added = typeof entry.cost === "number" ? entry.cost : undefined;
  if (sum.cost === undefined && added === undefined) return {};
  const partial = sum.costPartial || added === undefined || (sum.cost === undefined && sum.input > 0);
  return { cost: Number(((sum.cost ?? 0) + (added ?? 0)).toFixed(9)), ...(partial && { costPartial: true }) };
}

/** Adds up what is logged from now on, subagents included. The returned function stops, and gives the cost. */
export function countCost(log: SessionLog): () => Cost {
  let sum = NO_USAGE;
  const stop = log.listen((logged) => {
    const entry = logged.type === "subagent_cost" ? logged.entry : logged;
    if (entry.type === "usage") sum = addUsage(sum, entry);
  });
  return () => {
    stop();
    const { cost, costPartial } = sum;
    return { ...(cost !== undefined && { cost }), ...(costPartial && { costPartial }) };
  };
}
