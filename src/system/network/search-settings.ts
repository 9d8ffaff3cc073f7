import type { Fields } from "#guards/fields.ts";

export interface SearchSettings {
  url: string;
  method: "GET" | "POST";
  /** The parameter that carries the query. Parameters go in the URL of a GET, and in the JSON body of a POST. */
  queryParam: string;
  params: Fields;
  /** The variable that holds the key. */
  keyEnv?: string;
  keyHeader: string;
  keyPrefix: string;
  /** Instead of `keyHeader`, the parameter that carries the key. */
  keyParam?: string;
  /** Dotted paths: `list` from the top of the answer, the others from each of its items. */
  results: { list: string; title: string; url: string; snippet: string };
}

/** The key in use, if there is one: commands must not inherit it. */
export function searchKeys(
  settings: SearchSettings | undefined,
  env: Readonly<Record<string, string | undefined>>,
): string[] {
  const key = settings?.keyEnv && env[settings.keyEnv]?.trim();
  return key ? [key] : [];
}
