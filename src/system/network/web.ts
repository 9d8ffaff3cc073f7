export interface Page {
  /** Where the redirects ended. */
  url: string;
  status: number;
  contentType: string;
  text: string;
}

export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}

export interface Visit {
  signal: AbortSignal;
  /**
   * Called on every hop: first with the URL alone, then with every address that may be dialled for it.
   * What it throws ends the visit and is thrown on unchanged. The time it takes is not counted.
   */
  clear(url: string, addresses?: readonly string[]): Promise<void>;
}

export interface Web {
  fetch(url: string, visit: Visit): Promise<Page>;
  /** Throws when no search endpoint is configured. */
  search(query: string, signal: AbortSignal): Promise<SearchResult[]>;
}

const LONGEST_URL = 16_384;

/** A URL that may be fetched, read against `base` when it is a redirect's target. */
export function webUrl(text: string, base?: URL): URL {
  const subject = base ? `The redirect from ${base.origin}` : "The URL";
  if (text.length > LONGEST_URL) throw new Error(`${subject} is over ${LONGEST_URL} characters. Use a shorter URL.`);
  const url = URL.parse(text, base?.href);
  if (!url) throw new Error(`${subject} is malformed. Use a whole URL, like https://example.com/page.`);
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new Error(`${subject} starts with ${url.protocol} and cannot be fetched. Use an http:// or https:// URL.`);
  }
  if (url.username || url.password)
    throw new Error(`${subject} holds a user name or password. Use a URL without them.`);
  return url;
}
