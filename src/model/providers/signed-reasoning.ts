// Providers bind signed reasoning to the system prompt, tools and messages before it, and refuse it after any other.
// So a signed reply is stored with a digest of that prefix, and its reasoning goes back only while the digest matches.
import type { AssistantMessage, Message } from "#log/entry.ts";
import { digest } from "./digest.ts";
import { isOwn } from "./history.ts";
import { type Connection, type ModelRequest, type Piece, type Provider, ProviderError } from "./provider.ts";

export interface SigningFormat {
  /** A reply's `native.data` without its signed parts. Undefined when it has none. */
  unsigned(data: unknown): { data: unknown } | undefined;
}

/** Also asks once more, with no signed reasoning at all, if the provider refuses some whose digest matched. */
export function withSignedReasoning(provider: Provider, format: SigningFormat, connection: Connection): Provider {
  const history = new SignedHistory(format, connection);

  async function ask(request: ModelRequest, onPiece: (piece: Piece) => void, signal: AbortSignal, reset: boolean) {
    const { messages, prefix } = history.valid(request, reset);
    const reply = await provider.reply({ ...request, messages }, onPiece, signal);
    if (!reset && !history.isSigned(reply.message)) return reply;
    const { wire, provider: name, model } = connection;
    const native = reply.message.native ?? { wire, provider: name, model, data: null };
    return {
      ...reply,
      message: { ...reply.message, native: { ...native, prefix: prefix(), ...(reset && { reset }) } },
    };
  }

  return {
    async reply(request, onPiece, signal) {
      let begun = false;
      const watch = (piece: Piece): void => {
        begun = true;
        onPiece(piece);
      };
      try {
        return await ask(request, watch, signal, false);
      } catch (error) {
        if (begun || !(error instanceof ProviderError) || error.reason !== "signature") throw error;
        if (!history.valid(request, false).messages.some((message) => history.isSigned(message))) throw error;
        const reason = "The provider refused the model's earlier reasoning, so it is left out";
        onPiece({ type: "retry", attempt: 1, most: 1, waitMs: 0, reason });
        return ask(request, onPiece, signal, true);
      }
    },
  };
}

/** Logged messages never change, so what is worked out for each is kept by its identity. */
class SignedHistory {
  readonly #format: SigningFormat;
  readonly #connection: Connection;
  readonly #unsigned = new WeakMap<Message, Message>();
  /** The digest up to and including each message, with the one before it that it was made from. */
  readonly #links = new WeakMap<Message, { before: string; after: string }>();

  constructor(format: SigningFormat, connection: Connection) {
    this.#format = format;
    this.#connection = connection;
  }

  isSigned(message: Message): message is AssistantMessage {
    return this.#withoutSignatures(message) !== message;
  }

  /** The messages to send, and their digest. With `reset`, no signed reasoning is among them. */
  valid({ system, tools, messages: given }: ModelRequest, reset: boolean) {
    const lastReset = reset ? given.length : given.findLastIndex((message) => this.#followsRefusal(message));
    const messages: Message[] = [];
    let digested = 0;
    let sofar: string | undefined;
    // Only on demand, since most models sign nothing.
    const prefix = (): string => {
      sofar ??= digest(JSON.stringify([system, tools]));
      for (const message of messages.slice(digested)) sofar = this.#extend(sofar, message);
      digested = messages.length;
      return sofar;
    };
    for (const [at, message] of given.entries()) {
      const holds = !this.isSigned(message) || (at >= lastReset && message.native?.prefix === prefix());
      messages.push(holds ? message : this.#withoutSignatures(message));
    }
    return { messages, prefix };
  }

  #followsRefusal(message: Message): boolean {
    return message.type === "assistant" && message.native?.reset === true && isOwn(message, this.#connection);
  }

  #withoutSignatures(message: Message): Message {
    if (message.type !== "assistant" || !message.native || !isOwn(message, this.#connection)) return message;
    const known = this.#unsigned.get(message);
    if (known) return known;
    const rest = this.#format.unsigned(message.native.data);
    const unsigned = rest ? { ...message, native: { ...message.native, ...rest } } : message;
    this.#unsigned.set(message, unsigned);
    return unsigned;
  }

  #extend(before: string, message: Message): string {
    const known = this.#links.get(message);
    if (known?.before === before) return known.after;
    const after = digest(before + JSON.stringify(message));
    this.#links.set(message, { before, after });
    return after;
  }
}
