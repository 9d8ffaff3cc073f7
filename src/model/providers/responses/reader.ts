import type { ModelCall } from "#log/entry.ts";
import { type Draft, usageOf } from "../draft.ts";
import { stopped, streamedError } from "../failure.ts";
import type { Slot } from "../history.ts";
import type { Connection } from "../provider.ts";
import type { EventReader } from "../stream-reply.ts";

interface Item {
  type?: string;
  id?: string;
  status?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  phase?: string | null;
  content?: { text?: string; refusal?: string }[] | null;
  summary?: { text?: string }[];
  encrypted_content?: string | null;
}

interface Outcome {
  status?: string;
  output?: Item[] | null;
  error?: unknown;
  incomplete_details?: { reason?: string } | null;
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

interface StreamEvent {
  type?: string;
  error?: unknown;
  output_index?: number;
  item_id?: string;
  summary_index?: number;
  delta?: string;
  item?: Item;
  response?: Outcome;
}

/** An item's place in the output or, from a server that gives none, as llama.cpp does, its id. */
type ItemKey = number | string;

/** An item of the output, and how much of it has streamed. */
interface Progress {
  item: Item;
  streamed: number;
  call?: ModelCall;
  done?: true;
}

export class ResponsesReader implements EventReader {
  readonly #connection: Connection;
  readonly #draft: Draft;
  readonly #items = new Map<ItemKey, Progress>();

  constructor(connection: Connection, draft: Draft) {
    this.#connection = connection;
    this.#draft = draft;
  }

  read(event: StreamEvent): void {
    const { delta = "", item = {}, response = {} } = event;
    const key = event.output_index ?? event.item_id ?? item.id ?? item.call_id ?? [...this.#items.keys()].at(-1) ?? 0;
    if (event.type === "error" || event.error) throw streamedError(this.#connection, JSON.stringify(event));
    switch (event.type) {
      case "response.output_item.added":
        this.#track(key, item);
        this.#draft.progress++;
        break;
      case "response.output_text.delta":
      case "response.refusal.delta":
        this.#draft.text(this.#count(key, delta));
        break;
      case "response.reasoning_summary_part.added":
        if (event.summary_index) this.#draft.reasoning("\n\n");
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        this.#draft.reasoning(this.#count(key, delta));
        break;
      case "response.function_call_arguments.delta":
        this.#addArguments(key, delta);
        break;
      case "response.output_item.done":
        this.#end(key, item);
        break;
      case "response.failed":
        throw streamedError(this.#connection, JSON.stringify({ error: response.error ?? "no reason was given" }));
      case "response.completed":
      case "response.incomplete":
        this.#finish(response, event.type === "response.incomplete" || response.status === "incomplete");
    }
  }

  readWhole(response: Outcome): boolean {
    if (!Array.isArray(response.output)) return false;
    this.read({ type: response.status === "failed" ? "response.failed" : "response.completed", response });
    return true;
  }

  native(): Slot[] | undefined {
    const all = [...this.#items.values()];
    const reasoning = all.filter(({ item }) => item.type === "reasoning");
    // An id ties an item to the reasoning before it, so ids go back only when all the reasoning does.
    const tied = reasoning.length > 0 && reasoning.every(canGoBack);
    if (!tied && !all.some(({ item }) => item.phase)) return undefined;
    return all.flatMap(({ item, streamed }): Slot[] => {
      const fields = { ...(tied && item.id && { id: item.id }), ...(item.phase && { phase: item.phase }) };
      if (item.type === "message") return [{ type: "text", length: streamed, fields }];
      if (item.type === "function_call") return [{ type: "call", fields }];
      const { status: _, ...sent } = item;
      return tied && item.type === "reasoning" ? [{ type: "reasoning", fields: sent }] : [];
    });
  }

  #track(key: ItemKey, item?: Item): Progress {
    const progress = this.#items.get(key) ?? { item: {}, streamed: 0 };
    this.#items.set(key, progress);
    progress.item = item ?? progress.item;
    if (item?.type === "function_call") progress.call ??= this.#draft.startCall(item.call_id, item.name);
    return progress;
  }

  #count(key: ItemKey, delta: string): string {
    this.#track(key).streamed += delta.length;
    return delta;
  }

  #addArguments(key: ItemKey, delta: string): void {
    const { call } = this.#track(key);
    if (call) this.#draft.addArguments(call, delta);
  }

  /** Some servers send an item only whole. */
  #end(key: ItemKey, item: Item): void {
    const progress = this.#track(key, item);
    progress.done = true;
    const { call, streamed } = progress;
    if (call) {
      Object.assign(call, { id: item.call_id || call.id, name: item.name || call.name });
      if (!call.arguments) this.#draft.addArguments(call, item.arguments ?? "");
      call.arguments = item.arguments || call.arguments;
      if (item.status !== "incomplete") this.#draft.endCall(call);
    }
    if (streamed > 0) return;
    if (item.type === "message") this.#draft.text(this.#count(key, textOf(item)));
    if (item.type === "reasoning") this.#draft.reasoning(textOf(item));
  }

  #finish({ output, usage, incomplete_details }: Outcome, cut: boolean): void {
    if (incomplete_details?.reason === "content_filter") throw stopped(this.#connection, "content_filter");
    if (this.#items.size === 0) {
      for (const [key, item] of (output ?? []).entries()) this.#end(key, item);
    }
    if (typeof usage?.input_tokens === "number") {
      const { cached_tokens: cached, cache_write_tokens: written } = usage.input_tokens_details ?? {};
      this.#draft.usage = usageOf(usage.input_tokens, cached, usage.output_tokens ?? 0, written);
    }
    this.#draft.finish(cut);
    this.#draft.closed = true;
  }
}

/** Since nothing is stored, an item that holds only an id and a summary could not be looked up. */
function canGoBack({ item, done }: Progress): boolean {
  return Boolean(done && (item.encrypted_content || item.content?.length));
}

function textOf({ content, summary = [] }: Item): string {
  if (content?.length) return content.map(({ text, refusal }) => text ?? refusal ?? "").join("");
  return summary.map(({ text }) => text).join("\n\n");
}
