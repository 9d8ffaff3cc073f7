// JSON-RPC as MCP carries it on stdio: one message, or one batch, a line.
import type { Keywords } from "#guards/calls/json-schema.ts";

export type Message = Keywords;
export type Send = (line: string) => void;

export const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, internal: -32603 };
/** In the range that JSON-RPC leaves to servers. */
export const REFUSED = -32003;

export function resultOf(id: unknown, result: object): Message {
  return { jsonrpc: "2.0", id, result };
}

export function errorOf(id: unknown, code: number, message: string): Message {
  return { jsonrpc: "2.0", id: id ?? null, error: { code, message } };
}

export function toolFailure(text: string): object {
  return { content: [{ type: "text", text }], isError: true };
}
