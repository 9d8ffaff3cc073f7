import { expect, test } from "bun:test";
import fc from "fast-check";
import { PROTOCOLS } from "#model/protocols/protocol.ts";
import { carry, FRAMES, hear, TEXT_PROTOCOLS } from "./carrying.ts";
import { CODES, CUTS, wholeStream, wireOf } from "./cutting.ts";

for (const protocol of PROTOCOLS) {
  const stream = wholeStream(protocol);

  test.each(Object.keys(CUTS))(`${protocol} runs no part of a call, at whatever byte it is cut: %s`, async (cause) => {
    let most = 0;
    for await (const { codes, early, error, message } of CUTS[cause](protocol)) {
      expect(codes).toEqual(CODES.slice(0, codes.length));
      if (early.length > 0) expect([error, message?.calls.slice(0, early.length)]).toEqual([undefined, early]);
      most = Math.max(most, codes.length);
    }
    expect(most).toBe(CODES.length);
  });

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
