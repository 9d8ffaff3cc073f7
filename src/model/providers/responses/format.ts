// OpenAI's Responses API. Nothing is stored there: each request carries the whole history.

import type { Image, Message } from "#log/entry.ts";
import { modelFacts } from "../catalogue/lookup.ts";
import { cacheKey } from "../digest.ts";
import { dataUrl, orNothing, type Part, partsOf, slotsIn } from "../history.ts";
import { bearerHeader } from "../http.ts";
import type { Connection, ModelRequest } from "../provider.ts";
import type { WireFormat } from "../stream-reply.ts";
import { isDeepSeek } from "../vendor.ts";
import { ResponsesReader } from "./reader.ts";

/** A ChatGPT plan takes functions only inside a namespace. */
const NAMESPACE = "agent";

export function responsesFormat(connection: Connection): WireFormat {
  const effort = effortWord(connection);
  return {
    path: "/responses",
    auth: bearerHeader,
    fields: (request) => fields(connection, effort, request),
    list: "input",
    ids: { pattern: /^[\w-]{1,64}$/, unique: true },
    items: (messages) => messages.flatMap((message) => itemsOf(connection, message)),
    unsigned,
    reader: (current, draft) => new ResponsesReader(current, draft),
  };
}

/** Undefined for a model that is not known to reason, since one that does not would reject it. */
function effortWord(connection: Connection): string | undefined {
  const word = modelFacts(connection)?.efforts?.[connection.effort];
  return word ?? (isDeepSeek(connection) ? connection.effort : undefined);
}

function fields(connection: Connection, effort: string | undefined, request: ModelRequest): object {
  const { system, tools } = request;
  const { chatgptPlan } = connection;
  // Tools are strict by default here, which would make every optional argument required.
  const functions = tools.map((tool) => ({ type: "function", ...tool, strict: false }));
  const namespace = { type: "namespace", name: NAMESPACE, description: "The agent's tools", tools: functions };
  return {
    model: connection.model,
    stream: true,
    store: false,
    max_output_tokens: chatgptPlan ? undefined : connection.maxTokens,
    prompt_cache_key: cacheKey(request),
    ...(effort && { reasoning: { effort, summary: "auto" }, include: ["reasoning.encrypted_content"] }),
    ...(tools.length > 0 && { tools: chatgptPlan ? [namespace] : functions }),
    instructions: system || undefined,
  };
}

/** An item's id ties it to the reasoning before it, so the ids go too. */
function unsigned(data: unknown): { data: unknown } | undefined {
  const slots = slotsIn(data);
  if (!slots.some(({ fields = {} }) => "encrypted_content" in fields && fields.encrypted_content)) return undefined;
  const kept = slots.filter(({ type }) => type !== "reasoning");
  return {
    data: kept.map(({ fields = {}, ...slot }) => ({
      ...slot,
      fields: "phase" in fields ? { phase: fields.phase } : {},
    })),
  };
}

function itemsOf(connection: Connection, message: Message): object[] {
  if (message.type === "assistant") return partsOf(message, connection).map((part) => partItem(part, connection));
  const content = textAndImages(message.text, message.images);
  if (message.type === "user") return [{ role: "user", content }];
  return [{ type: "function_call_output", call_id: message.id, output: content }];
}

function partItem(part: Part, { chatgptPlan }: Connection): object {
  if (part.type === "reasoning") return part.fields;
  if (part.type === "call") {
    const { id, ...call } = part.call;
    return {
      type: "function_call",
      ...part.fields,
      call_id: id,
      ...call,
      ...(chatgptPlan && { namespace: NAMESPACE }),
    };
  }
  if (!part.fields || !("id" in part.fields))
    return { type: "message", role: "assistant", ...part.fields, content: part.text };
  const content = [{ type: "output_text", text: part.text, annotations: [] }];
  return { type: "message", role: "assistant", status: "completed", ...part.fields, content };
}

function textAndImages(text: string, images: readonly Image[] = []): string | object[] {
  if (images.length === 0) return orNothing(text);
  return [...(text.trim() ? [{ type: "input_text", text }] : []), ...images.map(imagePart)];
}

function imagePart(image: Image): object {
  const source = image.fileId ? { file_id: image.fileId } : { image_url: dataUrl(image) };
  return { type: "input_image", ...source, detail: "auto" };
}
