import { expect, test } from "bun:test";
import fc from "fast-check";
import { Project } from "ts-morph";
import { BUILTIN_SDK } from "#generated/sdk.ts";
import { assembleSdk, joinSdks } from "#sdk-gen/assemble.ts";
import { createProgramCheck } from "#sdk-gen/check/check.ts";
import { declareOutside } from "#sdk-gen/declare.ts";

const project = new Project({
  useInMemoryFileSystem: true,
  compilerOptions: { strict: true, types: [], lib: ["lib.es5.d.ts"] },
});

function compileErrors(sdk) {
  const file = project.createSourceFile("sdk.ts", assembleSdk(joinSdks(BUILTIN_SDK, sdk)), { overwrite: true });
  return file.getPreEmitDiagnostics().map((fault) => `${fault.getMessageText()} ${fault.getLineNumber()}`);
}

const tool = (input, output?, name = "t") => ({ name, description: "", input, output });
const declare = (schemas, open?) =>
  declareOutside(
    schemas.map((schema, index) => tool(schema, schema, `t${index}`)),
    open,
  );
const typeOf = (schema) => /Promise<(.*)>/.exec(declareOutside([tool(true, schema)]).tools[0].declaration)[1];
const [string, number] = [{ type: "string" }, { type: "number" }];
const object = (properties, more?) => ({ type: "object", properties, ...more });

test.each([
  [{ enum: ["a", 1, null, true] }, '"a"|1|null|true'],
  [{ const: "a" }, '"a"'],
  [{ ...string, nullable: true }, "string|null"],
  [{ items: { type: ["string", "null"] } }, "(string|null)[]"],
  [{ prefixItems: [string], items: number }, "[string,...number[]]"],
  [{ items: [string, number], additionalItems: false }, "[string,number]"],
  [{ additionalProperties: number }, "Record<string,number>"],
  [{ patternProperties: { "^x": string } }, "Record<string,string>"],
  [object({ a: string }, { additionalProperties: number }), "{a?:string,[key:string]:any}"],
  [{ allOf: [object({ a: string }), object({ b: number }, { required: ["b"] })] }, "{a?:string}&{b:number}"],
  [{ type: "object", oneOf: [object({ a: string }), object({ b: number })] }, "{a?:string}|{b?:number}"],
  [object({ "a/b": string, c: { $ref: "#/properties/a~1b" } }), '{"a/b"?:string,c?:$A1b}'],
  [{ $ref: "#leaf", $defs: { x: { $anchor: "leaf", ...string } } }, "$Leaf"],
  [object({ yes: true, no: false }), "{yes?:any,no?:never}"],
  [{ not: string }, "unknown"],
  [{ $ref: "https://example.com/other.json" }, "unknown"],
  [{ type: "file" }, "unknown"],
  [object({ a: 7, b: null }, { required: "a" }), "{a?:unknown,b?:unknown}"],
  ["nonsense", "unknown"],
])("%j is declared as %s", (schema, type) => {
  expect(typeOf(schema)).toBe(type);
});

test("tools share an equal type, and keep apart unequal ones of one name", () => {
  const using = (Goal) => object({ goal: { $ref: "#/$defs/Goal" } }, { $defs: { Goal } });
  const tree = object({ kids: { items: { $ref: "#/$defs/Goal" } } });
  const sdk = declareOutside([
    tool(using(tree), undefined, "a"),
    tool(using(tree), undefined, "b"),
    tool(using(string)),
  ]);
  expect(Object.values(sdk.types)).toEqual(["type $Goal={kids?:$Goal[]}", "type $Goal_1=string"]);
  expect(compileErrors(sdk)).toEqual([]);
});

test("hostile depth, width and circles give short declarations that compile", () => {
  const range = (length) => Array.from({ length }, (_, index) => index);
  const self = { $ref: "#/$defs/a" };
  const circle = (a) => ({ ...self, $defs: { a } });
  const ladder = (step) => ({
    $ref: "#/$defs/0",
    $defs: Object.fromEntries(range(3000).map((n) => [n, step({ $ref: `#/$defs/${n + 1}` })])),
  });
  const schemas = [
    range(50_000).reduce((inner) => object({ inner }), string),
    object(Object.fromEntries(range(20_000).map((n) => [`f${n}`, { ...string, description: "word ".repeat(99) }]))),
    { enum: range(50_000).map(String) },
    { allOf: range(30).map((n) => ({ anyOf: [object({ [`a${n}`]: string }), object({ [`b${n}`]: string })] })) },
    ladder((next) => ({ allOf: [next, next] })),
    ladder((next) => object({ left: next, right: next })),
    circle(self),
    circle({ anyOf: [self, string] }),
    circle({ additionalProperties: self }),
    circle({ prefixItems: [self], items: self }),
  ];
  const sdk = declare(schemas);
  expect(compileErrors(sdk)).toEqual([]);
  for (const { name } of sdk.tools) expect(assembleSdk(sdk, [name]).length).toBeLessThan(40_000);
});

test("whatever schemas hold, every tool is declared on one line, and all of it compiles", () => {
  const word = fc.oneof(fc.constantFrom("a", "b", "new", "__proto__", "*/", "x\ny", "@ts-expect-error"), fc.string());
  const $ref = fc.constantFrom("#", "#/$defs/a", "#/$defs/b", "#/$defs/new", "#/properties/a", "#/anyOf/0", "#/%", "");
  const kind = fc.constantFrom("object", "object", "array", "string", "integer", "boolean", "null", "odd");
  const { schema } = fc.letrec((tie) => {
    const [one, many] = [tie("schema"), fc.array(tie("schema"), { maxLength: 3 })];
    const map = fc.dictionary(word, one, { maxKeys: 3 });
    const some = (keywords) => fc.record(keywords, { requiredKeys: [] });
    const keywords = Object.fromEntries(
      ["type", "properties", "items", "enum", "const", "required", "$ref", "anyOf", "description"].map((name) => [
        name,
        fc.jsonValue({ maxDepth: 1 }),
      ]),
    );
    return {
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(fc.record({ $ref }), fc.record({ type: kind }), fc.boolean(), some(keywords)),
        some({ properties: map, required: fc.array(word, { maxLength: 2 }), additionalProperties: one, $ref }),
        some({ type: fc.array(kind), items: fc.oneof(one, many), prefixItems: many, nullable: fc.boolean() }),
        some({ allOf: many, anyOf: many, description: word }),
      ),
    };
  });
  const root = fc.tuple(schema, schema, schema).map(([top, a, b]) => ({ ...top, $defs: { a, b } }));
  const compiles = fc.property(fc.array(root, { minLength: 10, maxLength: 20 }), fc.boolean(), (schemas, open) => {
    const sdk = declare(schemas, open);
    expect(assembleSdk(sdk).split(/[\n\r\u2028\u2029]/)).toHaveLength(
      schemas.length + Object.keys(sdk.types).length + 2,
    );
    expect(compileErrors(sdk)).toEqual([]);
  });
  fc.assert(compiles, { seed: 7, numRuns: 25 });
});

test("the type check lets through all that a schema does, and still finds real mistakes", () => {
  const input = object({ id: number, any: { not: string }, pair: { prefixItems: [string] } }, { required: ["id"] });
  const output = object({ sum: number, extra: { not: string } });
  const tools = [tool(input, output, "open"), tool({ ...input, additionalProperties: false }, undefined, "closed")];
  const check = createProgramCheck(assembleSdk(declareOutside(tools, true)));
  expect(
    check(`const r = await tools.open({ id: 1, spare: true, any: [1], pair: ["a", 2] });
      return [r.sum, r.extra.deep.er, (await tools.closed({ id: 1 })).whatever];`),
  ).toEqual([]);
  expect(check("await tools.closed({ id: 1, spare: true })")[0].message).toContain("no field spare");
  expect(check(`await tools.open({ id: "1" })`)[0].message).toContain("id must be a number");
});
