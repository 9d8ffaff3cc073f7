import { expect, onTestFinished, test } from "bun:test";
import { chatStream } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";
import { KEYS, openScreen } from "#test/support/screen.ts";

const GOOD_KEY = "sk-good-0123456789";

/** A provider named "local" in the user's settings, which knows one key and lists two models. */
function withProvider(settings = {}) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (request.headers.get("authorization") !== `Bearer ${GOOD_KEY}`) return new Response("", { status: 401 });
      if (request.method === "GET") return Response.json({ data: [{ id: "small" }, { id: "large" }] });
      requests.push(await request.json());
      return new Response(chatStream({ text: "From local." }), { headers: { "content-type": "text/event-stream" } });
    },
  });
  onTestFinished(() => server.stop(true));
  const local = { base: `http://127.0.0.1:${server.port}/v1`, model: "usual", key_env: "LOCAL_KEY" };
  const place = product({ "../config/settings.json": JSON.stringify({ providers: { local }, ...settings }) });
  return { place, requests };
}

async function answer(ui, line, shown) {
  ui.say(line);
  return ui.shows(shown);
}

test("/model lists the API's models first, marked; the model, effort and protocol are then used", async () => {
  const { place, requests } = withProvider({ provider: "local" });
  const ui = await openScreen([], { place, connect: false, env: { LOCAL_KEY: GOOD_KEY } });
  await ui.shows("Build");
  expect(await answer(ui, "/model", "large")).toMatch(/small +\(api\).*\n.*large +\(api\).*\n.*usual/);
  await answer(ui, "large", "Using large from local");
  await answer(ui, "/effort", "Reasoning effort");
  await answer(ui, "high", "The effort is high");
  await answer(ui, "/protocol ctl", "The protocol is ctl");
  await answer(ui, "Hello", "From local.");
  expect(requests[0].model).toBe("large");
  expect(requests[0].tools).toBeUndefined();
  expect(JSON.parse(ui.read("../config/settings.json"))).toMatchObject({ effort: "high", models: { local: "large" } });
});

test("/model offers those of CST_MODELS before the API's, each once", async () => {
  const { place, requests } = withProvider({ provider: "local" });
  const env = { LOCAL_KEY: GOOD_KEY, CST_MODELS: " unlisted, large,," };
  const ui = await openScreen([], { place, connect: false, env });
  await ui.shows("Build");
  expect(await answer(ui, "/model", "small")).toMatch(/unlisted.*\n.*large +\(api\).*\n.*small +\(api\).*\n.*usual/);
  await answer(ui, "unl", "Using unlisted from local");
  await answer(ui, "Hello", "From local.");
  expect(requests[0].model).toBe("unlisted");
});

test("/provider asks for a missing key, checks it, and never shows it", async () => {
  const { place } = withProvider();
  const ui = await openScreen([], { place });
  await answer(ui, "/provider nowhere", 'There is no provider "nowhere"');
  await answer(ui, "/provider", /local +needs a key/);
  await answer(ui, "local", "API key for");
  await answer(ui, "sk-wrong-0123456789", "rejected that key");
  await answer(ui, GOOD_KEY, "Where should the key be kept?");
  await answer(ui, "", "Using usual from local");
  await answer(ui, "Hello", "From local.");
  expect(ui.raw()).not.toContain(GOOD_KEY);
});

test("backing out of /key changes nothing", async () => {
  const ui = await openScreen();
  await answer(ui, "/key", "API key for");
  ui.type(KEYS.escape);
  await ui.hides("API key for");
  await answer(ui, "Hello", "Done.");
  expect(ui.exists("../config/credentials")).toBe(false);
});

test("the first run leads, in Chinese too, from the welcome to a session; Esc goes back", async () => {
  const { place, requests } = withProvider();
  const ui = await openScreen([], { place, connect: false, flags: ["-P", "local"], env: { LANG: "zh_CN.UTF-8" } });
  await ui.shows("观看演示");
  await answer(ui, "", "API 密钥（不显示）");
  ui.type(KEYS.escape);
  await ui.shows("观看演示");
  await answer(ui, "", "API 密钥（不显示）");
  await answer(ui, "sk-wrong-0123456789", "拒绝了这个密钥");
  await answer(ui, GOOD_KEY, "usual（API 未列出）");
  await answer(ui, "large", "密钥保存在哪里？");
  await answer(ui, "", "构建");
  await answer(ui, "你好", "From local.");
  expect(requests[0].model).toBe("large");
});
