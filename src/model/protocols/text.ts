// Carries calls in the text of a reply, and their results in the next user message, in any text protocol's form.
import type { AssistantMessage, Message, Report } from "#log/entry.ts";
import type { ModelRequest, Piece, Provider, Reply } from "#model/providers/provider.ts";
import type { CarriedCall } from "./fault.ts";
import { asWord, type Form, type Reader, resultFrame } from "./form.ts";

export function textProtocol(form: Form, provider: Provider): Provider {
  const writeHistory = historyWriter(form);
  return {
    async reply(request, onPiece, signal) {
      const system = `${request.system}\n\n${form.instruction}`;
      const sent = { ...request, system, messages: writeHistory(request.messages), tools: [] };
      const stream = new TextStream(form, request, onPiece);
      let reply: Reply;
      try {
        reply = await provider.reply(sent, (piece) => stream.read(piece), signal);
      } catch (error) {
        // A rejection would be retried, and a confirmed call may have run already.
        if (signal.aborted || !stream.confirmed) throw error;
        reply = stream.partialReply();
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
  read(piece: Piece): void {
    if (piece.type === "reasoning") this.#reasoning += piece.text;
    if (piece.type === "text") {
      this.#written += piece.text;
      this.#reader.feed(piece.text);
    } else if (piece.type !== "call") this.#onPiece(piece);
  }

  /** What the wire had sent when it failed. */
  partialReply(): Reply {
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

const REPEAT = /__\d+$/;

/** Writes only the messages that extend the last history with the same start. The rest are the same objects as then. */
function historyWriter(form: Form): (messages: readonly Message[]) => Message[] {
  const kept = new WeakMap<object, WrittenHistory>();
  return (messages) => {
    const key = messages[0] ?? messages;
    const known = kept.get(key);
    const history = known?.isPrefixOf(messages) ? known : new WrittenHistory(form);
    kept.set(key, history);
    return history.extend(messages);
  };
}

class WrittenHistory {
  readonly #form: Form;
  readonly #given: Message[] = [];
  readonly #written: Message[] = [];
  #verbatim = false;

  constructor(form: Form) {
    this.#form = form;
  }

  isPrefixOf(messages: readonly Message[]): boolean {
    return this.#given.every((given, at) => given === messages[at]);
  }

  extend(messages: readonly Message[]): Message[] {
    const written = this.#written;
    for (const message of messages.slice(this.#given.length)) {
      if (message.type === "assistant") {
        this.#verbatim = message.written?.protocol === this.#form.name;
        written.push(writeReply(this.#form, message));
      } else if (message.type === "report") {
        const id = asWord(this.#verbatim ? message.id.replace(REPEAT, "") : message.id);
        written.push(withResult(this.#given.at(-1)?.type === "report" ? written.pop() : undefined, id, message));
      } else written.push(message);
      this.#given.push(message);
    }
    return [...written];
  }
}

/**
 * Models repeat ids, which native protocols refuse, so a repeated one is numbered for the log.
 * A result goes back under the id that the model wrote.
 */
function freshId(written: string, taken: ReadonlySet<string>): string {
  const stem = asWord(written);
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}__${number}`;
  return id;
}

function writeReply(form: Form, message: AssistantMessage): AssistantMessage {
  const { written, ...plain } = message;
  if (written?.protocol === form.name) return { ...plain, text: written.text, calls: [] };
  if (message.calls.length === 0) return message;
  const prose = message.text.trimEnd();
  return { ...plain, text: `${prose}${prose && "\n"}${form.write(message.calls)}`, calls: [] };
}

function withResult(earlier: Message | undefined, id: string, report: Report): Message {
  const before = earlier?.type === "user" ? earlier : undefined;
  const images = [...(before?.images ?? []), ...(report.images ?? [])];
  const text = (before?.text ?? "") + resultFrame(id, report);
  return { type: "user", from: "host", text, ...(images.length > 0 && { images }) };
}
