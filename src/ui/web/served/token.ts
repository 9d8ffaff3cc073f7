// The token comes after the address's #, which a browser never sends. It is kept for this browser tab alone.
import { slot, textOr } from "../state/storage.ts";

const kept = slot(
  "token",
  ({ token }) => ({ token: textOr(token, "") }),
  () => sessionStorage,
);

/** The token in an address that the server printed. */
export function tokenIn(address: string): string | undefined {
  const written = /[#&]token=([^&\s]+)/.exec(address)?.[1];
  try {
    return written && decodeURIComponent(written);
  } catch {
    return written;
  }
}

/** Takes it out of the address bar, where it could be seen or copied along. */
export function takeToken(): string | undefined {
  const given = tokenIn(location.hash);
  if (given) history.replaceState(null, "", location.pathname + location.search);
  return given;
}

export function keptToken(): string | undefined {
  return kept.read()?.token || undefined;
}

export function keepToken(token: string): void {
  kept.write({ token });
}
