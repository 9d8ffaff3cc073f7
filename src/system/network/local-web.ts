import type { Limits } from "./http.ts";
import type { Resolver } from "./page.ts";
import type { SearchSettings } from "./search-settings.ts";
import type { Web } from "./web.ts";

const LIMITS: Limits = { bytes: 5 * 1024 * 1024, milliseconds: 30_000, redirects: 10 };

export interface WebOptions {
  search?: SearchSettings;
  env: Readonly<Record<string, string | undefined>>;
  limits?: Partial<Limits>;
  /** The system's resolver, when left out. */
  resolve?: Resolver;
}

/** The web as this machine reaches it. The HTTP client is loaded on first use. */
export function localWeb({ search, env, resolve, ...options }: WebOptions): Web {
  const limits = { ...LIMITS, ...options.limits };
  return {
    async fetch(url, visit) {
      const { fetchPage } = await import("./page.ts");
      return fetchPage(url, visit, limits, resolve);
    },
    async search(query, signal) {
      if (!search) throw new Error('No search endpoint is set. The user can add one as "search" in settings.json.');
      const { searchWeb } = await import("./search.ts");
      return searchWeb(query, { settings: search, env, limits, signal });
    },
  };
}
