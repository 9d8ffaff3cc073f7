// Scripted streams: on each wire, some reasoning, a text, and two calls.
import { chunk } from "#test/support/model.ts";

export const events = (...all) => all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

export const CALLS = [
  { id: "a", name: "f", arguments: '{"code":"一"}' },
  { id: "b", name: "f", arguments: '{"code":"}"}' },
];

const halves = (text) => [text.slice(0, 5), text.slice(5)];

const chatCall = ({ id, name, arguments: text }, index) =>
  halves(text)
    .map((half) => chunk({ tool_calls: [{ index, id, function: { name, arguments: half } }] }))
    .join("");

export const block = (index, content_block, ...deltas) =>
  events(
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  );

const toolUse = ({ id, name, arguments: text }, i) =>
  block(3 + i, { type: "tool_use", id, name, input: {} }, ...halves(text).map((partial_json) => ({ partial_json })));

export const item = (output_index, whole, kind?, ...deltas) =>
  events(
    { type: "response.output_item.added", output_index, item: { ...whole, arguments: "", encrypted_content: "early" } },
    ...deltas.map((delta) => ({ type: `response.${kind}.delta`, output_index, delta })),
    { type: "response.output_item.done", output_index, item: whole },
  );

const functionCall = ({ id, ...call }, i) => {
  const whole = { type: "function_call", id: `fc_${id}`, call_id: id, ...call };
  return item(2 + i, whole, "function_call_arguments", ...halves(call.arguments));
};

const chatUsage = {
  prompt_tokens: 10,
  completion_tokens: 1,
  total_tokens: 15,
  prompt_cache_hit_tokens: 6,
  prompt_tokens_details: { cache_write_tokens: 3 },
};
const anthropicUsage = { input_tokens: 1, cache_creation_input_tokens: 3, cache_read_input_tokens: 6 };
const responsesUsage = {
  input_tokens: 10,
  output_tokens: 5,
  input_tokens_details: { cached_tokens: 6, cache_write_tokens: 3 },
};

export const STREAMS = {
  chat: [
    chunk({ reasoning_content: "Hmm" }),
    chunk({ content: "Hi" }),
    ...CALLS.map(chatCall),
    chunk({}, "tool_calls"),
    events({ choices: [], usage: chatUsage }),
  ].join(""),
  anthropic: [
    events({ type: "message_start", message: { usage: anthropicUsage } }),
    block(0, { type: "thinking", thinking: "" }, { thinking: "Hmm" }, { signature: "SIGNED" }),
    block(1, { type: "text", text: "" }, { text: "Hi" }),
    block(2, { type: "redacted_thinking", data: "SEALED" }),
    ...CALLS.map(toolUse),
    events({
      type: "message_delta",
      delta: { stop_reason: "tool_use" },
      usage: { input_tokens: null, output_tokens: 5 },
    }),
    events({ type: "message_stop" }),
  ].join(""),
  responses: [
    item(
      0,
      { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SEALED" },
      "reasoning_summary_text",
      "Hmm",
    ),
    item(1, { type: "message", id: "msg_1", phase: "commentary" }, "output_text", "Hi"),
    ...CALLS.map(functionCall),
    events({ type: "response.completed", response: { usage: responsesUsage } }),
  ].join(""),
};
