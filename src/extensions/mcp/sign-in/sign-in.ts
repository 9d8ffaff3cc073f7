import { type AuthOptions, auth, extractWWWAuthenticateParams } from "@modelcontextprotocol/client";
import { listenForCallback } from "#system/network/sign-in-callback.ts";
import { unlessAborted } from "#system/unless-aborted.ts";
import { signInFetch } from "../client-defaults.ts";
import type { HttpAddress } from "../entry.ts";
import { type Grant, oauthClient, saveGrant } from "./grants.ts";

interface SignInOptions {
  /** Brings the user to the page. */
  show(page: URL): void;
  signal: AbortSignal;
}

/** The authorization code flow with PKCE. An earlier sign-in stays until this one has succeeded. */
export async function signIn(
  address: HttpAddress,
  configFolder: string,
  { show, signal }: SignInOptions,
): Promise<void> {
  const { clientId, clientSecret, callbackPort } = address.oauth;
  const callback = listenForCallback(callbackPort);
  try {
    const grant: Grant = { redirectUrl: callback.url };
    if (clientId) grant.client = { client_id: clientId, client_secret: clientSecret };
    const client = oauthClient(grant, (page) => show(webPage(page)), callback.state);
    const options = await challengeOf(address, signal);
    await auth(client, options);
    const answer = await unlessAborted(callback.answer, signal);
    const code = answer.get("code");
    if (!code)
      throw new Error(`the service said ${answer.get("error_description") ?? answer.get("error") ?? "nothing"}`);
    await auth(client, { ...options, authorizationCode: code, iss: answer.get("iss") ?? undefined });
    saveGrant(configFolder, address.url, grant);
  } finally {
    await unlessAborted(callback.stop(), AbortSignal.timeout(500)).catch(() => {});
  }
}

/** A request without a token makes the server say where to sign in, and for what. */
async function challengeOf({ url, headers, oauth }: HttpAddress, signal: AbortSignal): Promise<AuthOptions> {
  const fetchFn = signInFetch(signal);
  const response = await fetchFn(url, {
    method: "POST",
    redirect: "manual",
    headers: { ...headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
  });
  await response.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
  return { serverUrl: url, fetchFn, resourceMetadataUrl, scope: oauth.scope ?? scope };
}

/** The server chose the address, and the system's opener would start whatever program another scheme names. */
function webPage(page: URL): URL {
  if (/^https?:$/.test(page.protocol)) return page;
  throw new Error("its sign-in page is not a web address");
}
