import {
  isJSONRPCRequest,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  type SSEClientTransportOptions,
  SseError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { codeOf, messageOf } from "#guards/errors.ts";
import { unlessAborted } from "#system/unless-aborted.ts";
import { serverFetch } from "./client-defaults.ts";
import type { HttpAddress } from "./entry.ts";
import { sessionAuth } from "./sign-in/session-auth.ts";

const TERMINATE_MS = 500;
const MOST_QUOTED = 200;
const STREAM_CUT = { code: -32_000, message: "its stream ended before it answered" };

type Send = StreamableHTTPClientTransport["send"];

function transportOptions(
  name: string,
  address: HttpAddress,
  configFolder: string,
  closing: AbortSignal,
): Pick<SSEClientTransportOptions, "requestInit" | "fetch" | "authProvider"> {
  const headers = new Headers(address.headers);
  const auth = headers.has("authorization")
    ? { fetch: serverFetch }
    : sessionAuth(name, address, configFolder, closing);
  return { requestInit: { headers }, ...auth };
}

/** Streamable HTTP, with the entry's headers and the user's sign-in. */
export class HttpTransport extends StreamableHTTPClientTransport {
  readonly #closing: AbortController;

  constructor(name: string, address: HttpAddress, configFolder: string) {
    const closing = new AbortController();
    const options = transportOptions(name, address, configFolder, closing.signal);
    super(new URL(address.url), { ...options, onInsufficientScope: "throw" });
    this.#closing = closing;
  }

  /** The client would wait out its time-out for an answer that can no longer come. A second answer is ignored. */
  override send(...[message, options]: Parameters<Send>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: STREAM_CUT });
    return super.send(message, { ...options, onRequestStreamEnd });
  }

  override async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    await unlessAborted(this.terminateSession(), AbortSignal.timeout(TERMINATE_MS)).catch(() => {});
    await super.close();
  }
}

/** Whether the server is gone, or has forgotten the session. For that the spec says 404, and many servers say 400. */
export function endsSession(error: unknown): boolean {
  if (messageOf(error).endsWith(STREAM_CUT.message)) return true;
  if (error instanceof SdkHttpError) return error.status === 404 || error.status === 400;
  if (error instanceof SdkError) return error.code === SdkErrorCode.ConnectionClosed;
  return error instanceof TypeError || /^(E[A-Z]+|Connection\w+)$/.test(codeOf(error));
}

/** A failure in a few words, on one line. */
export function describeFailure(error: unknown): string {
  const message = messageOf(error).replace("Error POSTing to endpoint: ", "").replace(/\s+/g, " ");
  const quoted = message.length > MOST_QUOTED ? `${message.slice(0, MOST_QUOTED)}…` : message.replace(/[.?]$/, "");
  return error instanceof SdkHttpError ? `it answered HTTP ${error.status} ${quoted}`.trim() : quoted;
}

/** The older HTTP+SSE transport, with the entry's headers and the user's sign-in. */
export class SseTransport extends SSEClientTransport {
  readonly #closing: AbortController;

  constructor(name: string, address: HttpAddress, configFolder: string) {
    const closing = new AbortController();
    super(new URL(address.url), transportOptions(name, address, configFolder, closing.signal));
    this.#closing = closing;
  }

  /** The session ends with its stream. Left alone, the client would open another, and post to a session never set up. */
  override async start(): Promise<void> {
    await super.start();
    const { onerror } = this;
    this.onerror = (error) => {
      onerror?.(error);
      if (SseError.isInstance(error)) void this.close();
    };
  }

  override async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    await super.close();
  }
}
