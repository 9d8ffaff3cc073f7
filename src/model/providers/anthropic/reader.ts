import type { ModelCall } from "#log/entry.ts";
import { type Draft, usageOf } from "../draft.ts";
import { stopped, streamedError } from "../failure.ts";
import type { Slot } from "../history.ts";
import type { Connection } from "../provider.ts";
import type { EventReader } from "../stream-reply.ts";

const CUT_STOPS = ["max_tokens", "model_context_window_exceeded"];

interface Block {
  type?: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: object;
}

interface Counts {
  input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_read_input_tokens?: number;
  output_tokens?: number;
}

interface Delta {
  text?: string;
  thinking?: string;
  signature?: string;
  partial_json?: string;
  stop_reason?: string | null;
}

interface StreamEvent {
  type?: string;
  index?: number;
  error?: unknown;
  message?: { usage?: Counts };
  content_block?: Block;
  delta?: Delta;
  usage?: Counts;
}

interface WholeMessage {
  content?: Block[];
  usage?: Counts;
  stop_reason?: string | null;
}

export class AnthropicReader implements EventReader {
  readonly #connection: Connection;
  readonly #draft: Draft;
  readonly #blocks = new Map<number, Block>();
  readonly #calls = new Map<number, ModelCall>();
  readonly #counts: Counts = {};
  readonly #needsSignatures: boolean;

  constructor(connection: Connection, draft: Draft, needsSignatures: boolean) {
    this.#needsSignatures = needsSignatures;
    this.#connection = connection;
    this.#draft = draft;
  }

  read(event: StreamEvent): void {
    const { type, index = 0, delta = {} } = event;
    if (type === "error" || event.error) throw streamedError(this.#connection, JSON.stringify(event));
    this.#count(event.message?.usage ?? event.usage);
    if (type === "content_block_start") this.#start(index, event.content_block ?? {});
    if (type === "content_block_delta") this.#extend(index, delta);
    if (type === "content_block_stop") this.#stop(index);
    if (type === "message_delta" && delta.stop_reason) this.#finish(delta.stop_reason);
    if (type !== "message_stop") return;
    if (!this.#draft.finished) this.#finish("end_turn");
    this.#draft.closed = true;
  }

  readWhole({ content, usage, stop_reason }: WholeMessage): boolean {
    if (!Array.isArray(content)) return false;
    this.#count(usage);
    for (const [index, block] of content.entries()) this.#start(index, block);
    this.#finish(stop_reason ?? "end_turn");
    return true;
  }

  native(): Slot[] | undefined {
    const slots = [...this.#blocks.values()].flatMap((block) => this.#slotsOf(block));
    return slots.some((slot) => slot.type === "reasoning") ? slots : undefined;
  }

  #slotsOf(block: Block): Slot[] {
    if (block.type === "text") return [{ type: "text", length: block.text?.length ?? 0 }];
    if (block.type === "tool_use") return [{ type: "call" }];
    // Claude refuses thinking that was cut before its signature. Other models on this wire may sign none.
    const accepted = block.type === "thinking" && (block.signature || !this.#needsSignatures);
    return accepted || block.type === "redacted_thinking" ? [{ type: "reasoning", fields: block }] : [];
  }

  #start(index: number, block: Block): void {
    this.#blocks.set(index, block);
    this.#draft.progress++;
    this.#draft.text(block.text);
    this.#draft.reasoning(block.thinking);
    // A `server_tool_use` streams its input too, but the provider runs it.
    if (block.type === "tool_use") this.#calls.set(index, this.#draft.startCall(block.id, block.name));
  }

  #extend(index: number, delta: Delta): void {
    const block = this.#blocks.get(index) ?? {};
    for (const field of ["text", "thinking", "signature"] as const) {
      if (delta[field]) block[field] = (block[field] ?? "") + delta[field];
    }
    this.#draft.text(delta.text);
    this.#draft.reasoning(delta.thinking);
    const call = this.#calls.get(index);
    if (call && delta.partial_json) this.#draft.addArguments(call, delta.partial_json);
  }

  #stop(index: number): void {
    const call = this.#calls.get(index);
    if (call) this.#draft.endCall(call);
  }

  #finish(reason: string): void {
    if (reason === "refusal") throw stopped(this.#connection, reason);
    const cut = CUT_STOPS.includes(reason);
    // Only now can a call with no arguments be told from one that was cut before them.
    for (const [index, call] of cut ? [] : this.#calls) {
      call.arguments ||= JSON.stringify(this.#blocks.get(index)?.input ?? {});
    }
    this.#draft.finish(cut);
  }

  /** Each figure replaces the one before it, unless it is null. */
  #count(given: Counts | undefined): void {
    if (!given) return;
    Object.assign(this.#counts, Object.fromEntries(Object.entries(given).filter(([, count]) => count !== null)));
    const {
      input_tokens: fresh,
      cache_creation_input_tokens: written = 0,
      cache_read_input_tokens: read,
    } = this.#counts;
    if (fresh === undefined) return;
    this.#draft.usage = usageOf(fresh + written + (read ?? 0), read, this.#counts.output_tokens ?? 0, written);
  }
}
