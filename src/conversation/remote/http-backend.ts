// The `Backend` of a page that `cst-ptc serve` has served. It needs only `fetch`.
import { createParser } from "eventsource-parser";
import type { Draft } from "../conversation.ts";
import type { Backend, RemoteEvent } from "./backend.ts";

interface HttpOptions {
  token: string;
  /** The server's address. By default, the page's own. */
  origin?: string;
  /** Hears when a followed session's stream breaks, and when it is back. */
  onConnection?(session: string, connected: boolean): void;
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

export class HttpError extends Error {
  /** 0 when the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 5000;
/** The server speaks every 15 seconds. A connection that sleep or a network has cut may never say so. */
const SILENCE_MS = 45_000;

export function httpBackend(options: HttpOptions): Backend {
  const send = (method: string, path: string, body?: object): Promise<Response> =>
    request(options, path, {
      method,
      headers: body && { "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
  const ask = async <Reply>(method: string, path: string, body?: object): Promise<Reply> =>
    (await (await send(method, path, body)).json()) as Reply;
  const tell = async (method: string, path: string, body?: object): Promise<void> => {
    await (await send(method, path, body)).text();
  };
  return {
    listSessions: () => ask("GET", "/sessions"),
    createSession: async () => (await ask<{ id: string }>("POST", "/sessions")).id,
    deleteSession: (id) => tell("DELETE", pathOf(id)),
    changeSession: (id, change) => tell("PATCH", pathOf(id), change),
    follow: (id, listener, signal) => follow(options, id, listener, signal),
    send: (id, draft) => tell("POST", `${pathOf(id, "messages")}?stream=false`, draft),
    steer: (id, text) => tell("POST", pathOf(id, "steer"), { text }),
    cancel: async (id) => (await ask<{ waiting: Draft[] }>("POST", pathOf(id, "cancel"))).waiting,
    approve: (id, prompt, approval) => tell("POST", pathOf(id, "approvals", prompt), approval),
    answer: (id, prompt, text) => tell("POST", pathOf(id, "questions", prompt), { text }),
    undo: (id, force, turn) => ask("POST", pathOf(id, "undo"), { force, turn }),
    redo: (id, force, turn) => ask("POST", pathOf(id, "redo"), { force, turn }),
    listCommands: (id) => ask("GET", pathOf(id, "commands")),
    runCommand: (id, line) => ask("POST", pathOf(id, "commands"), { line }),
    tryPolicy: (trial) => ask("POST", "/trial", trial),
  };
}

function pathOf(...parts: string[]): string {
  return `/sessions/${parts.map(encodeURIComponent).join("/")}`;
}

async function request(
  { token, origin = "", fetch: send = fetch }: HttpOptions,
  path: string,
  init: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${encodeURI(token)}` };
  const response = await send(`${origin}/api${path}`, { ...init, headers }).catch(() => {
    throw new HttpError(0, "The server cannot be reached. Check that cst-ptc serve is still running.");
  });
  const { ok, status } = response;
  if (ok) return response;
  if (status === 401) {
    throw new HttpError(status, "The server does not know this page's token. Open the address that it printed.");
  }
  const body = (await response.json().catch(() => undefined)) as { error?: unknown } | undefined;
  const unexplained = `The server answered ${status}. Check that the address leads to cst-ptc serve.`;
  throw new HttpError(status, typeof body?.error === "string" ? body.error : unexplained);
}

/** Comes back after a break, until the server refuses. Only a first try fails for want of a server. */
async function follow(
  options: HttpOptions,
  id: string,
  listener: (event: RemoteEvent) => void,
  signal: AbortSignal,
): Promise<void> {
  let lastId: string | undefined;
  let breaks = 0;
  for (let first = true; !signal.aborted; first = false) {
    const connection = new AbortController();
    try {
      const { body } = await request(options, pathOf(id, "events"), {
        headers: lastId ? { "last-event-id": lastId } : {},
        signal: AbortSignal.any([signal, connection.signal]),
      });
      if (!first) options.onConnection?.(id, true);
      breaks = 0;
      const parser = createParser({
        onEvent(message) {
          // An event with no id is part of a snapshot, which is of use only as a whole.
          lastId = message.id;
          if (!signal.aborted) listener(JSON.parse(message.data));
        },
      });
      if (body) await readAll(body, parser.feed, connection);
    } catch (error) {
      const passing = error instanceof HttpError && (error.status === 0 || error.status >= 500);
      if (!signal.aborted && (first || !passing)) throw error;
    } finally {
      connection.abort();
    }
    if (signal.aborted) return;
    if (breaks === 0) options.onConnection?.(id, false);
    await pause(Math.min(FIRST_WAIT_MS * 2 ** breaks++, LONGEST_WAIT_MS), signal);
  }
}

/** Resolves when the stream ends, breaks or falls silent. */
async function readAll(
  body: ReadableStream<Uint8Array>,
  take: (text: string) => void,
  connection: AbortController,
): Promise<void> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  for (;;) {
    const timer = setTimeout(() => connection.abort(), SILENCE_MS);
    const piece = await reader.read().catch(() => undefined);
    clearTimeout(timer);
    if (!piece?.value) return;
    take(decoder.decode(piece.value, { stream: true }));
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    signal.addEventListener("abort", end);
  });
}
