import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { carry, FRAMES, hear, scriptedWire, sent, TEXT_PROTOCOLS } from "./carrying.ts";

const native = { wire: "anthropic", provider: "p", model: "m", data: [] };
const callOf = (id, args) => ({ id, name: "run_code", arguments: JSON.stringify(args) });
const replyOf = (...calls) => ({ type: "assistant", text: "Working.", calls, native });
const report = (id, more = {}) => ({ type: "report", id, ok: true, text: "中", ...more });

const SCRAPS = [
  ...["end", "CODE", "CODE2", "TEXT", "\n", "\r", "\r\n", " ", "12", "<<T", "arg code 1", "call c9 run_code", "```"],
  ...["</parameter>", "</invoke>", "</minimax:tool_call>", "<![CDATA[", "]]>", "]]]]><![CDATA[>", '"', "\\", "{", "😀"],
  ...["code", "inputs", "max_output", "a", "\u2028"],
];
const hostile = fc.array(fc.constantFrom(...SCRAPS), { maxLength: 6 }).map((scraps) => scraps.join(""));

describe.each(TEXT_PROTOCOLS)("%s", (protocol) => {
  test("sends no tools, and puts results and their images in one user message", async () => {
    const image = { name: "a.png", mediaType: "image/png", data: "AA==" };
    const reply = replyOf(callOf("a", { code: "1" }), callOf("b", { code: "2" }));
    const request = await sent(protocol, [reply, report("a", { images: [image] }), report("b", { ok: false })]);
    expect(request).toMatchObject({ tools: [], system: expect.stringMatching(/^Be brief.\n\nTo call run_code/) });
    expect(request.messages).toMatchObject([
      { type: "assistant", calls: [], native },
      { type: "user", text: "result a exit=0 3\n中\nend\nresult b exit=1 3\n中\nend\n", images: [image] },
    ]);
  });

  test("the example in its instruction is a call that runs", async () => {
    expect((await hear(protocol, (await sent(protocol, [])).system)).codes).toEqual(["return 6 * 7;"]);
  });

  test("gives its own reply back byte for byte", async () => {
    const text = `Look:\r\n\`\`\`\n${FRAMES[protocol]("return 1")}\n\`\`\`  `;
    const { message } = await hear(protocol, text);
    expect((await sent(protocol, [message])).messages[0].text).toBe(text);
  });

  test("writes any other protocol's call so that it reads back the same", async () => {
    const inputs = fc.dictionary(hostile, hostile, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
    const property = fc.asyncProperty(fc.record({ code: hostile, description: hostile, inputs }), async (args) => {
      const { messages } = await sent(protocol, [replyOf(callOf("functions.x:0", { ...args, max_output: 900 }))]);
      const { programs } = await hear(protocol, messages[0].text);
      expect(programs).toEqual([{ id: expect.any(String), ...args, maxOutput: 900 }]);
    });
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.RUNS ?? 500) });
  });
});

test("an id that the model repeats is new in the log, and its own in the result", async () => {
  const first = (await hear("ctl", FRAMES.ctl("1"))).message;
  const messages = [first, report("c1")];
  const second = (await carry("ctl", scriptedWire(FRAMES.ctl("2")), { messages })).message;
  expect(second.calls[0].id).not.toBe("c1");
  const request = await sent("ctl", [...messages, second, report(second.calls[0].id)]);
  expect(request.messages[3].text).toStartWith("result c1 exit=0");
});

test("a native protocol is sent the calls of a text reply, and not its frames", async () => {
  const { message } = await hear("ctl", `Hi.\n${FRAMES.ctl("1")}`);
  const { messages } = await sent("native-eos", [message]);
  expect(messages).toMatchObject([{ type: "assistant", text: "Hi.\n", calls: [callOf("c1", { code: "1" })] }]);
});
