import { RequestError } from "@agentclientprotocol/sdk";

const CODES = { invalid: -32602, failed: -32603, auth: -32000, missing: -32002 };

/** The SDK's own errors keep the cause in `data`, which not every editor shows. */
export function failure(kind: keyof typeof CODES, message: string): RequestError {
  return new RequestError(CODES[kind], message);
}
