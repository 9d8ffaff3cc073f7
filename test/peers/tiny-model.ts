// A one-layer llama model of random weights, as a GGUF file, with a chat template that has tools and reasoning.
// To write one by hand: bun test/peers/tiny-model.ts FILE
//
// Three of its tokens are a whole thought, a whole call and a whole answer. One column of the weights is set to rank them
// first, and under STEERING llama-server picks the best that is not yet in the prompt. So the answer comes only once the
// thought and the call have both gone back to the server intact.

export const THOUGHT = "I will multiply.";
export const ANSWER = "The program has run.";
const CALL = '<tool_call>\n{"name": "run_code", "arguments": {"code": "return 6 * 7"}}\n</tool_call>';

const TEMPLATE = `{%- if tools %}{{ '<|im_start|>system\\nTools:\\n' }}
{%- for tool in tools %}{{ tool | tojson }}{{ '\\n' }}{%- endfor %}{{ '<|im_end|>\\n' }}
{%- endif %}
{%- for message in messages %}
{{- '<|im_start|>' + message.role + '\\n' }}
{%- if message.reasoning_content %}{{ '<think>' + message.reasoning_content + '</think>' }}{%- endif %}
{%- if message.content %}{{ message.content }}{%- endif %}
{%- for call in message.tool_calls or [] %}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}{{ call.function.arguments | tojson }}
{{- '}\\n</tool_call>' }}
{%- endfor %}
{{- '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{%- endif %}`;

const [NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE] = [1, 2, 3, 4, 6];
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const longer = (pieces) => pieces.flatMap((piece) => LETTERS.map((letter) => piece + letter));
const PAIRS = longer(["▁", ...LETTERS]);
const ASCII = Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at));
const typed = (type, texts) => texts.map((text) => ({ text, type }));
const TOKENS = [
  ...typed(UNKNOWN, ["<unk>"]),
  ...typed(CONTROL, ["<s>", "<|im_end|>", "<|im_start|>"]),
  ...typed(USER_DEFINED, [`<think>${THOUGHT}</think>`, CALL, ANSWER]),
  ...typed(
    BYTE,
    Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`),
  ),
  ...typed(NORMAL, ["▁", ...ASCII, ...PAIRS, ...longer(PAIRS)]),
];
const [START, END] = [1, 2];

export const STEERING = ["--temp", "0", "--repeat-last-n", "-1", "--presence-penalty", "1000"];
/** Logits, by token. The end token is in every prompt, so with the penalty it ranks just below the other three. */
const FAVOURED = { [END]: 1500, 4: 900, 5: 800, 6: 700 };

const WIDTH = 32;
const TENSORS = {
  token_embd: [WIDTH, TOKENS.length],
  output: [WIDTH, TOKENS.length],
  output_norm: [WIDTH],
  "blk.0.attn_norm": [WIDTH],
  "blk.0.ffn_norm": [WIDTH],
  ...Object.fromEntries(
    ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"].map((name) => [
      `blk.0.${name}`,
      [WIDTH, WIDTH],
    ]),
  ),
};

// GGUF, version 3, is little-endian. Each kind of value has a number, which is written before it.
const bytesOf = (numbers) => Buffer.from(numbers.buffer);
const u32 = (value) => bytesOf(Uint32Array.of(value));
const u64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
const f32 = (value) => bytesOf(Float32Array.of(value));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const KINDS = { u32: [4, u32], i32: [5, u32], f32: [6, f32], bool: [7, (on) => Buffer.of(on)], string: [8, string] };
const ARRAY = 9;
const ALIGNMENT = 32;

function field([name, kind, value]) {
  const [number, write] = KINDS[kind];
  const typedValue = Array.isArray(value)
    ? [u32(ARRAY), u32(number), u64(value.length), ...value.map(write)]
    : [u32(number), write(value)];
  return Buffer.concat([string(name), ...typedValue]);
}

const FIELDS = [
  ["general.architecture", "string", "llama"],
  ["general.name", "string", "tiny"],
  ["llama.context_length", "u32", 32_768],
  ["llama.embedding_length", "u32", WIDTH],
  ["llama.feed_forward_length", "u32", WIDTH],
  ["llama.block_count", "u32", 1],
  ["llama.attention.head_count", "u32", 1],
  ["llama.attention.layer_norm_rms_epsilon", "f32", 1e-5],
  ["tokenizer.ggml.model", "string", "llama"],
  ["tokenizer.ggml.tokens", "string", TOKENS.map(({ text }) => text)],
  ["tokenizer.ggml.token_type", "i32", TOKENS.map(({ type }) => type)],
  ["tokenizer.ggml.scores", "f32", TOKENS.map(({ text }) => text.length)],
  ["tokenizer.ggml.bos_token_id", "u32", START],
  ["tokenizer.ggml.eos_token_id", "u32", END],
  ["tokenizer.ggml.add_space_prefix", "bool", 0],
  ["tokenizer.chat_template", "string", TEMPLATE],
];

/** The first dimension of every embedding dwarfs the rest, so the output's first column decides the logits. */
function setFirstColumn(name, values) {
  if (name === "output_norm") values[0] = 1;
  for (const token of TOKENS.keys()) {
    if (name === "token_embd") values[token * WIDTH] = 1000;
    if (name === "output") values[token * WIDTH] = (FAVOURED[token] ?? 0) / Math.sqrt(WIDTH);
  }
  return values;
}

export function tinyModel() {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 - 0.5;
  };
  const header = [
    Buffer.from("GGUF"),
    u32(3),
    u64(Object.keys(TENSORS).length),
    u64(FIELDS.length),
    ...FIELDS.map(field),
  ];
  const weights = [];
  let offset = 0;
  for (const [name, shape] of Object.entries(TENSORS)) {
    const values = bytesOf(setFirstColumn(name, Float32Array.from({ length: shape.reduce((a, b) => a * b) }, random)));
    // The 0 says 32-bit floats.
    header.push(string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    weights.push(values);
    offset += values.length;
  }
  const head = Buffer.concat(header);
  return Buffer.concat([head, Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT), ...weights]);
}

if (import.meta.main) await Bun.write(process.argv[2], tinyModel());
