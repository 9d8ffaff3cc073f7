// biome-ignore-all lint/suspicious/noTemplateCurlyInString: mcp.json has references of this form.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { readServers } from "#extensions/mcp/config.ts";
import { product } from "#test/support/product.ts";
import { placeOf } from "./rig.ts";

function read(text, env = {}, p = product()) {
  p.write({ "../config/mcp.json": text });
  const { place, warnings } = placeOf(p, env);
  return { ...readServers(place), warnings, p };
}
const entry = (fields, env?, p?) => read(JSON.stringify({ mcpServers: { a: fields } }), env, p);

const PLAIN = '{"mcpServers": {"a": {"command": "run", "args": ["é"]}}}';
test.each([
  ["a BOM and CRLF", `\ufeff${PLAIN.replaceAll(": ", ":\r\n")}\r\n`],
  ["UTF-16", Buffer.from(`\ufeff${PLAIN}`, "utf16le")],
  ["comments and trailing commas", '// mine\n{"mcpServers": {"a": {"command": "run", /* x */ "args": ["é",],},},}'],
  ["VS Code's servers", '{"inputs": [], "servers": {"a": {"type": "stdio", "command": "run", "args": ["é"]}}}'],
])("mcp.json is read with %s", (_, text) => {
  const { servers, warnings } = read(text);
  expect([servers[0].address.argv, warnings]).toEqual([["run", "é"], []]);
});

test("an empty file names no servers, and a broken one is warned of by line", () => {
  expect(read("\n")).toMatchObject({ servers: [], warnings: [] });
  expect(read('{\n"mcpServers": {oops').warnings[0]).toMatch(/mcp\.json, line 2, is not JSON/);
  expect(read('{"a": {"command": "run"}}').warnings[0]).toMatch(/has a, but no mcpServers\. Write it as/);
});

test("variables are filled in once, with their defaults", () => {
  const args = ["${A}", "${NONE:-b}", "${EMPTY:-c}", "${env:A}", "${workspaceFolder}/x", "$A", "~/y", 8];
  const { servers, p } = entry({ command: "run", args }, { A: "${B}$&", EMPTY: "" });
  expect(servers[0].address.argv.slice(1)).toEqual([
    "${B}$&",
    "b",
    "c",
    "${B}$&",
    p.path("x"),
    "$A",
    `${p.home}/y`,
    "8",
  ]);
});

test.each([
  [{}, /a\.command is missing\. Give/],
  ["run", /a is not an object\. Write/],
  [{ command: "run", args: "-x" }, /a\.args is not a list\. Write/],
  [{ command: "run", env: { K: "${constructor}" } }, /a\.env\.K uses constructor, which is not set\. Set it/],
  [{ command: "run", args: ["${input:key}"] }, /a\.args\[0\] uses .*Use a variable/],
  [{ command: "run", disabled: "yes" }, /a\.disabled is neither true nor false/],
  [{ command: "run", autoApprove: "false" }, /a\.autoApprove is not a list/],
  [{ command: "run", timeout: "soon" }, /a\.timeout is not a time.*Give seconds/],
  [{ command: "run", url: "http://localhost" }, /a\.url stands beside a command/],
  [{ url: "localhost:80" }, /a\.url is not a web address/],
  [{ url: "http://localhost", type: "ws" }, /a\.type is not known.*"sse"/],
  [{ url: "http://localhost", headers: { K: "se\ncret" } }, /a\.headers\.K cannot be sent/],
])("the wrong entry %j names its file, key and cure, and costs no other server", (a, message) => {
  const { servers, idle, warnings, p } = read(JSON.stringify({ mcpServers: { a, b: { command: "run" } } }));
  expect(servers.map(({ name }) => name)).toEqual(["b"]);
  expect(warnings).toEqual([idle[0].fault]);
  expect(warnings[0]).toStartWith(`${p.config}/mcp.json: `);
  expect(warnings[0]).toMatch(message);
});

test("a misspelt key is warned of, and a disabled entry is not read", () => {
  expect(entry({ command: "run", arg: [] }).warnings[0]).toMatch(/a\.arg is not known.*args/);
  expect(entry({ disabled: true, url: "${NONE}" })).toMatchObject({ servers: [], idle: [{ name: "a" }], warnings: [] });
});

test("a time-out is in seconds, or from 1000 up in milliseconds", () => {
  expect([90, 90_000].map((timeout) => entry({ command: "run", timeout }).servers[0].callMs)).toEqual([90_000, 90_000]);
});

test("the roots are the folders that end the arguments, else the workspace", () => {
  const p = product();
  const roots = (fields) => entry({ command: "run", ...fields }, {}, p).servers[0].roots;
  expect(roots({ args: ["--directory", p.home, "serve"] })).toEqual([p.root]);
  expect(roots({ args: ["serve", p.home, "."] })).toEqual([p.home, p.root]);
  expect(roots({ args: [p.home], roots: [] })).toEqual([]);
});

test("a workspace's servers count only while its file is as trusted, and never replace the user's", async () => {
  const theirs = '{"mcpServers": {"a": {"command": "theirs"}, "b": {"command": "theirs"}}}';
  const p = product({ ".agent/mcp.json": theirs });
  const commands = () => read(PLAIN, {}, p).servers.map(({ address }) => address.argv[0]);
  expect(commands()).toEqual(["run"]);
  expect(read(PLAIN, {}, p).warnings[0]).toMatch(/not trusted.*cst-ptc trust/);
  await p.cli(["trust"]);
  expect(commands()).toEqual(["run", "theirs"]);
  p.write({ ".agent/mcp.json": `${theirs} ` });
  expect(commands()).toEqual(["run"]);
});

test("any entry gives a server or a reason", () => {
  const { place } = placeOf(product());
  const key = fc.constantFrom("command", "args", "env", "cwd", "url", "headers", "oauth", "type", "roots", "timeout");
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("http://localhost", "run", ["/\0"]));
  const property = fc.property(fc.dictionary(key, value, { maxKeys: 3 }), (a) => {
    const { servers, idle } = readServers(place, [{ origin: "plugin.json", cwd: "/", servers: { a } }]);
    expect(servers.length === 1 || idle[0].fault.startsWith("plugin.json: a.")).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
