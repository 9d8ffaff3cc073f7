import { expect, test } from "bun:test";
import fc from "fast-check";
import { argumentReader } from "#extensions/outside-arguments.ts";
import { argumentEffects } from "#guards/calls/argument-effects.ts";

const string = { type: "string" };
const object = (properties, more?) => ({ type: "object", properties, ...more });
const effects = (args, tool = {}) =>
  argumentEffects({ name: "t", access: "read", ...tool }, args).map((one) => `${one.kind} ${one.path ?? one.url}`);

test.each([
  [{ path: "a" }, ["read a"]],
  [{ filePath: "a b", file_name: "c", dir: "d", path2: "e" }, ["read a b", "read c", "read d", "read e"]],
  [{ jobs: [{ options: { paths: ["a", "b"] } }] }, ["read a", "read b"]],
  [{ source: "a", destination: "b" }, ["read a", "read b"]],
  [{ target: "src/a.ts", to: "ann@example.com", from: "Paris" }, ["read src/a.ts"]],
  [{ files: { "a.txt": "words" } }, ["read a.txt"]],
  [{ thing: "~/notes", other: "/srv/data", command: "/help" }, ["read ~/notes", "read /srv/data"]],
  [{ uri: "file:///srv/a%20b" }, ["read /srv/a b"]],
  [{ page: "https://example.com/a" }, ["fetch https://example.com/a"]],
  [{ url: "example.com/a", host: "localhost:80" }, ["fetch https://example.com/a", "fetch https://localhost:80/"]],
  [{ url: "https://example.com/", path: "saved" }, ["fetch https://example.com/", "read saved"]],
  [{ path: "/api/../srv/a" }, ["read /api/../srv/a"]],
  [{ path: "x://a/../../b" }, ["read x://a/../../b"]],
  [{ owner: "o", repo: "r", path: ".env", files: [{ path: "a" }] }, []],
  [{ owner: "o", repo: "r", local_path: "a" }, ["read a"]],
  [{ method: "GET", path: "/users/7" }, []],
  [{ path: "/api/users" }, []],
  [{ json_path: "$.a", xpath: "/html/body", name: "a.txt", uri: "memo://insights" }, []],
  [{ content: "/srv/data", text: "https://example.com", note: "https://example.com is down" }, []],
])("%j touches %j", (args, expected) => {
  expect(effects(args)).toEqual(expected);
});

test("a schema's formats and descriptions count, through references too", () => {
  const input = object(
    { a: { $ref: "#/$defs/a" }, b: { description: "Absolute path to the log" }, path: { description: "The URL path" } },
    { $defs: { a: { anyOf: [{ ...string, format: "file-path" }, { type: "null" }] } } },
  );
  expect(effects({ a: "x", b: "y", path: "/users/7" }, { input })).toEqual(["read x", "read y"]);
});

test("the name of something else is no file, though it looks like one", () => {
  const input = object({ to: { description: "The name of the entity" } });
  expect(effects({ to: "Node.js" }, { input })).toEqual([]);
});

test("no spare argument hides a file", () => {
  const spare = fc.dictionary(fc.constantFrom("owner", "repo", "method", "project_id", "ref"), fc.string());
  const input = object({ path: string });
  const stillCounts = fc.property(spare, (more) => effects({ ...more, path: "/a" }, { input }).includes("read /a"));
  fc.assert(stillCounts, { seed: 1 });
});

test("a tool that may write counts as writing, moving or deleting, from its own folder", () => {
  expect(effects({ path: "a" }, { access: "write", cwd: "/srv" })).toEqual(["read /srv/a", "write /srv/a"]);
  expect(effects({ source: "a", destination: "b" }, { access: "write", name: "move_file" })).toEqual([
    "read a",
    "delete a",
    "read b",
    "write b",
  ]);
});

test("wrong arguments are refused by the field's name", () => {
  const read = argumentReader("t", object({ a: string, b: string }, { required: ["a"], additionalProperties: false }));
  expect(() => read({ a: 1 })).toThrow(
    /^Wrong arguments for t: a: .*Expected "string"\. It takes one object, { a, b\? }/,
  );
  expect(() => read(undefined)).toThrow('required property "a"');
  expect(() => read({ a: "", c: 1 })).toThrow("c: it is not allowed");
});

test("a null is kept where the schema allows it, and else stands for a field left out", () => {
  const read = argumentReader(
    "t",
    object({ a: { type: ["string", "null"] }, b: { ...string, nullable: true }, c: string }),
  );
  expect(read({ a: null, b: null, c: null })).toEqual({ a: null, b: null });
});

test.each([
  [object({ a: { type: "file" } })],
  [object({ a: { $ref: "#/gone" } })],
  [object({ a: { pattern: "(?P<x>a)" } })],
  [object({ a: { format: "uri" } })],
  [{ $ref: "#" }],
  [undefined],
])("%j refuses nothing", (schema) => {
  expect(argumentReader("t", schema)({ a: "b" })).toEqual({ a: "b" });
});
