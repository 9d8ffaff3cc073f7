// A session uses and refreshes the tokens of an earlier sign-in. It never begins one, so it never opens a browser.
import { type AuthProvider, auth, type FetchLike } from "@modelcontextprotocol/client";
import { messageOf } from "#guards/errors.ts";
import { serverFetch, signInFetch } from "../client-defaults.ts";
import type { HttpAddress } from "../entry.ts";
import { oauthClient, readGrant, saveGrant } from "./grants.ts";

export class SignInNeeded extends Error {
  constructor(server: string, why = "") {
    super(`The MCP server ${server} needs a sign-in${why && ` (${why})`}. Run cst-ptc mcp-login ${server}.`);
  }
}

export function sessionAuth(
  name: string,
  { url }: HttpAddress,
  configFolder: string,
  signal: AbortSignal,
): { authProvider: AuthProvider; fetch: FetchLike } {
  // Read afresh each time: another session may have refreshed it, or the user signed in meanwhile.
  const stored = (): string | undefined => readGrant(configFolder, url)?.tokens?.access_token;
  /** The token that each answer was to: a 401 may come after another call has refreshed it. */
  const sentFor = new WeakMap<Response, string | undefined>();
  let refreshing: Promise<void> | undefined;

  async function refresh(sent: string | undefined): Promise<void> {
    const grant = readGrant(configFolder, url);
    const before = grant?.tokens?.access_token;
    if (before !== sent) return;
    if (!grant?.tokens?.refresh_token) throw new SignInNeeded(name);
    const client = oauthClient(grant, () => {});
    const outcome = await auth(client, { serverUrl: url, fetchFn: signInFetch(signal) }).catch(messageOf);
    if (outcome === "AUTHORIZED") saveGrant(configFolder, url, grant);
    else if (stored() === before) throw new SignInNeeded(name, "the last one could not be renewed");
  }

  return {
    async fetch(address, init) {
      const response = await serverFetch(address, init);
      sentFor.set(response, new Headers(init?.headers).get("authorization")?.replace(/^Bearer /, ""));
      return response;
    },
    authProvider: {
      token: async () => stored(),
      /** Calls made side by side share one refresh, since a refresh token may be good only once. */
      onUnauthorized({ response }) {
        refreshing ??= refresh(sentFor.get(response)).finally(() => {
          refreshing = undefined;
        });
        return refreshing;
      },
    },
  };
}
