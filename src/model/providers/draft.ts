import type { AssistantMessage, ModelCall, Usage } from "#log/entry.ts";
import { argumentsOf } from "./history.ts";
import type { Connection, Piece, Reply } from "./provider.ts";

/** A reply while it streams, on any wire. It alone decides that a call is confirmed. */
export class Draft {
  usage: Usage | undefined;
  /** The provider has said that the model is done. */
  finished = false;
  /** No event will follow. */
  closed = false;
  /** Counts the signs that the model is at work, as opposed to keep-alives and empty events. */
  progress = 0;
  readonly #onPiece: (piece: Piece) => void;
  readonly #said = { text: "", reasoning: "" };
  readonly #tags = new ThinkTags((type, text) => this.#say(type, text));
  readonly #calls: ModelCall[] = [];
  readonly #ended = new Set<ModelCall>();
  #confirmed = 0;
  #cut = false;

  constructor(onPiece: (piece: Piece) => void) {
    this.#onPiece = onPiece;
  }

  text(text: string | null | undefined): void {
    if (!text) return;
    this.progress++;
    this.#tags.feed(text);
  }

  reasoning(text: string | null | undefined): void {
    if (!text) return;
    this.progress++;
    this.#say("reasoning", text);
  }

  startCall(id = "", name = ""): ModelCall {
    const call = { id, name, arguments: "" };
    this.#calls.push(call);
    this.progress++;
    return call;
  }

  addArguments(call: ModelCall, text: string): void {
    call.arguments += text;
    if (text) this.progress++;
    this.#onPiece({ type: "arguments", text });
  }

  /** Calls are confirmed in order, so one whose arguments are not whole holds back those after it. */
  endCall(call: ModelCall): void {
    this.#ended.add(call);
    for (const next of this.#calls.slice(this.#confirmed)) {
      if (!this.#ended.has(next) || !next.name || !argumentsOf(next)) return;
      this.#confirmed++;
      this.#onPiece({ type: "call", call: { ...next } });
    }
  }

  finish(cut: boolean): void {
    this.finished = true;
    this.#cut ||= cut;
    if (this.#cut) return;
    for (const call of this.#calls) this.endCall(call);
  }

  reply({ wire, provider, model }: Connection, data: unknown): Reply {
    this.#tags.end();
    const { text, reasoning } = this.#said;
    const message: AssistantMessage = { type: "assistant", text, calls: this.#calls };
    if (reasoning) message.reasoning = reasoning;
    if (this.#tags.found) message.thinkTags = true;
    if (data !== undefined || this.#tags.found) message.native = { wire, provider, model, data: data ?? null };
    return { message, usage: this.usage, cut: this.#cut };
  }

  #say(type: "text" | "reasoning", text: string): void {
    this.#said[type] += text;
    this.#onPiece({ type, text });
  }
}

/** `cached` was read from the provider's cache, and `written` to it. Both are part of `input`. */
export function usageOf(
  input: number,
  cached: number | null | undefined,
  output: number,
  written?: number | null,
): Usage {
  const usage: Usage = { input, cachedInput: cached ?? 0, output };
  if (typeof cached !== "number") usage.cacheUnknown = true;
  if (written) usage.cacheWrite = written;
  return usage;
}

const OPEN = "<think>";
const CLOSE = "</think>";

type Emit = (type: "text" | "reasoning", text: string) => void;

/**
 * Takes the reasoning out of a streamed text that starts with `<think>`, wherever the chunks are cut.
 * Later tags stay text: an answer may well be about them.
 */
class ThinkTags {
  /** Whether the text had such a start. */
  found = false;
  #phase: "start" | "thinking" | "after" | "answer" = "start";
  #held = "";
  readonly #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = (type, text) => text && emit(type, text);
  }

  feed(chunk: string): void {
    let text = this.#held + chunk;
    this.#held = "";
    if (this.#phase === "start") {
      const start = text.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) {
        this.#held = text;
        return;
      }
      this.found = start.startsWith(OPEN);
      this.#phase = this.found ? "thinking" : "answer";
      if (this.found) text = start.slice(OPEN.length);
    }
    if (this.#phase === "thinking") text = this.#think(text);
    if (this.#phase === "after") text = text.trimStart();
    if (text === "") return;
    this.#phase = "answer";
    this.#emit("text", text);
  }

  end(): void {
    this.#emit(this.#phase === "thinking" ? "reasoning" : "text", this.#held);
    this.#held = "";
  }

  /** Gives back what follows the closing tag. */
  #think(text: string): string {
    const close = text.indexOf(CLOSE);
    if (close >= 0) {
      this.#emit("reasoning", text.slice(0, close));
      this.#phase = "after";
      return text.slice(close + CLOSE.length);
    }
    const last = text.lastIndexOf("<");
    const sure = last >= 0 && CLOSE.startsWith(text.slice(last)) ? last : text.length;
    this.#emit("reasoning", text.slice(0, sure));
    this.#held = text.slice(sure);
    return "";
  }
}
