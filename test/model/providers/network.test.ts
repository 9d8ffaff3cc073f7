import { expect, onTestFinished, test } from "bun:test";
import { readdirSync } from "node:fs";
import { listModels } from "#model/providers/models.ts";
import { modelFetch } from "#platform/local/model-fetch.ts";
import { proxyFor } from "#platform/local/model-network/proxy-choice.ts";
import { chatStream, chunk, KEY } from "#test/support/model.ts";
import { model, product } from "#test/support/product.ts";
import { ask, CONNECTION, failureOf } from "./asking.ts";
import { certificate, httpProxy, socksProxy } from "./proxies.ts";

const NEVER = new AbortController().signal;
const hello = () => new Response(chatStream({ text: "Hello" }));

function serve(fetch, tls?) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch, tls });
  onTestFinished(() => server.stop(true));
  return `${tls ? "https://localhost" : "http://127.0.0.1"}:${server.port}/v1`;
}

const through = (connection, env = {}) => ask(modelFetch({ ...CONNECTION, ...connection }, env), connection);
const headless = (base) => ["--headless", "--prompt", "Hi.", "--api-base", base, "--api-key", KEY, "-m", "m"];

test.each([
  ["http", httpProxy],
  ["socks5", socksProxy],
  ["socks5h", socksProxy],
])("a %s proxy with a password carries plain and TLS requests, and never skips verifying", async (scheme, start) => {
  const { json, path } = product();
  const proxy = await start("me:p@ss");
  const env = { ALL_PROXY: `${scheme}://me:p%40ss@127.0.0.1:${proxy.port}`, NODE_TLS_REJECT_UNAUTHORIZED: "0" };
  const secure = serve(hello, certificate(path("cert.pem")));

  const plain = await json(headless(serve(hello)), { env: { ALL_PROXY: env.ALL_PROXY } });
  expect([plain.done.text, plain.stderr]).toEqual(["Hello", ""]);
  const trusted = await json(headless(secure), { env: { ...env, NODE_EXTRA_CA_CERTS: path("cert.pem") } });
  expect(trusted.done.text).toBe("Hello");
  const untrusted = await json(headless(secure), { env });
  expect([untrusted.code, untrusted.all("retry")]).toEqual([1, []]);
  expect(untrusted.stdout).toMatch(/self.signed/);
  expect(proxy.hosts).toEqual(["127.0.0.1", "localhost", "localhost"]);

  const wrong = `${scheme}://me:wrong-password@127.0.0.1:${proxy.port}`;
  const error = await failureOf(through({ base: serve(hello), proxy: wrong }));
  expect([error.kind, error.message.includes("wrong-password")]).toEqual(["final", false]);
});

test("a direct connection verifies TLS whatever the environment says, and does not retry", async () => {
  const { json, path } = product();
  const base = serve(hello, certificate(path("cert.pem")));
  const ran = await json(headless(base), { env: { NODE_TLS_REJECT_UNAUTHORIZED: "0" } });
  expect([ran.code, ran.all("retry")]).toEqual([1, []]);
  expect(ran.stdout).toContain("TLS is always verified");
});

test("a host in NO_PROXY is reached directly", async () => {
  const proxy = await httpProxy();
  const env = { HTTP_PROXY: `127.0.0.1:${proxy.port}`, NO_PROXY: "127.0.0.0/8" };
  expect([(await product().json(headless(serve(hello)), { env })).done.text, proxy.hosts]).toEqual(["Hello", []]);
});

test("a form goes through a proxy whole", async () => {
  const base = serve(async (request) => new Response((await request.formData()).get("file")));
  const body = new FormData();
  body.set("file", new Blob(["picture"]), "a.png");
  const fetch = modelFetch({ ...CONNECTION, base, proxy: `http://127.0.0.1:${(await httpProxy()).port}` }, {});
  expect(await (await fetch(`${base}/files`, { method: "POST", body })).text()).toBe("picture");
});

test.each([
  ["https://api.a.test/v1", "b.test, .a.test", undefined, false],
  ["https://api.a.test/v1", "A.test:443", undefined, false],
  ["https://api.a.test/v1", "a.test:8080,", undefined, true],
  ["https://data.test/v1", "a.test", undefined, true],
  ["http://[::1]:8080/v1", "::1", undefined, false],
  ["https://a.test/v1", "*", undefined, false],
  ["https://a.test/v1", "*", "socks5://own.test", true],
  ["https://a.test/v1", "", "", false],
])("%s with NO_PROXY %j and its own proxy %j is proxied: %j", async (base, NO_PROXY, proxy, proxied) => {
  expect(Boolean(await proxyFor({ base, proxy }, { http_proxy: "proxy.test:3128", NO_PROXY }))).toBe(proxied);
});

test("a proxy of an unknown kind is refused, without its password", async () => {
  const chosen = proxyFor(CONNECTION, { HTTP_PROXY: "socks4://me:pass/word@proxy.test" });
  await expect(chosen).rejects.toThrow('"socks4://proxy.test" in HTTP_PROXY');
});

test("a redirect is followed within the origin, and never beyond it", async () => {
  const elsewhere = model([]);
  const base = serve(({ url }) => {
    if (url.includes("/v2/")) return hello();
    return Response.redirect(url.includes("/away/") ? elsewhere.base : url.replace("/v1/", "/v2/"), 307);
  });
  expect((await through({ base })).message.text).toBe("Hello");
  await expect(through({ base: `${base}/away` })).rejects.toThrow("where the key is not sent");
  expect(elsewhere.requests).toEqual([]);
});

test("silence before or within a reply is a passing failure, through a proxy too", async () => {
  const half = () => new Response(new ReadableStream({ start: (stream) => stream.enqueue(chunk({ content: "a" })) }));
  for (const proxy of ["", `socks5://127.0.0.1:${(await socksProxy()).port}`]) {
    for (const answer of [half, () => new Promise(() => {})]) {
      const error = await failureOf(through({ base: serve(answer), proxy }, { CST_STALL_TIMEOUT: "0.1" }));
      expect([error.kind, error.message]).toEqual(["transient", expect.stringContaining("stalled")]);
    }
  }
});

test("models are listed, and a refusal has its status", async () => {
  expect(await listModels({ ...CONNECTION, base: model([]).base }, fetch, NEVER)).toEqual(["m"]);
  const base = serve(() => new Response("no", { status: 401 }));
  expect((await failureOf(listModels({ ...CONNECTION, base }, fetch, NEVER))).status).toBe(401);
});

test("a recording holds no key, replays failures too, and says when it has run out", async () => {
  const { agent, outside, read } = product();
  const busy = new Response(`busy, ${KEY}`, { status: 503 });
  await agent([busy, { code: "return 6 * 7" }, { text: "好" }], [], { env: { CST_RECORD_SSE: outside } });
  const names = readdirSync(outside).sort();
  expect([names.length, names[0], names[5]]).toEqual([6, "0001.req.json", "0003.sse"]);
  for (const name of names) expect(read(`${outside}/${name}`)).not.toContain(KEY);

  const ran = await agent([], [], { env: { CST_REPLAY_SSE: outside } });
  expect([ran.requests.length, ran.all("retry").length, ran.result.value, ran.done.text]).toEqual([0, 1, 42, "好"]);

  const fetch = modelFetch(CONNECTION, { CST_REPLAY_SSE: outside });
  for (const _ of [1, 2, 3]) await ask(fetch).catch(() => {});
  await expect(ask(fetch)).rejects.toThrow("has run out, after 3 replies");
  await expect(through({}, { CST_REPLAY_SSE: `${outside}/none` })).rejects.toThrow("Cannot replay");
});

test("CST_STALL_TIMEOUT also ends a reply of nothing but keep-alives", async () => {
  const pull = (stream) => Bun.sleep(5).then(() => stream.enqueue(": keep-alive\n\n"));
  const otherwise = () => new Response(new ReadableStream({ pull }));
  const { agent } = product({ "../config/settings.json": '{"providers":{"openai":{"retries":0}}}' });
  const { done } = await agent([], ["-P", "openai"], { otherwise, env: { CST_STALL_TIMEOUT: "1" } });
  expect(done.error).toMatch(/stalled: only keep-alives came for 1 s.*CST_STALL_TIMEOUT/);
});

test("a recording of the chat wire replays for a model that now defaults to Responses", async () => {
  const { agent, outside } = product();
  await agent([{ text: "Recorded." }], ["-m", "gpt-5.5", "--wire", "chat"], { env: { CST_RECORD_SSE: outside } });
  const { done, requests } = await agent([], ["-m", "gpt-5.5"], { env: { CST_REPLAY_SSE: outside } });
  expect([done.text, requests]).toEqual(["Recorded.", []]);
});
