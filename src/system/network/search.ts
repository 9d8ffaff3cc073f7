// Asks the user's search endpoint. It is their own choice, so its address is not judged.
import { messageOf } from "#guards/errors.ts";
import { isFields } from "#guards/fields.ts";
import { decodeBody } from "./body.ts";
import { exchange, type Limits, type Request, TimeLimit } from "./http.ts";
import { type SearchSettings, searchKeys } from "./search-settings.ts";
import type { SearchResult } from "./web.ts";

const LONGEST_DETAIL = 300;

export interface Search {
  settings: SearchSettings;
  env: Readonly<Record<string, string | undefined>>;
  limits: Limits;
  signal: AbortSignal;
}

export async function searchWeb(query: string, { settings, env, limits, signal }: Search): Promise<SearchResult[]> {
  const key = keyOf(settings, env);
  const request = requestFor(query, settings, key);
  const { host } = request.url;
  const { status, body, contentType } = await new TimeLimit(limits.milliseconds, signal)
    .spend(host, (limited) =>
      exchange({ ...request, signal: limited }, async ({ status, header, read }) => {
        return { status, contentType: header("content-type"), body: await read(limits.bytes) };
      }),
    )
    .catch((error) => {
      signal.throwIfAborted();
      throw new Error(withoutKey(messageOf(error), key));
    });
  const text = decodeBody(body, contentType, false);
  if (status >= 300) {
    throw new Error(`${host} answered ${status}${detail(withoutKey(text, key))}. ${cureFor(status, settings)}`);
  }
  if (body.cut) throw new Error(`The answer from ${host} is incomplete: ${body.cut}. Try again.`);
  const answer = parseJson(text, host);
  const list = listIn(answer, settings.results.list);
  if (!list) {
    const cause = `The answer from ${host} has no list at "${settings.results.list}"${detail(withoutKey(text, key))}`;
    throw new Error(`${cause}. The user can check search.results in settings.json.`);
  }
  return resultsOf(list, settings.results, key);
}

function keyOf(settings: SearchSettings, env: Search["env"]): string | undefined {
  if (!settings.keyEnv) return undefined;
  const [key] = searchKeys(settings, env);
  if (key && /^[ -~]+$/.test(key)) return key;
  const fault = key ? "holds characters that no key has" : "is not set";
  throw new Error(`${settings.keyEnv} ${fault}. The user must set it to the search key, and start cst-ptc again.`);
}

function requestFor(query: string, settings: SearchSettings, key: string | undefined): Omit<Request, "signal"> {
  const url = new URL(settings.url);
  const params = { ...settings.params, [settings.queryParam]: query };
  const headers: Record<string, string> = { accept: "application/json" };
  if (key && settings.keyParam) params[settings.keyParam] = key;
  else if (key) headers[settings.keyHeader] = settings.keyPrefix + key;
  if (settings.method === "POST") {
    headers["content-type"] = "application/json";
    return { url, method: "POST", headers, body: JSON.stringify(params) };
  }
  for (const [name, value] of Object.entries(params)) url.searchParams.set(name, String(value));
  return { url, headers };
}

/** An endpoint may quote the request, in any of the spellings that it was sent in. */
function withoutKey(text: string, key: string | undefined): string {
  if (!key) return text;
  const quoted = JSON.stringify(key).slice(1, -1);
  const inUrl = new URLSearchParams({ k: key }).toString().slice("k=".length);
  const spellings = new Set([key, quoted, quoted.replaceAll("/", "\\/"), inUrl, encodeURIComponent(key)]);
  return [...spellings].reduce((clean, spelling) => clean.replaceAll(spelling, "***"), text);
}

function detail(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line === "" || line.startsWith("<")) return "";
  return ` (${line.length > LONGEST_DETAIL ? `${line.slice(0, LONGEST_DETAIL)}… truncated` : line})`;
}

function cureFor(status: number, { keyEnv }: SearchSettings): string {
  if (status < 400) return "A search follows no redirect: the user can set search.url to the final address.";
  if (status === 429 || status >= 500) return "Wait and try again.";
  if (keyEnv) return `The user can check the key in ${keyEnv}, its quota, and search in settings.json.`;
  if (status === 403) return "If it is SearXNG, the user must add json to search.formats in its settings.yml.";
  return "The user can check search in settings.json.";
}

function parseJson(text: string, host: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`The answer from ${host} is not JSON. The user can check search.url in settings.json.`);
  }
}

function listIn(answer: unknown, path: string): unknown[] | undefined {
  const list = valueAt(answer, path);
  if (Array.isArray(list)) return list;
  // Brave leaves out a section in which it found nothing.
  return list === undefined && path === "web.results" && valueAt(answer, "type") === "search" ? [] : undefined;
}

function resultsOf(list: unknown[], paths: SearchSettings["results"], key: string | undefined): SearchResult[] {
  const results = list.flatMap((item) => {
    const field = (path: string) => {
      const parts = [valueAt(item, path)].flat().filter((part) => typeof part === "string");
      return withoutKey(parts.join(" "), key).trim();
    };
    const url = field(paths.url);
    return url ? [{ title: field(paths.title), url, snippet: field(paths.snippet) }] : [];
  });
  if (results.length > 0 || list.length === 0) return results;
  throw new Error(`No search result has a URL at "${paths.url}". The user can check search.results in settings.json.`);
}

function valueAt(top: unknown, path: string): unknown {
  let value = top;
  for (const name of path.split(".").filter(Boolean)) {
    if (Array.isArray(value)) value = value[Number(name)];
    else value = isFields(value) ? value[name] : undefined;
  }
  return value;
}
