// What the three wires share: post a request, feed the events to a reader, and insist on a proper end.
import { Draft } from "./draft.ts";
import { brokeOff, noReply, stopped } from "./failure.ts";
import { type AuthFormat, authHeaders, type Received, streamEvents } from "./http.ts";
import type { Connection, Fetch, ModelRequest, Piece, Reply } from "./provider.ts";
import type { BodyFormat } from "./request-body.ts";
import type { SigningFormat } from "./signed-reasoning.ts";
import { stalled } from "./stall.ts";

/** A wire's API, as one connection speaks it. */
export interface WireFormat extends AuthFormat, BodyFormat, SigningFormat {
  path: string;
  /** The route that lists the models, if it is not `/models`. */
  modelsPath?: string;
  headers?(request: ModelRequest): Record<string, string>;
  reader(connection: Connection, draft: Draft): EventReader;
}

export interface EventReader {
  /** Throws when the event reports a failure. */
  read(event: object): void;
  /** For a server that answers with one JSON object instead of a stream. False when the object is not a reply. */
  readWhole(reply: object): boolean;
  /** The stream has ended with `[DONE]`. */
  done?(): void;
  /** What must go back to this model with the reply. Undefined for nothing. */
  native(): unknown;
}

interface StreamOptions {
  request: ModelRequest;
  body: Uint8Array<ArrayBuffer>;
  onPiece(piece: Piece): void;
  signal: AbortSignal;
  stallMs: number;
}

export async function streamReply(
  format: WireFormat,
  connection: Connection,
  fetch: Fetch,
  { request, body, onPiece, signal, stallMs }: StreamOptions,
): Promise<Reply> {
  const headers = { ...format.headers?.(request), ...authHeaders(format, connection) };
  const draft = new Draft(onPiece);
  const reader = format.reader(connection, draft);
  const requireProgress = progressCheck(draft, connection, stallMs);
  try {
    for await (const received of streamEvents(connection, fetch, { path: format.path, headers, body, signal })) {
      signal.throwIfAborted();
      take(received, reader, draft, connection);
      if (draft.closed) break;
      requireProgress();
    }
  } catch (error) {
    signal.throwIfAborted();
    // Once the reply is whole, only its usage can be lost.
    if (!draft.finished) throw error;
  }
  if (!draft.finished) throw brokeOff(connection);
  const reply = draft.reply(connection, reader.native());
  // Some servers cut a long request to fit the window, and then have no room to answer.
  if (reply.cut && reply.usage?.output === 0 && draft.progress === 0)
    throw stopped(connection, "the request left no room for a reply", "overflow");
  return reply;
}

function take(received: Received, reader: EventReader, draft: Draft, connection: Connection): void {
  if (received.type === "whole") {
    const reply = parseObject(received.body);
    if (!reply || !reader.readWhole(reply)) throw noReply(connection, received.body);
    return;
  }
  const data = received.type === "event" ? received.data.trim() : "";
  if (data === "[DONE]") {
    reader.done?.();
    draft.closed = true;
  } else if (data) {
    const event = parseObject(data);
    if (!event) throw brokeOff(connection, `an event is not JSON: ${data}`);
    reader.read(event);
  }
}

/** Called whenever something arrives. Fails a stream of nothing but keep-alives; `withStallLimit` fails a silent one. */
function progressCheck(draft: Draft, { base }: Connection, stallMs: number): () => void {
  let last = { progress: draft.progress, at: performance.now() };
  return () => {
    if (draft.progress > last.progress) last = { progress: draft.progress, at: performance.now() };
    else if (performance.now() - last.at > stallMs) throw stalled(base, "only keep-alives", stallMs);
  };
}

function parseObject(json: string): object | undefined {
  try {
    return Object(JSON.parse(json));
  } catch {
    return undefined;
  }
}
