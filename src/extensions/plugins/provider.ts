// A worker as the provider. Its failures are final: nothing that a worker was asked is asked again.
import { messageOf } from "#guards/errors.ts";
import { type Fields, isFields } from "#guards/fields.ts";
import type { ModelCall, Usage } from "#log/entry.ts";
import { type Connection, type Piece, type Provider, ProviderError, type Reply } from "#model/providers/provider.ts";
import type { Form } from "./protocol.ts";
import { sentMessages } from "./protocol.ts";
import type { Answerer } from "./worker.ts";

const REPLY: Form<Reply | { overflow: string }> = {
  wanted: '{"text"?: text, "calls"?: [{"name", "arguments"}], "usage"?: {"input", "output"}}, with text or calls',
  read(result) {
    if (!isFields(result)) return undefined;
    return typeof result.overflow === "string" ? { overflow: result.overflow } : replyOf(result);
  },
};

export function providerOf(worker: Answerer, { model, effort }: Connection): Provider {
  return {
    async reply({ system, messages, tools }, tell, signal) {
      const told = { text: "", reasoning: "" };
      const onPiece = (piece: unknown): boolean => {
        if (!isPiece(piece)) return false;
        told[piece.type] += piece.text;
        if (piece.text) tell({ type: piece.type, text: piece.text });
        return true;
      };
      const params = { model, effort, system, messages: sentMessages(messages, "data"), tools };
      const reply = await worker.ask({ method: "reply", params, form: REPLY, signal, onPiece }).catch((error) => {
        signal.throwIfAborted();
        throw new ProviderError(messageOf(error).replace(/\s+/g, " "));
      });
      if ("overflow" in reply) throw new ProviderError(`The plugin ${worker.name} says: ${reply.overflow}`, "overflow");
      // Front ends and text protocols go by the pieces, so what was not streamed is told now.
      for (const type of ["reasoning", "text"] as const) {
        const whole = reply.message[type] ?? "";
        if (whole.startsWith(told[type])) onPiece({ type, text: whole.slice(told[type].length) });
      }
      return reply;
    },
  };
}

function isPiece(piece: unknown): piece is Extract<Piece, { type: "text" | "reasoning" }> {
  return isFields(piece) && (piece.type === "text" || piece.type === "reasoning") && typeof piece.text === "string";
}

function replyOf(result: Fields): Reply | undefined {
  if (result.text === undefined && result.calls === undefined) return undefined;
  const [text, reasoning, given] = [result.text ?? "", result.reasoning ?? "", result.calls ?? []];
  if (typeof text !== "string" || typeof reasoning !== "string" || !Array.isArray(given)) return undefined;
  const calls = given.flatMap((call) => callOf(call) ?? []);
  const usage = usageOf(result.usage);
  if (new Set(calls.map(({ id }) => id)).size < given.length || (result.usage && !usage)) return undefined;
  const message = { type: "assistant", text, reasoning: reasoning || undefined, calls } as const;
  return { message, usage, cut: result.cut === true };
}

function callOf(call: unknown): ModelCall | undefined {
  if (!isFields(call)) return undefined;
  const { name, arguments: args, id = `call_${crypto.randomUUID().slice(0, 13)}` } = call;
  if (typeof name !== "string" || typeof id !== "string" || args === undefined) return undefined;
  return { id, name, arguments: typeof args === "string" ? args : JSON.stringify(args) };
}

function usageOf(usage: unknown): Usage | undefined {
  if (!isFields(usage)) return undefined;
  const { input, output, cachedInput } = usage;
  if (!isCount(input) || !isCount(output)) return undefined;
  return isCount(cachedInput) ? { input, output, cachedInput } : { input, output, cachedInput: 0, cacheUnknown: true };
}

function isCount(value: unknown): value is number {
  return typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
}
