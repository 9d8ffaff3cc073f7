// Sends a request to a provider, and reads the server-sent events that answer it.
import { createParser } from "eventsource-parser";
import { brokeOff, refusal, unreachable } from "./failure.ts";
import { type Connection, type Fetch, ProviderError } from "./provider.ts";

export const EVENT_STREAM = "text/event-stream";

/** In characters: how much is read of a refusal, and of a reply that is not streamed. */
const LONGEST_OPENING = 65_536;
const LONGEST_WHOLE = 2 ** 25;

export interface AuthFormat {
  /** The headers that carry the key, and any that every request needs with it. */
  auth(connection: Connection): Record<string, string>;
}

export function bearerHeader({ key }: Connection): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** The wire's authentication headers, with the connection's own headers over them. Names are in lower case. */
export function authHeaders(format: AuthFormat, connection: Connection): Record<string, string> {
  const all = format.auth(connection);
  for (const [name, value] of Object.entries(connection.headers ?? {})) all[name.toLowerCase()] = value;
  // Checked here because `fetch` would quote the value.
  const bad = Object.entries(all).find(([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t -~]/.test(value.trim()));
  if (bad) {
    const cure = "Check the API key and the provider's headers for line breaks and characters outside ASCII.";
    throw new ProviderError(`The header ${JSON.stringify(bad[0].split(/[:\s]/)[0])} cannot be sent. ${cure}`);
  }
  return all;
}

interface Outgoing {
  method: "GET" | "POST";
  /** After the base. */
  path: string;
  headers: Record<string, string>;
  body?: Uint8Array<ArrayBuffer>;
  signal: AbortSignal;
}

/** Resolves only to a success. */
export async function send(connection: Connection, fetch: Fetch, { path, ...init }: Outgoing): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(connection.base + path, init);
  } catch (error) {
    init.signal.throwIfAborted();
    throw unreachable(connection, error);
  }
  if (response.ok) return response;
  const body = await openingOf(response);
  init.signal.throwIfAborted();
  throw refusal(connection, response, body);
}

async function openingOf(response: Response): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  try {
    for await (const bytes of response.body ?? []) {
      text += decoder.decode(bytes, { stream: true });
      if (text.length > LONGEST_OPENING) break;
    }
  } catch {
    // The status says enough without the rest.
  }
  return text;
}

export type Received =
  | { type: "event"; data: string }
  /** Bytes that complete no event, such as a comment. */
  | { type: "bytes" }
  /** The answer, which was not an event stream. */
  | { type: "whole"; body: string };

export async function* streamEvents(
  connection: Connection,
  fetch: Fetch,
  post: Omit<Outgoing, "method">,
): AsyncGenerator<Received> {
  const headers = { "content-type": "application/json", accept: EVENT_STREAM, ...post.headers };
  const response = await send(connection, fetch, { ...post, method: "POST", headers });
  const ready: Received[] = [];
  const parser = createParser({ onEvent: ({ data }) => ready.push({ type: "event", data }) });
  const decoder = new TextDecoder();
  // Kept until the first event. The content type is no guide: gateways get it wrong, and a recording has none.
  let body: string | undefined = "";
  try {
    for await (const bytes of response.body ?? []) {
      const text = decoder.decode(bytes, { stream: true });
      parser.feed(text);
      if (body !== undefined) body = ready.length > 0 ? undefined : body + text;
      if (body && body.length > LONGEST_WHOLE) break;
      if (ready.length === 0) yield { type: "bytes" };
      yield* ready.splice(0);
    }
  } catch (error) {
    post.signal.throwIfAborted();
    throw brokeOff(connection, error);
  }
  if (body !== undefined && !startsEvents(body)) return yield { type: "whole", body };
  // The last event counts without its blank line too.
  parser.feed("\n\n");
  yield* ready;
}

/** A stream may be cut inside its first field's name. */
function startsEvents(opening: string): boolean {
  const start = opening.trimStart();
  return ["data:", "event:", "id:", "retry:", ":"].some((field) => start.startsWith(field) || field.startsWith(start));
}
