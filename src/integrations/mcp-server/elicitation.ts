// Puts questions to the user through an MCP client.

import { cut } from "#agent/output-cap.ts";
import { type Keywords, objectOf } from "#guards/calls/json-schema.ts";
import { isFields } from "#guards/fields.ts";
import type { Message, Send } from "./messages.ts";

const SHOWN_BYTES = 4000;

export class Elicitation {
  /** Whether the client said that it shows forms. */
  offered = false;
  /** Random, so that a relayed server can neither collide with our ids nor forge them. */
  readonly #prefix = `cst-ptc-${crypto.randomUUID()}-`;
  readonly #waiting = new Map<string, (result: Keywords) => void>();
  #count = 0;

  constructor(private readonly send: Send) {}

  /** `params` are those of `initialize`. A capability that names no mode means forms. */
  readCapabilities(params: unknown): void {
    const { elicitation } = objectOf(objectOf(params).capabilities);
    this.offered = isFields(elicitation) && ("form" in elicitation || !("url" in elicitation));
  }

  /** Takes the message if it answers one of our questions, even one that was withdrawn. */
  take({ id, method, result }: Message): boolean {
    if (method !== undefined || typeof id !== "string" || !id.startsWith(this.#prefix)) return false;
    this.#waiting.get(id)?.(objectOf(result));
    return true;
  }

  async approve(tool: string, args: unknown, reasons: readonly string[], signal: AbortSignal): Promise<boolean> {
    const message = [`Allow ${tool}?`, ...reasons, cut(JSON.stringify(args ?? {}), SHOWN_BYTES)].join("\n");
    const filled = await this.ask(message, { allow: { type: "boolean", title: "Allow this call" } }, signal);
    return filled?.allow === true;
  }

  /** Gives the filled form, or nothing if the user declined. Rejects when `signal` aborts. */
  async ask(message: string, properties: Keywords, signal: AbortSignal): Promise<Keywords | undefined> {
    signal.throwIfAborted();
    const id = `${this.#prefix}${++this.#count}`;
    const { promise, resolve, reject } = Promise.withResolvers<Keywords>();
    const withdraw = (): void => {
      this.send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } }));
      reject(signal.reason);
    };
    this.#waiting.set(id, resolve);
    signal.addEventListener("abort", withdraw);
    const requestedSchema = { type: "object", properties, required: Object.keys(properties) };
    this.send(
      JSON.stringify({ jsonrpc: "2.0", id, method: "elicitation/create", params: { message, requestedSchema } }),
    );
    try {
      const { action, content } = await promise;
      return action === "accept" ? objectOf(content) : undefined;
    } finally {
      this.#waiting.delete(id);
      signal.removeEventListener("abort", withdraw);
    }
  }
}
