import { SSEClientTransport, SseError } from "@modelcontextprotocol/client";
import type { HttpAddress } from "./entry.ts";
import { transportOptions } from "./http-transport.ts";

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
