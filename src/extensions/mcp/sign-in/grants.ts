// The OAuth clients and tokens of the user's sign-ins, by the server's address, in a file that only they can read.
import { join } from "node:path";
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { readStored, updateStored } from "#config/stored.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import { SILENT } from "../client-defaults.ts";

export interface Grant {
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  /** Where the tokens came from, which is the only place that they go back to. */
  discovery?: OAuthDiscoveryState;
}

const FILE = "mcp-credentials";

export function readGrant(configFolder: string, url: string): Grant | undefined {
  const { servers } = readStored(join(configFolder, FILE));
  const grant = isFields(servers) ? servers[url] : undefined;
  return isGrant(grant) ? grant : undefined;
}

export function saveGrant(configFolder: string, url: string, grant: Grant): void {
  updateStored(join(configFolder, FILE), ({ servers }) => ({
    servers: { ...(isFields(servers) && servers), [url]: grant },
  }));
}

function isGrant(grant: unknown): grant is Grant & Fields {
  return isFields(grant) && typeof grant.redirectUrl === "string" && isFields(grant.client) && isFields(grant.tokens);
}

/** This product as an OAuth client. All that the flow learns is written into `grant`, for the caller to save. */
export function oauthClient(grant: Grant, onSignInPage: (page: URL) => void, state?: string): OAuthClientProvider {
  let verifier = "";
  return {
    redirectUrl: grant.redirectUrl,
    sdkLogger: SILENT,
    clientMetadata: {
      client_name: "cst-ptc",
      redirect_uris: [grant.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => state ?? "",
    clientInformation: () => grant.client,
    saveClientInformation(client) {
      grant.client = client;
    },
    tokens: () => grant.tokens,
    saveTokens(tokens) {
      grant.tokens = tokens;
    },
    discoveryState: () => grant.discovery,
    saveDiscoveryState(discovery) {
      grant.discovery = discovery;
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    redirectToAuthorization: onSignInPage,
  };
}
