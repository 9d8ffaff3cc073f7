// The `search` field of settings.json, with the defaults of the service that it names.
import { ConfigError } from "#guards/config/config-error.ts";
import { isFields } from "#guards/fields.ts";
import type { SearchSettings } from "#system/network/search-settings.ts";
import { RESULT_FIELDS, SEARCH_FIELDS } from "./setting-table.ts";
import { readFields, settingsFile, settingsPath } from "./settings.ts";

const { list, title, url, snippet } = RESULT_FIELDS;

const DEFAULTS: Omit<SearchSettings, "url"> = {
  method: SEARCH_FIELDS.method.default,
  queryParam: SEARCH_FIELDS.queryParam.default,
  params: {},
  keyHeader: SEARCH_FIELDS.keyHeader.default,
  keyPrefix: "Bearer ",
  results: { list: list.default, title: title.default, url: url.default, snippet: snippet.default },
};

const PROVIDERS: Readonly<Record<string, Partial<SearchSettings>>> = {
  searxng: { params: { format: "json" } },
  brave: {
    url: "https://api.search.brave.com/res/v1/web/search",
    params: { text_decorations: false },
    keyEnv: "BRAVE_API_KEY",
    keyHeader: "X-Subscription-Token",
    keyPrefix: "",
    results: { ...DEFAULTS.results, list: "web.results", snippet: "description" },
  },
  tavily: {
    url: "https://api.tavily.com/search",
    method: "POST",
    queryParam: "query",
    params: { max_results: 10 },
    keyEnv: "TAVILY_API_KEY",
  },
};

/** Undefined when none is set. A provider's name alone stands for its ready settings. */
export function readSearchSettings(config: string): SearchSettings | undefined {
  const path = settingsPath(config);
  const { search } = settingsFile(config);
  if (search === undefined || search === null) return undefined;
  const fields = typeof search === "string" ? { provider: search } : search;
  if (!isFields(fields)) throw new ConfigError(`${path}: search must be a provider's name or an object. Mend it.`);
  const { provider = "", results = {}, ...own } = readFields(SEARCH_FIELDS, fields, `${path}: search`);
  const ready = { ...DEFAULTS, ...PROVIDERS[provider] };
  const url = own.url ?? ready.url;
  if (!url) throw new ConfigError(`${path}: search has no url. Add one, like "url": "http://localhost:8080/search".`);
  return {
    ...ready,
    // Only the Authorization header names a scheme before the key.
    ...(own.keyHeader && own.keyHeader.toLowerCase() !== "authorization" && { keyPrefix: "" }),
    ...own,
    url,
    params: { ...ready.params, ...own.params },
    results: { ...ready.results, ...readFields(RESULT_FIELDS, results, `${path}: search.results`) },
  };
}
