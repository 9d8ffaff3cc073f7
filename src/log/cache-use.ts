// How much of the input the providers' caches served, by their own figures alone.
import type { Entry, Usage } from "./entry.ts";

export interface CacheCounts {
  requests: number;
  compactions: number;
  /** Requests of which the provider said that nothing came from its cache. */
  cold: number;
  /** Requests without a figure. They are in none of the sums below. */
  unknown: number;
  input: number;
  cachedInput: number;
}

export const COUNTS = ["requests", "compactions", "cold", "unknown", "input", "cachedInput"] as const;
const NONE: CacheCounts = { requests: 0, compactions: 0, cold: 0, unknown: 0, input: 0, cachedInput: 0 };

export interface ModelCounts extends CacheCounts {
  provider: string;
  model: string;
}

export interface CacheUse extends CacheCounts {
  /** From 0 to 1. Null when no request has a figure. */
  hitRate: number | null;
}

/** The counts of each request. A `usage` belongs to the request before it by the same agent. */
export function requestsIn(entries: readonly Entry[]): ModelCounts[] {
  const requests: ModelCounts[] = [];
  const open = new Map<number | undefined, ModelCounts>();
  for (const logged of ownEntries(entries)) {
    const { id, entry } = logged.type === "subagent_cost" ? logged : { id: undefined, entry: logged };
    if (entry.type === "request") {
      const { provider, model, purpose } = entry;
      const request = { provider, model, ...NONE, requests: 1, unknown: 1, compactions: purpose ? 1 : 0 };
      open.set(id, request);
      requests.push(request);
    } else if (entry.type === "usage") {
      const request = open.get(id);
      const { input, cachedInput } = entry;
      if (request && hasCacheFigure(entry))
        Object.assign(request, { unknown: 0, cold: cachedInput === 0 ? 1 : 0, input, cachedInput });
      open.delete(id);
    }
  }
  return requests;
}

/** A fork begins with what it copied. Titles are never copied, and its own marks the end of that part. */
function ownEntries(entries: readonly Entry[]): readonly Entry[] {
  const [header] = entries;
  if (header?.type !== "session" || !header.forkOf) return entries;
  const title = entries.findIndex(({ type }) => type === "title");
  return title < 0 ? [] : entries.slice(title);
}

/** Some servers report zeros for what they did not count, and no request has no input. */
function hasCacheFigure({ input, cachedInput, cacheUnknown }: Usage): boolean {
  if (cacheUnknown || !Number.isFinite(input) || !Number.isFinite(cachedInput)) return false;
  return input > 0 && cachedInput >= 0 && cachedInput <= input;
}

export function cacheUseOf(parts: readonly CacheCounts[]): CacheUse {
  const sum = { ...NONE };
  for (const part of parts) for (const name of COUNTS) sum[name] += part[name];
  return { ...sum, hitRate: sum.input > 0 ? sum.cachedInput / sum.input : null };
}

export function cacheUseByModel(parts: readonly ModelCounts[]): (CacheUse & ModelCounts)[] {
  const groups = Map.groupBy(parts, ({ provider, model }) => `${provider}\n${model}`);
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    return first ? [{ provider: first.provider, model: first.model, ...cacheUseOf(group) }] : [];
  });
}

/** Null when a request has no figure, since the true rate may then lie on either side. */
export function meetsTarget({ hitRate, unknown }: CacheUse, target: number): boolean | null {
  return hitRate === null || unknown > 0 ? null : hitRate >= target;
}
