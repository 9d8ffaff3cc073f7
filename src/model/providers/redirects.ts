import { withCode } from "#text/error-codes.ts";
import { type Fetch, ProviderError } from "./provider.ts";

const MOST_REDIRECTS = 5;

/** Follows a redirect only within the same origin, since any header may hold a key. */
export function withSafeRedirects(fetch: Fetch): Fetch {
  return async (first, init) => {
    let url = first;
    for (let followed = 0; ; followed++) {
      const response = await fetch(url, { ...init, redirect: "manual" });
      const location = response.headers.get("location");
      if (response.status < 300 || response.status >= 400 || location === null) return response;
      await response.body?.cancel();
      const { origin } = new URL(url);
      const next = URL.parse(location, url);
      if (next?.origin !== origin) {
        const cause = `${origin} redirects to ${next?.origin ?? "a broken address"}, where the key is not sent`;
        throw withCode(new ProviderError(`${cause}. If that is your provider, use that address.`), "address");
      }
      if (followed === MOST_REDIRECTS)
        throw withCode(new ProviderError(`${origin} redirects without end. Check the address.`), "address");
      url = next.href;
    }
  };
}
