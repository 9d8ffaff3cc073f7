import { expect, test } from "bun:test";
import fc from "fast-check";
import { ts } from "ts-morph";
import { z } from "zod";
import { assembleSdk, spaced } from "#sdk-gen/assemble.ts";
import { declareTool } from "#sdk-gen/declare.ts";
import { generateSdk } from "#sdk-gen/generate.ts";

const tool = (name, input, output?, description = "") => ({ name, description, input, output });
const Step = z.object({ done: z.boolean().describe("seen to pass") }).meta({ id: "Step" });
const Goal = z.object({ steps: z.array(Step) }).meta({ id: "Goal" });
const sdk = generateSdk([
  tool("read", z.object({ path: z.string(), from: z.int().default(1).describe("a line") }), z.string(), "Reads\nit."),
  tool("list", z.object({ kinds: z.array(z.enum(["a", "b"])).optional() }), z.record(z.string(), z.number())),
  tool("get_goal", z.object({}), Goal.nullable()),
  tool("set_goal", Goal, Goal),
  tool("odd-name", z.object({ "a b": z.tuple([z.string(), z.any()]) })),
]);

test("each tool is one line, and each named type is declared once", () => {
  expect(assembleSdk(sdk).split("\n")).toEqual([
    'declare class ToolError extends Error{tool:string;code:"denied"|"invalid"|"failed";rule?:string}',
    "declare const inputs:Record<string,string>",
    "declare const state:Record<string,any>// JSON kept between programs",
    "declare const recovered:any[]",
    expect.stringContaining("declare function atomic<T>("),
    "type Goal={steps:Step[]}",
    "type Step={done:boolean}// done: seen to pass",
    "declare const tools:{",
    "read(a:{path:string,from?:number}):Promise<string>// Reads it. from: a line",
    'list(a?:{kinds?:("a"|"b")[]}):Promise<Record<string,number>>',
    "get_goal():Promise<Goal|null>",
    "set_goal(a:Goal):Promise<Goal>",
    '"odd-name"(a:{"a b":[string,any]}):Promise<void>',
    "}",
  ]);
});

test("for people, declarations are spaced, but for their strings and comments", () => {
  expect(spaced('f(a:{"b:c":"//,"|1,d?:T}):U// e:f,g')).toBe('f(a: {"b:c": "//," | 1, d?: T}): U // e:f,g');
});

test("a subset has only the types it needs, and the same bytes in whatever order it is asked for", () => {
  expect(assembleSdk(sdk, ["read"])).not.toContain("Goal");
  expect(assembleSdk(sdk, ["get_goal"])).toContain("type Step=");
  expect(assembleSdk(sdk, ["get_goal", "read"])).toBe(assembleSdk(sdk, ["read", "get_goal"]));
});

test("declarations that clash or do not compile stop the build", () => {
  const none = z.object({});
  const named = (id, field) => z.object({ field }).meta({ id });
  expect(() => generateSdk([tool("a", none), tool("a", none)])).toThrow("Two tools are named a");
  expect(() => generateSdk([tool("a", named("T", z.string())), tool("b", named("T", z.number()))])).toThrow("named T");
  expect(() => generateSdk([tool("a", named("ToolError", z.string()))])).toThrow("does not compile");
});

test("a plain JSON Schema may recur, mix types and leave references dangling", () => {
  const node = { properties: { next: { $ref: "#/definitions/node" } } };
  const properties = { a: { $ref: "#/definitions/node" }, b: { type: ["string", "null"] }, c: { $ref: "#/gone" } };
  expect(declareTool(tool("t", { properties, definitions: { node } })).tool.declaration).toBe(
    "t(a?:{a?:{next?:unknown},b?:string|null,c?:unknown}):Promise<void>",
  );
});

test("no name, literal or description can break out of its line", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("new", "a\nb", "\u2028", "*/", '"'));
  const staysInLine = fc.property(text, text, text, (name, field, words) => {
    const input = { properties: { [field]: { const: words, description: words } } };
    const { declaration } = declareTool(tool(name, input, undefined, words)).tool;
    expect(declaration).not.toMatch(/[\n\r\u2028\u2029]/);
    expect(ts.createSourceFile("a.ts", `type T={\n${declaration}\n}`, 99).parseDiagnostics).toEqual([]);
  });
  fc.assert(staysInLine, { seed: 1 });
});
