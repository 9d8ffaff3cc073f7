import { expect, test } from "bun:test";
import fc from "fast-check";
import { AnswerSchema } from "#agent/context/answer-schema.ts";
import { lastTold } from "#test/support/model.ts";
import { model, product } from "#test/support/product.ts";

const SCHEMA = { type: "object", required: ["n"], properties: { n: { type: "integer" } } };

async function ask(replies, schema = JSON.stringify(SCHEMA), otherwise?) {
  const { flags, requests } = model(replies, otherwise);
  const args = ["--headless", "--prompt", "Count.", "--output-schema", "s.json", ...flags];
  return { ...(await product({ "s.json": schema }).cli(args)), requests };
}

test("a misfit goes back with its errors, and the answer is JSON alone", async () => {
  const ran = await ask([{ text: '{"n":"two"}' }, { text: 'Here:\n```json\n{\n  "n": 2\n}\n```' }]);
  expect([ran.code, ran.stdout]).toEqual([0, '{"n": 2}\n']);
  expect(lastTold(ran.requests[0])).toContain(JSON.stringify(SCHEMA));
  expect(lastTold(ran.requests[1])).toMatch(/#\/n: .*integer/);
});

test("an answer that never fits is exit 1, with nothing on stdout", async () => {
  const ran = await ask([], undefined, { text: "Two." });
  expect([ran.code, ran.stdout, ran.requests.length]).toEqual([1, "", 4]);
});

test.each(["{", "[]", '{"type":"text"}', '{"items":{"$ref":"#/$defs/no"}}', '{"pattern":"("}', '{"required":"n"}'])(
  "a bad schema is exit 2 before any request: %s",
  async (schema) => {
    const ran = await ask([], schema);
    expect([ran.code, ran.requests.length, ran.stderr]).toEqual([2, 0, expect.stringContaining("s.json")]);
  },
);

test.each([
  [{ type: "array", items: { $ref: "#" } }, [[], [[]]], [[1]]],
  [{ $dynamicAnchor: "t", type: "array", items: { $dynamicRef: "#t" } }, [[]], [1]],
  [{ properties: { type: { const: 1 }, id: { type: "string" } } }, { type: 1 }, { type: 2 }],
  [{ pattern: "^[\\w-.]+\\@\\d\\-$" }, "a-b.c@1-", "a b@1-"],
  [{ $schema: "http://json-schema.org/draft-04/schema#", minimum: 1, exclusiveMinimum: true }, 2, 1],
  [{ oneOf: [{ type: "null" }, { type: "string", format: "date" }] }, null, "soon"],
  [{ required: ["constructor"] }, { constructor: 1 }, {}],
])("real schemas work: %j", (given, good, bad) => {
  const schema = new AnswerSchema(given);
  expect(schema.read(JSON.stringify(good))).toHaveProperty("json");
  expect(schema.read(JSON.stringify(bad))).toHaveProperty("errors");
});

test("any JSON comes through unchanged, fenced or not", () => {
  const schema = new AnswerSchema(true);
  const holds = (value, fence) => {
    const text = JSON.stringify([value, "```"], null, 2);
    expect(JSON.parse(schema.read(`${fence}\r\n${text}\r\n${fence}`).json)).toEqual(JSON.parse(text));
  };
  fc.assert(fc.property(fc.jsonValue(), fc.constantFrom("", "```"), holds), { seed: 2 });
  expect(schema.read("12345678901234567890")).toEqual({ json: "12345678901234567890" });
});
