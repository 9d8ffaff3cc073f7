// What the user's sign-ins gave, by the server's address, in a file that only they can read.
import { join } from "node:path";
import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { readStored, updateStored } from "#config/stored.ts";
import { type Fields, isFields } from "#guards/fields.ts";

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
