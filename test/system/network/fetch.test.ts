import { expect, test } from "bun:test";
import { createServer } from "node:https";
import zlib from "node:zlib";
import { webFetch } from "#agent/tools/web.ts";
import { localWeb } from "#system/network/local-web.ts";
import { scratch } from "#test/support/scratch.ts";
import { served, site, visit } from "./site.ts";

const TEXT = { "content-type": "text/plain" };
const redirect = (response, location) => response.writeHead(302, { location }).end();
const failure = (promise) => promise.catch((error) => error);

test("every hop is cleared by name, looked up once, cleared by address and dialled there", async () => {
  const { port, requests } = await site((response, { url }) =>
    url === "/" ? redirect(response, `//two.test:${port}/end`) : response.end("there"),
  );
  const steps = [];
  const resolve = async (name) => {
    steps.push(`look up ${name}`);
    return ["127.0.0.1"];
  };
  const clear = async (effects) => steps.push(...effects);
  const [one, two] = [`http://one.test:${port}/`, `http://two.test:${port}/end`];
  const context = { web: localWeb({ env: {}, resolve }), clear, signal: new AbortController().signal };
  expect(await webFetch.run({ url: one }, context)).toMatchObject({ url: two, status: 200, text: "there" });
  expect(steps).toEqual(
    [one, two].flatMap((url) => [
      { kind: "fetch", url },
      `look up ${new URL(url).hostname}`,
      { kind: "fetch", url, address: "127.0.0.1" },
    ]),
  );
  expect(requests.map(({ headers }) => headers.host)).toEqual([`one.test:${port}`, `two.test:${port}`]);
});

test("a refused host is never looked up, and the refusal is thrown on unchanged", async () => {
  const refusal = new Error("no");
  const names = [];
  const options = { clear: () => Promise.reject(refusal), resolve: async (name) => names.push(name) };
  expect(await failure(visit("http://one.test/", options))).toBe(refusal);
  expect(names).toEqual([]);
});

test("nothing is dialled when one of a name's addresses is refused", async () => {
  const { port, requests } = await site((response) => response.end());
  const clear = (_, addresses) => (addresses?.includes("::1") ? Promise.reject(new Error("no")) : undefined);
  const resolve = async () => ["127.0.0.1", "::1"];
  await expect(visit(`http://one.test:${port}`, { clear, resolve })).rejects.toThrow(/^no$/);
  expect(requests).toEqual([]);
});

test.each([
  ["file:///notes.txt", "http:// or https://"],
  ["one.test/page", "whole URL"],
  ["http://me:secret@one.test/", "user name or password"],
])("%s is refused as an argument", (url, cure) => {
  expect(() => webFetch.effects({ url })).toThrow(cure);
});

test("redirects are bounded, and lead only to the web", async () => {
  const { url, requests } = await site((response, { url }) => redirect(response, url === "/" ? "/" : "file:///x"));
  await expect(visit(url)).rejects.toThrow("10 redirects");
  expect(requests).toHaveLength(11);
  await expect(visit(`${url}/file`)).rejects.toThrow("starts with file:");
});

test("an error status is a result, and JSON stays as it is", async () => {
  const [contentType, text] = ["application/json", '{ "a": "<b>&amp;" }\r\n'];
  const { url } = await site((response) => response.writeHead(404, { "content-type": contentType }).end(text));
  expect(await visit(url)).toEqual({ url: `${url}/`, status: 404, contentType, text });
});

test("binary answers are refused by type or by content, and text of a vague type is read", async () => {
  await expect(served("x", { "content-type": "image/png" })).rejects.toThrow("binary (image/png)");
  await expect(served("a\0b", TEXT)).rejects.toThrow("binary");
  expect((await served("echo", { "content-type": "application/octet-stream" })).text).toBe("echo");
});

test.each([
  ["gzip", zlib.gzipSync],
  ["deflate", zlib.deflateSync],
  ["deflate", zlib.deflateRawSync],
  ["br", zlib.brotliCompressSync],
  ["zstd", zlib.zstdCompressSync],
  ["identity", (text) => text],
])("a %s body is read, and cut at the limit between characters", async (coding, compress) => {
  const headers = { ...TEXT, "content-encoding": coding };
  expect((await served(compress("中文"), headers)).text).toBe("中文");
  const { text } = await served(compress("中".repeat(100_000)), headers, { limits: { bytes: 1000 } });
  expect(text).toBe(`${"中".repeat(333)}\n\n[Truncated: it is over the limit of 1000 bytes]`);
});

test.each([
  ["the header", "text/plain; charset=GBK", "\xd6\xd0\xce\xc4", "中文"],
  ["a meta tag", "text/html", '<!-- <meta charset=gbk> --><meta charset="Shift_JIS"><p>\x93\xfa\x96\x7b', "日本"],
  ["http-equiv", "text/html", '<meta http-equiv=Content-Type content="text/html; charset=latin1"><p>caf\xe9', "café"],
  ["a BOM, before the header", "text/plain; charset=latin1", "\xff\xfeh\0i\0", "hi"],
  ["the bytes, when the label is unknown", "text/plain; charset=nonsense", "\xd6\xd0\xce\xc4", "中文"],
])("the charset comes from %s", async (_, type, bytes, text) => {
  expect((await served(Buffer.from(bytes, "latin1"), { "content-type": type })).text).toBe(text);
});

test("a silent server fails at the time limit, and a stalled one gives what it sent", async () => {
  const { url } = await site((response, { url }) => url === "/part" && response.writeHead(200, TEXT).write("some"));
  await expect(visit(url, { limits: { milliseconds: 50 } })).rejects.toThrow("limit of 0.05 s");
  const { text } = await visit(`${url}/part`, { limits: { milliseconds: 500 } });
  expect(text).toMatch(/^some\n\n\[Truncated: .*limit of 0.5 s/);
});

test("waiting for an approval uses none of the time", async () => {
  const options = { limits: { milliseconds: 500 }, clear: () => Bun.sleep(300) };
  expect((await served("ok", TEXT, options)).text).toBe("ok");
});

test.each(["look-up", "headers", "body"])("an abort ends the wait for the %s", async (stage) => {
  const controller = new AbortController();
  const stop = () => setTimeout(() => controller.abort(new Error("stopped")), 20);
  const { port } = await site((response) => {
    if (stage === "body") response.write("some");
    stop();
  });
  const resolve = async () => (stage === "look-up" ? new Promise(stop) : ["127.0.0.1"]);
  const error = await failure(visit(`http://one.test:${port}`, { resolve, signal: controller.signal }));
  expect(error).toBe(controller.signal.reason);
});

test("an unknown name and a dropped connection each name their cause", async () => {
  await expect(visit("http://one.test", { resolve: async () => [] })).rejects.toThrow("Cannot find one.test");
  const { url } = await site((response) => response.destroy());
  await expect(visit(url)).rejects.toThrow(`Cannot reach ${url}`);
});

test.skipIf(!Bun.which("openssl"))("a certificate that nobody vouches for is refused", async () => {
  const { root, read } = scratch();
  const make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=one.test";
  Bun.spawnSync(make.split(" "), { cwd: root });
  const secure = (listener) => createServer({ key: read("key"), cert: read("cert") }, listener);
  const { port, requests } = await site((response) => response.end(), secure);
  await expect(visit(`https://one.test:${port}`)).rejects.toThrow("is not trusted");
  expect(requests).toEqual([]);
});
