// JSON-RPC as MCP carries it on stdio: one message, or one batch, a line.
import type { Keywords } from "#guards/calls/json-schema.ts";
import { messageOf } from "#guards/errors.ts";
import { lineSplitter } from "#runner/lines.ts";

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

export function parseErrorLine(error: unknown): string {
  return JSON.stringify(errorOf(null, CODES.parse, `Send one JSON message a line: ${messageOf(error)}`));
}

export function toolFailure(text: string): object {
  return { content: [{ type: "text", text }], isError: true };
}

/** Resolves when the stream ends. A last line needs no line break. */
export async function eachLine(stream: AsyncIterable<Uint8Array>, receive: (line: string) => void): Promise<void> {
  const split = lineSplitter();
  for await (const bytes of stream) {
    for (const { text } of split(bytes)) receive(text);
  }
  for (const { text } of split(Buffer.from("\n"))) if (text) receive(text);
}
