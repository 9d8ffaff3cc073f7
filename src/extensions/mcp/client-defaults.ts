// The fetch and the logger that the MCP client gets in place of its own.
import type { FetchLike } from "@modelcontextprotocol/client";

const SIGN_IN_STEP_MS = 30_000;

/** Bun heeds the proxy variables, which are not meant for this machine's own servers. A stream may be silent for hours. */
export const serverFetch: FetchLike = (url, init) => {
  const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);
  return fetch(url, { ...init, ...(loopback && { proxy: false }), timeout: false, tls: { rejectUnauthorized: true } });
};

/** For a sign-in service, which gets none of the server's headers. */
export function signInFetch(signal: AbortSignal): FetchLike {
  return (url, init) =>
    serverFetch(url, { ...init, signal: AbortSignal.any([signal, AbortSignal.timeout(SIGN_IN_STEP_MS)]) });
}

const nothing = (): void => {};

/** Without a logger, the client writes to the console, which is the user's screen. */
export const SILENT = { debug: nothing, info: nothing, warn: nothing, error: nothing };
