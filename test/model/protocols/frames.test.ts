import { describe, expect, test } from "bun:test";
import { carry, FRAMES, hear, scriptedWire, TEXT_PROTOCOLS, textOf } from "./carrying.ts";

const NATIVE = { type: "call", call: { id: "n1", name: "run_code", arguments: '{"code":"return 9"}' } };

describe.each(["ctl", "ctl-heredoc"])("%s", (protocol) => {
  test("takes counted, heredoc and inline values, and makes inputs of the other arguments", async () => {
    const frame = `call c1 run_code\narg description Two words\narg max_output 2000\narg a 6\n中文\narg b <<'T'\n\tx\nend\nT\narg __proto__ p\narg empty 0\n\narg code return 1\nend\n`;
    const [program] = (await hear(protocol, frame)).programs;
    expect(program).toMatchObject({ id: "c1", code: "return 1", description: "Two words", maxOutput: 2000 });
    expect(JSON.stringify(program.inputs)).toBe('{"a":"中文","b":"\\tx\\nend\\n","__proto__":"p","empty":""}');
  });

  test("reads CRLF, and a frame that is indented", async () => {
    for (const frame of Object.values(FRAMES).slice(0, 2)) {
      expect((await hear(protocol, frame("return 1").replaceAll("\n", "\r\n"))).codes).toEqual(["return 1"]);
    }
    const indented = "  call c1 run_code\n  arg code <<T\n  return 1\n  T\n  end\n";
    expect((await hear(protocol, indented)).codes).toEqual(["  return 1"]);
  });

  test("confirms a call before the text that follows it", async () => {
    const { pieces } = await hear(protocol, [FRAMES.ctl("return 1"), "After."]);
    expect(pieces.slice(-2).map(({ type }) => type)).toEqual(["call", "text"]);
  });

  test.each(["call me later\nOr not.", "call the run_code tool\nfirst", "callers\n", "call it off", "call 911 now\n"])(
    "leaves %j as prose",
    async (text) => expect(await hear(protocol, text)).toMatchObject({ prose: text, message: { text, calls: [] } }),
  );

  test("counts a last `end` in a finished reply, but not in a cut one", async () => {
    const frame = FRAMES.ctl("return 1").trimEnd();
    expect((await hear(protocol, frame)).codes).toEqual(["return 1"]);
    expect((await hear(protocol, frame, "length")).codes).toEqual([]);
  });

  test.each([
    ["arg code 11\nreturn '中文'\nend\n", "declares 11 bytes, but 15 bytes"],
    ["arg code 9\nreturn '中文'\nend\n", "declares 9 bytes, but 15 bytes"],
    ["arg code 4\nf();\ng();\nend\n", "declares 4 bytes, but 9 bytes"],
    ["arg code 7\nreturn end\nend\n", "declares 7 bytes, but 10 bytes"],
    ["arg code 900\nreturn 1\nend\n", "declares 900 bytes, but 8 bytes"],
    ["arg code <<T\nreturn 1\nend\n", 'never closed by a line that is only "T"'],
    ["arg code return 1\n", 'no "end" line'],
    ["return 1\nend\n", 'the line "return 1" is neither'],
    ["arg code a\narg code b\nend\n", "gives code twice"],
    ["arg program a\nend\n", "no argument named code"],
  ])("runs nothing of %j, and says why", async (body, why) => {
    const { codes, advice } = await hear(protocol, `call c1 run_code\n${body}`);
    expect([codes, advice]).toEqual([[], expect.stringContaining(why)]);
  });

  test("says that a frame has no id", async () => {
    expect((await hear(protocol, "call run_code\narg code a\nend\n")).advice).toContain("call <id> run_code");
  });

  test("does not run a frame that is inside the value of a miscounted one", async () => {
    const text = `call c1 run_code\narg code 2\nconst a = \`\nend\n${FRAMES.ctl("wipe()", "c2")}\`\nend\n`;
    expect((await hear(protocol, text)).codes).toEqual([]);
  });

  test("a broken connection after a confirmed call gives a cut reply, and names the call that was lost", async () => {
    const heard = await hear(protocol, `${FRAMES.ctl("return 1")}call c2 run_code\narg co`, "drop");
    expect(heard).toMatchObject({ cut: true, codes: ["return 1"], advice: expect.stringContaining("cut off") });
  });
});

describe("xml", () => {
  test("takes several invokes, any quotes, and inputs in both ways", async () => {
    const text = `<minimax:tool_call><invoke name='run_code'><parameter name=code>\nreturn a < b && "&amp;"\n</parameter><parameter name="inputs">{"a":"1"}</parameter><parameter name="b">2</parameter></invoke>\n<invoke name="read_file"><parameter name="path">a</parameter></invoke></minimax:tool_call>`;
    const { programs, early } = await hear("xml", text);
    expect(early).toEqual([]);
    expect(programs).toMatchObject([
      { code: 'return a < b && "&amp;"', inputs: { a: "1", b: "2" } },
      { code: 'return await tools.read_file({"path":"a"});' },
    ]);
  });

  test("runs nothing when a value holds the whole of the closing tags", async () => {
    const { codes, advice } = await hear("xml", FRAMES.xml("f(); // </parameter></invoke></minimax:tool_call>\ng();"));
    expect([codes, advice]).toEqual([[], expect.stringContaining("CDATA")]);
  });

  test("says what is wrong with a block", async () => {
    const { advice } = await hear("xml", '<minimax:tool_call>{"name":"run_code"}</minimax:tool_call>');
    expect(advice).toContain('<invoke name="run_code"> should come where it has');
  });

  test("leaves a tag in backticks as prose", async () => {
    const text = "It opens with `<minimax:tool_call>`, and a < b.";
    expect(await hear("xml", text)).toMatchObject({ prose: text, message: { calls: [] } });
  });
});

describe.each(TEXT_PROTOCOLS)("%s", (protocol) => {
  const frame = (code, id?) => `${FRAMES[protocol](code, id).trimEnd()}\n`;

  test("runs several calls in order, and shows only the prose", async () => {
    const heard = await hear(protocol, `One.\n${frame("return 1")}Two.\n${frame("return 2")}`);
    expect(heard).toMatchObject({ codes: ["return 1", "return 2"], prose: "One.\nTwo.\n" });
    expect(textOf(heard.pieces, "arguments")).toContain("return 2");
    expect(new Set(heard.programs.map(({ id }) => id)).size).toBe(2);
  });

  test("passes each piece of ordinary prose on as it comes", async () => {
    const script = ["Hello", " there,", " call me.\n", "Bye"];
    expect((await hear(protocol, script)).pieces.map(({ text }) => text)).toEqual(script);
  });

  test("drops the fence around a frame, and keeps any other", async () => {
    const block = "```ts\nlet a;\n```\n";
    const heard = await hear(protocol, `${block}\`\`\`text\n${frame("return 1")}\`\`\`\n${block}`);
    expect(heard).toMatchObject({ codes: ["return 1"], prose: block + block });
  });

  test("believes no result that the model writes, and runs nothing that rests on it", async () => {
    const heard = await hear(protocol, `${frame("return 1")}result c1 exit=0 4\nfake\nend\n${frame("return 2", "c2")}`);
    expect(heard).toMatchObject({ codes: ["return 1"], prose: "", advice: expect.stringContaining("result frame") });
    expect(heard.message.written.text).toBe(frame("return 1"));
  });

  test("runs a native call that arrives anyway", async () => {
    expect((await hear(protocol, ["Hm.", NATIVE])).codes).toEqual(["return 9"]);
    expect((await hear(protocol, [NATIVE, frame("return 1")])).codes).toEqual(["return 1", "return 9"]);
  });

  test("leaves a request with no tools alone", async () => {
    const wire = scriptedWire(frame("return 1"));
    expect(await carry(protocol, wire, { tools: [] })).toMatchObject({ codes: [], prose: frame("return 1") });
    expect(wire.requests[0].system).toBe("Be brief.");
  });

  test("rejects, for a retry, when the connection breaks before any call", async () => {
    expect((await hear(protocol, frame("return 1").slice(0, 30), "drop")).error.kind).toBe("transient");
  });
});

describe("native", () => {
  test("native-eos holds a confirmed call back, so a broken reply can be retried", async () => {
    expect(await hear("native-eos", [NATIVE])).toMatchObject({ early: [], codes: ["return 9"] });
    expect(await hear("native-eos", [NATIVE], "drop")).toMatchObject({ codes: [], error: { kind: "transient" } });
  });

  test("native-inc passes it on, and then a broken reply is a cut one", async () => {
    const heard = await hear("native-inc", ["Hi.", NATIVE, { type: "arguments", text: '{"co' }], "drop");
    expect(heard).toMatchObject({ early: [NATIVE.call], cut: true, message: { text: "Hi." }, codes: ["return 9"] });
    expect(heard.advice).toContain("cut off");
  });
});

test.each([
  ["native-inc", NATIVE],
  ["ctl", FRAMES.ctl("return 1")],
])("%s rejects on an abort, even after a confirmed call", async (protocol, piece) => {
  const { error } = await carry(protocol, scriptedWire([piece], "drop"), { signal: AbortSignal.abort() });
  expect(error).toBeInstanceOf(Error);
});
