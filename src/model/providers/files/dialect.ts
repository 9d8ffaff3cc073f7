// How the providers' Files APIs differ.
import { isDeepSeek } from "../dialect.ts";
import type { Connection } from "../provider.ts";

export interface Dialect {
  /** The form's `purpose`, where one is wanted. */
  purpose?: string;
  /** The query parameter that names the last file of the page before. */
  after: string;
  /** For `anthropic-beta`. Anthropic itself no longer needs it, but servers that copy its API do. */
  beta?: string;
  /** The form's fields that make the provider delete the file after so many seconds. */
  expiry(seconds: number): Record<string, string>;
}

export function dialectOf(connection: Connection): Dialect {
  if (connection.wire === "anthropic")
    return {
      after: "after_id",
      beta: "files-api-2025-04-14",
      expiry: (seconds) => ({ expires_in_seconds: String(seconds) }),
    };
  return {
    after: "after",
    purpose: isDeepSeek(connection) ? "user_data" : "vision",
    expiry: (seconds) => ({ "expires_after[anchor]": "created_at", "expires_after[seconds]": String(seconds) }),
  };
}

/** Chat Completions has no image by id. DeepSeek has added one. */
export function takesImageIds(connection: Connection): boolean {
  return connection.wire !== "chat" || isDeepSeek(connection);
}
