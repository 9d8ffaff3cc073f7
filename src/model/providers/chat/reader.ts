import type { ModelCall, Usage } from "#log/entry.ts";
import { type Draft, usageOf } from "../draft.ts";
import { stopped, streamedError } from "../failure.ts";
import type { Connection, ProviderError } from "../provider.ts";
import type { EventReader } from "../stream-reply.ts";

const FAILED_FINISHES: ReadonlyMap<string, ProviderError["kind"]> = new Map([
  ["content_filter", "final"],
  ["sensitive", "final"],
  ["error", "transient"],
  ["network_error", "transient"],
  ["insufficient_system_resource", "transient"],
  ["model_context_window_exceeded", "overflow"],
]);

export interface ChatNative {
  /** Where the reasoning came. */
  field?: "reasoning_content" | "reasoning";
  /** OpenRouter's. */
  details?: ReasoningDetail[];
  /** Gemini's `extra_content`, of the message and of each call. */
  extra?: object;
  callExtras?: (object | null)[];
}

interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string | null;
}

interface ContentPart {
  text?: string;
  thinking?: ContentPart[];
}

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string | object };
  extra_content?: object;
}

interface Delta {
  content?: string | ContentPart[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  extra_content?: object;
  tool_calls?: CallDelta[] | null;
}

interface ChatUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  cached_tokens?: number;
  prompt_cache_hit_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  /** OpenRouter's, in US dollars. With the user's own key for the provider behind it, only its fee. */
  cost?: number;
  is_byok?: boolean;
}

interface Chunk {
  error?: unknown;
  /** MiniMax reports failures here. */
  base_resp?: { status_code?: number };
  choices?: { finish_reason?: string | null; delta?: Delta | null; usage?: ChatUsage | null }[];
  usage?: ChatUsage | null;
}

interface Completion extends Chunk {
  choices?: { finish_reason?: string | null; message?: Delta | null }[];
}

export class ChatReader implements EventReader {
  readonly #connection: Connection;
  readonly #draft: Draft;
  readonly #native: ChatNative = {};
  readonly #callAt = new Map<number | undefined, ModelCall>();
  /** Every call so far, in order, with its `extra_content`. */
  readonly #extras = new Map<ModelCall, object | null>();

  constructor(connection: Connection, draft: Draft) {
    this.#connection = connection;
    this.#draft = draft;
  }

  read(chunk: Chunk): void {
    if (chunk.error || chunk.base_resp?.status_code) throw streamedError(this.#connection, JSON.stringify(chunk));
    const { delta, finish_reason: finish, usage } = chunk.choices?.[0] ?? {};
    this.#draft.usage = chatUsage(chunk.usage ?? usage ?? {}) ?? this.#draft.usage;
    if (delta) this.#readDelta(delta);
    if (!finish) return;
    const failed = FAILED_FINISHES.get(finish);
    if (failed) throw stopped(this.#connection, finish, failed);
    this.#draft.finish(/length|max_tokens/i.test(finish));
  }

  readWhole(completion: Completion): boolean {
    const { message, finish_reason } = completion.choices?.[0] ?? {};
    if (!message) return false;
    const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
    this.read({ ...completion, choices: [{ delta, finish_reason: finish_reason || "stop" }] });
    return true;
  }

  /** Some servers give no finish reason. */
  done(): void {
    this.#draft.finish(false);
  }

  native(): ChatNative | undefined {
    const callExtras = [...this.#extras.values()];
    const native = callExtras.some(Boolean) ? { ...this.#native, callExtras } : this.#native;
    return Object.keys(native).length > 0 ? native : undefined;
  }

  #readDelta(delta: Delta): void {
    this.#readReasoning(delta);
    const content = delta.content || delta.refusal || [];
    const parts: ContentPart[] = typeof content === "string" ? [{ text: content }] : content;
    for (const { text, thinking = [] } of parts) {
      for (const thought of thinking) this.#draft.reasoning(thought.text);
      this.#draft.text(text);
    }
    if (delta.extra_content) this.#native.extra = delta.extra_content;
    for (const call of delta.tool_calls ?? []) this.#readCall(call);
  }

  #readReasoning({ reasoning_content: content, reasoning, reasoning_details }: Delta): void {
    const details = reasoning_details ?? [];
    if (content || reasoning) this.#native.field ??= content ? "reasoning_content" : "reasoning";
    this.#draft.reasoning(content || reasoning || details.map(({ text, summary }) => text ?? summary ?? "").join(""));
    for (const detail of details) {
      if (detail.type === "reasoning.encrypted") this.#draft.progress++;
      this.#native.details ??= [];
      addDetail(this.#native.details, detail);
    }
  }

  /** Some servers leave out the index, or give every call the same one; there a new id starts a new call. */
  #readCall({ index, id, function: part, extra_content }: CallDelta): void {
    let call = this.#callAt.get(index);
    if (!call || (id && call.id && id !== call.id)) {
      for (const earlier of this.#extras.keys()) this.#draft.endCall(earlier);
      call = this.#draft.startCall();
      this.#callAt.set(index, call);
    }
    this.#extras.set(call, extra_content ?? this.#extras.get(call) ?? null);
    call.id ||= id ?? "";
    call.name ||= part?.name ?? "";
    const given = part?.arguments ?? "";
    this.#draft.addArguments(call, typeof given === "string" ? given : JSON.stringify(given));
  }
}

/** A text or a summary streams in pieces, but its signature is of the whole. */
function addDetail(details: ReasoningDetail[], detail: ReasoningDetail): void {
  const last = details.at(-1);
  const field = detail.type === "reasoning.summary" ? "summary" : "text";
  const continues = last?.type === detail.type && last?.index === detail.index && !last?.signature;
  if (!last || !continues || detail.type === "reasoning.encrypted") details.push({ ...detail });
  else Object.assign(last, detail, { [field]: (last[field] ?? "") + (detail[field] ?? "") });
}

function chatUsage(usage: ChatUsage): Usage | undefined {
  const input = usage.prompt_tokens;
  if (typeof input !== "number") return undefined;
  const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens;
  // xAI and Gemini count reasoning in the total alone.
  const output = Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - input);
  const counted = usageOf(input, cached, output, usage.prompt_tokens_details?.cache_write_tokens);
  return typeof usage.cost === "number" && usage.is_byok === false ? { ...counted, cost: usage.cost } : counted;
}
