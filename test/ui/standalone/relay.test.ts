import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { product, until } from "#test/support/product.ts";
import { MOST_BODY_BYTES, relay } from "#ui/http/app/relay.ts";
import { listener, serveApp } from "./app.ts";

async function relayTo(respond?, settings = {}, env = {}) {
  const provider = listener(respond);
  const app = await serveApp({ mine: { base: `${provider.origin}/v1`, ...settings } }, env);
  const post = (path, init = {}) => fetch(`${app.url}relay/${path}`, { method: "POST", body: "{}", ...init });
  return { ...app, provider, post };
}

test("the relay forwards the page's request and key, and none of this machine's", async () => {
  const reply = () => new Response("busy", { status: 429, headers: { "retry-after": "3", "set-cookie": "a=b" } });
  const settings = { key_env: "MY_KEY", headers: { "x-secret": "from-settings" } };
  const { url, provider, post } = await relayTo(reply, settings, { MY_KEY: "from-machine" });
  const response = await post("mine/chat/completions?x=1", {
    headers: { authorization: "Bearer page", cookie: "c=d" },
  });
  await post("mine/chat/completions");

  expect([response.status, await response.text()]).toEqual([429, "busy"]);
  expect(["retry-after", "set-cookie"].map((name) => response.headers.get(name))).toEqual(["3", null]);
  expect(response.headers.get("content-security-policy")).toContain("sandbox");
  expect(provider.heard[0]).toMatchObject({ method: "POST", path: "/v1/chat/completions?x=1", body: "{}" });
  expect(provider.heard.map(({ headers }) => headers.get("authorization"))).toEqual(["Bearer page", null]);
  const listing = await (await fetch(`${url}relay/`)).text();
  expect(listing).toContain(`${provider.origin}/v1`);
  expect(listing + JSON.stringify(provider.heard)).not.toMatch(/from-machine|from-settings|c=d/);
});

test("a reply streams through, and the provider's request ends when the page's does", async () => {
  let cancelled = false;
  const endless = () =>
    new Response(
      new ReadableStream({
        start: (controller) => controller.enqueue("data: first\n\n"),
        cancel() {
          cancelled = true;
        },
      }),
    );
  const { post } = await relayTo(endless);
  const stop = new AbortController();
  const { body } = await post("mine/chat/completions", { signal: stop.signal });
  expect(Buffer.from((await body.getReader().read()).value).toString()).toBe("data: first\n\n");
  stop.abort();
  await until(() => cancelled);
});

test("what the relay refuses reaches no provider", async () => {
  const { post, provider, builtIn } = await relayTo();
  const refused = [
    [404, "unknown/chat/completions"],
    [404, `${provider.origin}/v1/models`],
    [400, "mine"],
    [400, "mine/..%2fadmin"],
    [400, "mine//models"],
    [405, "mine/models", { method: "DELETE" }],
    [403, "mine/models", { headers: { origin: provider.origin } }],
    [403, "mine/models", { headers: { origin: "null" } }],
    [403, "mine/models", { headers: { "sec-fetch-site": "same-site" } }],
    [403, "mine/models", { headers: { host: "other.test" } }],
    [413, "mine/models", { body: new Uint8Array(MOST_BODY_BYTES + 1) }],
  ];
  for (const [status, path, init] of refused) expect([path, (await post(path, init)).status]).toEqual([path, status]);
  expect([provider.heard, builtIn.heard]).toEqual([[], []]);
});

test("a redirect is not followed, and a provider that is down is named", async () => {
  const elsewhere = listener();
  const { post, provider } = await relayTo(() => Response.redirect(elsewhere.origin, 307));
  expect((await (await post("mine/models")).json()).error.message).toContain("redirects");
  expect(elsewhere.heard).toEqual([]);
  await provider.stop();
  expect((await (await post("mine/models")).json()).error.message).toContain(`cannot reach ${provider.origin}`);
});

test("no path leads out from under the base, however it is decoded", async () => {
  const base = "http://provider.test/v1";
  const pieces = fc.array(fc.constantFrom("a", "/", "/", ".", "..", "%2e", "%2f", "%252e", "\\", "@", ":", ";"));
  const staysUnder = fc.asyncProperty(pieces, async (parts) => {
    const fetchFor = () => async (url) => new Response(new URL(decodeURIComponent(decodeURIComponent(url))).href);
    const options = { providers: new Map([["mine", { base }]]), fetchFor };
    const response = await relay(new Request("http://localhost/"), `mine/${parts.join("")}`, options);
    if (response.status !== 400) expect(await response.text()).toStartWith(`${base}/`);
  });
  await fc.assert(staysUnder, { seed: 3, numRuns: 400 });
});

test("the app is served until a signal, and a port that is taken or wrong is named", async () => {
  const { url, stop } = await serveApp();
  const page = await fetch(url);
  expect(page.headers.get("content-security-policy")).toBe("frame-ancestors 'self'");
  expect(await page.text()).toContain("default-src 'none'");
  expect((await fetch(`${url}settings.json`)).status).toBe(404);
  const { cli } = product();
  expect(await cli(["app", "--port", new URL(url).port])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("in use"),
  });
  expect((await cli(["app", "--port", "eighty"])).stderr).toContain("--port cannot be");
  expect(await stop()).toBe(0);
});

test("--out writes the app with its notices, and goes over nothing but the app", async () => {
  const { cli, read, path } = product({ "own/index.html": "mine" });
  for (const _time of [1, 2]) expect((await cli(["app", "--out", "site/app"])).code).toBe(0);
  expect(readdirSync(path("site/app"))).toContainValues(["index.html", "sw.js", "app.webmanifest"]);
  for (const name of ["preact", "fflate", "quickjs-emscripten-core", "core-js-pure", "typescript"]) {
    expect(read("site/app/licences.txt")).toContain(`${name}\n\n`);
  }
  expect([(await cli(["app", "--out", "own"])).code, read("own/index.html")]).toEqual([2, "mine"]);
  expect((await cli(["app", "--out", "own/index.html"])).stderr).toContain("cannot be written");
  expect((await cli(["app", "--out", "own", "--force"])).code).toBe(0);
});
