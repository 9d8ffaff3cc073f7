// Calls in the text of a reply, for any form.

import type { AssistantMessage } from "#log/entry.ts";
import type { ModelRequest, Piece, Provider, Reply } from "#model/providers/provider.ts";
import type { CarriedCall } from "./fault.ts";
import type { Form, Reader } from "./form.ts";
import { freshId, historyWriter } from "./history.ts";

export function textProtocol(form: Form, provider: Provider): Provider {
  const writeHistory = historyWriter(form);
  return {
    async reply(request, onPiece, signal) {
      const system = `${request.system}\n\n${form.instruction}`;
      const sent = { ...request, system, messages: writeHistory(request.messages), tools: [] };
      const stream = new TextStream(form, request, onPiece);
      let reply: Reply;
      try {
        reply = await provider.reply(sent, (piece) => stream.hear(piece), signal);
      } catch (error) {
        // A rejection would be retried, and a confirmed call may have run already.
        if (signal.aborted || !stream.confirmed) throw error;
        reply = stream.broken();
      }
      return stream.end(reply);
    },
  };
}

class TextStream {
  readonly #form: Form;
  readonly #onPiece: (piece: Piece) => void;
  readonly #reader: Reader;
  readonly #ids = new Set<string>();
  readonly #calls: CarriedCall[] = [];
  #written = "";
  #prose = "";
  #reasoning = "";
  /** A call that is read after this needs no piece, since the reply brings it. */
  #ended = false;

  constructor(form: Form, { messages }: ModelRequest, onPiece: (piece: Piece) => void) {
    this.#form = form;
    this.#onPiece = onPiece;
    for (const message of messages) if (message.type === "report") this.#ids.add(message.id);
    this.#reader = form.reader({
      prose: (text) => {
        this.#prose += text;
        onPiece({ type: "text", text });
      },
      framed: (text) => onPiece({ type: "arguments", text }),
      call: (call) => this.#takeCall(call),
    });
  }

  get confirmed(): boolean {
    return this.#calls.length > 0;
  }

  /** A native call waits for the end, where it follows the calls in the text. */
  hear(piece: Piece): void {
    if (piece.type === "reasoning") this.#reasoning += piece.text;
    if (piece.type === "text") {
      this.#written += piece.text;
      this.#reader.feed(piece.text);
    } else if (piece.type !== "call") this.#onPiece(piece);
  }

  /** What the wire had sent when it failed. */
  broken(): Reply {
    const reasoning = this.#reasoning || undefined;
    return { message: { type: "assistant", text: this.#written, reasoning, calls: [] }, cut: true };
  }

  end(reply: Reply): Reply {
    this.#ended = true;
    const dropped = this.#reader.end(reply.cut);
    if (this.#calls.length === 0) return reply;
    const nativeCalls = reply.message.calls;
    const message: AssistantMessage = { ...reply.message, text: this.#prose, calls: [...this.#calls, ...nativeCalls] };
    const text = this.#written.slice(0, this.#written.length - dropped);
    if (nativeCalls.length === 0 && text.trim()) message.written = { protocol: this.#form.name, text };
    return { ...reply, message };
  }

  #takeCall(read: CarriedCall): void {
    const call = { ...read, id: freshId(read.id || `call_${this.#ids.size + 1}`, this.#ids) };
    this.#ids.add(call.id);
    this.#calls.push(call);
    if (!this.#ended) this.#onPiece({ type: "call", call });
  }
}
