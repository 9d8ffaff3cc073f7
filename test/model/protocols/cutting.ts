// A scripted reply with two calls, through the real chat wire, cut at every byte. The tests and the benchmark share it.
import { wireProvider } from "#model/providers/wire.ts";
import { chunk } from "#test/support/model.ts";
import { carry, FRAMES } from "./carrying.ts";

export const CODES = [
  'await tools.delete_file({ path: "a" });\nconst s = `\nend\n</parameter>`;\nreturn "中文😀";',
  "return 2;",
];
const CONNECTION = { provider: "test", wire: "chat", base: "http://127.0.0.1/v1", key: "", model: "m", effort: "low" };

export function wireOf(parts) {
  const fetch = async () =>
    new Response(ReadableStream.from(parts), { headers: { "content-type": "text/event-stream" } });
  return wireProvider(CONNECTION, fetch);
}

/** What the model writes, in the pieces that the wire tells apart. */
function written(protocol) {
  if (!FRAMES[protocol]) return CODES.map((code) => JSON.stringify({ code }));
  return [`Two steps.\n${CODES.map((code, place) => FRAMES[protocol](code, `c${place + 1}`)).join("\n")}`];
}

function events(protocol, texts, finish) {
  const deltas = texts.flatMap((text, index) => {
    const pieces = text.match(/.{1,12}/gsu) ?? [];
    if (FRAMES[protocol]) return pieces.map((content) => ({ content }));
    const head = { index, id: `c${index}`, function: { name: "run_code", arguments: "" } };
    const rest = pieces.map((piece) => ({ index, function: { arguments: piece } }));
    return text ? [head, ...rest].map((call) => ({ tool_calls: [call] })) : [];
  });
  return Buffer.from(`${deltas.map((delta) => chunk(delta)).join("")}${chunk({}, finish)}data: [DONE]\n\n`);
}

function firstBytes(texts, length) {
  let left = length;
  return texts.map((text) => {
    const bytes = Buffer.from(text).subarray(0, Math.max(left, 0));
    left -= bytes.length;
    return new TextDecoder().decode(bytes, { stream: true });
  });
}

export const wholeStream = (protocol) => events(protocol, written(protocol), FRAMES[protocol] ? "stop" : "tool_calls");

/** By cause, what the loop gets from the reply for each byte at which it can end. */
export const CUTS = {
  async *"output limit"(protocol) {
    const texts = written(protocol);
    for (let at = 0; at <= Buffer.byteLength(texts.join("")); at++)
      yield await carry(protocol, wireOf([events(protocol, firstBytes(texts, at), "length")]));
  },
  async *"connection lost"(protocol) {
    const stream = wholeStream(protocol);
    for (let at = 0; at <= stream.length; at++) yield await carry(protocol, wireOf([stream.subarray(0, at)]));
  },
};
