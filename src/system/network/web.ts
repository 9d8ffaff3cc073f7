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
