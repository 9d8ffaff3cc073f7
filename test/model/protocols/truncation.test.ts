// Through the real chat wire. With FIGURES=1 it prints the table in docs/protocols.md.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import { wireProvider } from "#model/providers/wire.ts";
import { chunk } from "#test/support/model.ts";
import { carry, FRAMES, hear, TEXT_PROTOCOLS } from "./carrying.ts";

const CODES = [
  'await tools.delete_file({ path: "a" });\nconst s = `\nend\n</parameter>`;\nreturn "中文😀";',
  "return 2;",
];
const CONNECTION = { provider: "test", wire: "chat", base: "http://127.0.0.1/v1", key: "", model: "m", effort: "low" };

function wireOf(parts) {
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

async function tally(title, length, streamCutAt) {
  const ran = [0, 0, 0];
  for (let at = 0; at <= length; at++) {
    const { codes, early, error, message } = await streamCutAt(at);
    expect(codes).toEqual(CODES.slice(0, codes.length));
    if (early.length > 0) expect([error, message?.calls.slice(0, early.length)]).toEqual([undefined, early]);
    ran[codes.length]++;
  }
  if (process.env.FIGURES) console.log(`| ${title} | ${length + 1} | ${ran.join(" | ")} |`);
  expect(ran[2]).toBeGreaterThan(0);
}

for (const protocol of PROTOCOLS) {
  const texts = written(protocol);
  const stream = events(protocol, texts, FRAMES[protocol] ? "stop" : "tool_calls");

  test(`${protocol} runs no part of a call, at whatever byte the output limit falls`, () =>
    tally(`${protocol} | output limit`, Buffer.byteLength(texts.join("")), (at) =>
      carry(protocol, wireOf([events(protocol, firstBytes(texts, at), "length")])),
    ));

  test(`${protocol} runs no part of a call, at whatever byte the connection ends`, () =>
    tally(`${protocol} | connection lost`, stream.length, (at) => carry(protocol, wireOf([stream.subarray(0, at)]))));

  test(`${protocol} reads the same reply however the bytes are split`, async () => {
    const whole = await carry(protocol, wireOf([stream]));
    const splits = fc.array(fc.nat(stream.length), { maxLength: 60 });
    const property = fc.asyncProperty(splits, async (places) => {
      const { message, codes } = await carry(protocol, wireOf(splitAt(stream, places)));
      expect([message, codes]).toEqual([whole.message, CODES]);
    });
    await fc.assert(property, { seed: 5, numRuns: 50 });
  });
}

function splitAt(whole, places) {
  const sorted = [0, ...places.toSorted((a, b) => a - b), whole.length];
  return sorted.slice(1).map((end, place) => whole.slice(sorted[place], end));
}

const SCRAPS = [
  ...["call", "call c1 run_code\n", "call me later\n", "call c2 read_file\n", "arg code ", "arg x y\n", "<<T\n", "T\n"],
  ...["end", "end\n", "3\n", "abc", " ", "\n", "\r\n", "中", "😀", "`", "```\n", "```ts\n", "result c1 exit=0 2\n"],
  ...["<minimax:tool_call>", '<invoke name="run_code">', '<parameter name="code">', "</parameter>", "</invoke>", "<"],
  ...["</minimax:tool_call>", "x".repeat(190), ...TEXT_PROTOCOLS.map((protocol) => FRAMES[protocol]("return 1"))],
];

for (const protocol of TEXT_PROTOCOLS) {
  test(`${protocol} makes the same of any text, well formed or not, however it is split`, async () => {
    const texts = fc.array(fc.constantFrom(...SCRAPS), { maxLength: 14, size: "max" }).map((scraps) => scraps.join(""));
    const endings = fc.constantFrom("stop", "length");
    const property = fc.asyncProperty(texts, fc.array(fc.nat()), endings, async (text, seeds, ending) => {
      const whole = await hear(protocol, text, ending);
      const places = seeds.map((seed) => seed % (text.length + 1));
      for (const script of [splitAt(text, places), text.split("")]) {
        const { message, prose } = await hear(protocol, script, ending);
        expect([message, prose]).toEqual([whole.message, whole.prose]);
      }
      expect(whole.prose).toBe(whole.message.text);
    });
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.RUNS ?? 1000) });
  });

  test(`${protocol} tells the model of every cut after a frame's first words`, async () => {
    const frame = FRAMES[protocol](CODES[0]);
    for (let at = 8; at < frame.length; at++) {
      const { codes, advice } = await hear(protocol, frame.slice(0, at), "length");
      expect([at, codes, advice]).toEqual([at, [], expect.stringContaining("cut off")]);
    }
  });

  test(`${protocol} reads a call of megabytes in small pieces`, async () => {
    for (const code of ["const a = 1;\n".repeat(80_000), "x".repeat(2 ** 20), "</parameter> ".repeat(80_000)]) {
      const { codes } = await hear(protocol, FRAMES[protocol](code).match(/.{1,16}/gs));
      expect(codes[0] === code).toBe(true);
    }
  });
}
