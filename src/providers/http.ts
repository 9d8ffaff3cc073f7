// Sends a request to a provider, and reads the server-sent events that answer it.
import { createParser } from "eventsource-parser";
import { brokeOff, detailOf, failure, refusal, serverOf, streamedError, unreachable } from "./failure.ts";
import { type Connection, type Fetch, ProviderError } from "./provider.ts";

export const EVENT_STREAM = "text/event-stream";

/** Of a body that is not an event stream, only so much is read for an error's sake. */
const LONGEST_OPENING = 65_536;

/** Who is asking, in the wire's way, with the connection's own headers over it. Names are in lower case. */
export function authHeaders({ wire, key, bearer, headers = {} }: Connection): Record<string, string> {
  const all: Record<string, string> = {};
  if (wire === "anthropic") all["anthropic-version"] = "2023-06-01";
  if (key && wire === "anthropic" && !bearer) all["x-api-key"] = key;
  else if (key) all.authorization = `Bearer ${key}`;
  for (const [name, value] of Object.entries(headers)) all[name.toLowerCase()] = value;
  // Checked here because `fetch` would quote the value.
  const bad = Object.entries(all).find(([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t -~]/.test(value.trim()));
  if (bad) {
    const cure = "Check the API key and the provider's headers for line breaks and characters outside ASCII.";
    throw new ProviderError(`The header ${JSON.stringify(bad[0].split(/[:\s]/)[0])} cannot be sent. ${cure}`);
  }
  return all;
}

export interface Outgoing {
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

/** Yields the data of each event. */
export async function* streamEvents(connection: Connection, fetch: Fetch, post: Omit<Outgoing, "method">) {
  const headers = { "content-type": "application/json", accept: EVENT_STREAM, ...post.headers };
  const response = await send(connection, fetch, { ...post, method: "POST", headers });
  const ready: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => ready.push(data) });
  const decoder = new TextDecoder();
  // Kept until the first event: some gateways answer 200 with an error, or with a login page.
  let opening: string | undefined = "";
  try {
    for await (const bytes of response.body ?? []) {
      const text = decoder.decode(bytes, { stream: true });
      parser.feed(text);
      if (opening !== undefined) opening = ready.length > 0 ? undefined : (opening + text).slice(0, LONGEST_OPENING);
      yield* ready.splice(0);
    }
  } catch (error) {
    post.signal.throwIfAborted();
    throw brokeOff(connection, error);
  }
  if (opening !== undefined && !startsEvents(opening)) throw noEventStream(connection, opening);
  // The last event counts without its blank line too.
  parser.feed("\n\n");
  yield* ready;
}

/** A stream may be cut inside its first field's name. */
function startsEvents(opening: string): boolean {
  const start = opening.trimStart();
  return ["data:", "event:", "id:", "retry:", ":"].some((field) => start.startsWith(field) || field.startsWith(start));
}

function noEventStream(connection: Connection, body: string): ProviderError {
  if (detailOf(body) !== body) return streamedError(connection, body);
  const cure = `Check that --api-base, with its /v1, speaks the ${connection.wire} wire, or choose another with --wire.`;
  return failure(connection, {
    cause: `${serverOf(connection)} sent no event stream`,
    detail: body,
    cure,
    kind: "final",
  });
}
