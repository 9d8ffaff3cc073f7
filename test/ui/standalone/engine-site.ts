// Serves engine-page.ts under a strict content security policy, with a scripted model on another origin.
import { afterAll, afterEach, beforeAll, expect, setDefaultTimeout } from "bun:test";
import { join } from "node:path";
import { launchBrowser, openPage } from "#test/support/browser.ts";
import { KEY, startModel } from "#test/support/model.ts";
import { bundleEngine } from "../../../scripts/engine-bundle.ts";

const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self' http://127.0.0.1:*";
const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*, authorization" };

/** Passes a request on to the model, and gives its reply. */
async function forward(request, url) {
  const { method, headers } = request;
  return fetch(url, { method, headers, body: await request.text() });
}

export function engineSite() {
  setDefaultTimeout(90_000);
  const files = new Map();
  const endings = [];
  let browser;

  beforeAll(async () => {
    const engine = await bundleEngine();
    const page = await Bun.build({ entrypoints: [join(import.meta.dir, "engine-page.ts")], target: "browser" });
    const html = `<!doctype html><body data-worker="${engine.worker}" data-wasm="${engine.wasm}"><script type="module" src="page.js"></script>`;
    for (const file of engine.files) files.set(file.name, file);
    files.set("page.js", { type: "text/javascript", content: page.outputs[0] });
    files.set("", { type: "text/html", content: html });
    browser = await launchBrowser();
  });
  afterEach(async () => {
    await Promise.all(endings.splice(0).map((end) => end()));
  });
  afterAll(() => browser?.close());

  /** `provider` is a function of the model without CORS, and gives settings to use in place of the usual. */
  return async function start(replies, { provider = () => ({}), guards, relay = true, init } = {}) {
    const model = startModel(replies);
    const serve = (fetch) => Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch });
    const withCors = serve(async (request) => {
      if (request.method === "OPTIONS") return new Response(null, { headers: CORS });
      const { body, status } = await forward(request, `${model.base}/chat/completions`);
      return new Response(body, { status, headers: CORS });
    });
    const relayed = [];
    const site = serve((request) => {
      const name = new URL(request.url).pathname.replace("/app/", "");
      if (relay && name.startsWith("relay/")) return relayed.push(name) && forward(request, model.base);
      const file = files.get(name);
      if (!file) return new Response("Not found", { status: 404 });
      return new Response(file.content, { headers: { "content-type": file.type, "content-security-policy": POLICY } });
    });
    const { page, faults } = await openPage(browser);
    endings.push(async () => {
      await page.context().close();
      for (const server of [site, withCors, model]) server.stop(true);
      expect(faults).toEqual([]);
    });
    if (init) await page.addInitScript(init);
    await page.goto(`${site.url}app/`);
    const usual = { provider: "own", base: `${withCors.url}v1`, model: "m", wire: "chat", key: KEY, useRelay: false };
    const set = (name, value) =>
      page.evaluate(([name, text]) => localStorage.setItem(name, text), [name, JSON.stringify(value ?? null)]);
    await set("provider", { ...usual, ...provider(model) });
    await set("guards", guards);

    /** Calls a function of the page's `app`, such as "backend.undo". */
    const call = (path, ...args) =>
      page.evaluate(([path, args]) => path.split(".").reduce((part, name) => part[name], app)(...args), [path, args]);
    const events = (type) => page.evaluate((type) => app.events.filter((event) => event.type === type), type);
    return { page, model, relayed, call, events, set };
  };
}
