import { expect, onTestFinished, test } from "bun:test";
import { createHash } from "node:crypto";
import { chatStream, KEY } from "../support/model.ts";
import { model, product } from "../support/product.ts";

const PAGE = /http:\S+\/auth\?\S+(?=\s)/g;

/** OpenRouter's side: the page sends the browser back with a code, which only the right verifier turns into a key. */
function openRouter() {
  let challenge;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname === "/auth") {
        challenge = searchParams.get("code_challenge");
        return Response.redirect(`${searchParams.get("callback_url")}?code=granted`);
      }
      if (pathname === "/api/v1/auth/keys") {
        const { code, code_verifier, code_challenge_method } = await request.json();
        const hash = createHash("sha256").update(code_verifier).digest("base64url");
        const isRight = code === "granted" && hash === challenge && code_challenge_method === "S256";
        return isRight
          ? Response.json({ key: KEY })
          : Response.json({ error: { message: "Invalid code" } }, { status: 403 });
      }
      if (request.headers.get("authorization") !== `Bearer ${KEY}`) return new Response("No", { status: 401 });
      if (request.method === "GET") return Response.json({ data: [{ id: "small" }] });
      return new Response(chatStream({ text: "Done." }), { headers: { "content-type": "text/event-stream" } });
    },
  });
  onTestFinished(() => server.stop(true));
  const providers = { openrouter: { base: `http://127.0.0.1:${server.port}/api/v1` } };
  return product({ "../config/settings.json": JSON.stringify({ providers }) });
}

async function answer(ui, ...steps) {
  for (const [question, text] of steps) {
    await ui.shows(question);
    ui.type(`${text}\r`);
  }
}

async function pageShown(ui, times = 1) {
  await ui.shows(new RegExp(`(browser ends at.*){${times}}`, "s"));
  return ui.screen().match(PAGE).at(-1);
}

const NO_BROWSER = { env: { BROWSER: "true" } };

test("a first run signs in through the browser, and goes on into a session", async () => {
  const p = openRouter();
  const ui = p.terminal(["Hello"], NO_BROWSER);
  await answer(ui, [/3\. Sign in with OpenRouter.*Choose/s, "3"]);
  const page = await pageShown(ui);
  const callback = new URL(new URL(page).searchParams.get("callback_url"));
  expect((await fetch(`${callback.origin}/callback?code=stray`)).status).toBe(400);
  expect(await (await fetch(page)).text()).toContain("go back to the terminal");
  await answer(ui, [/type a name/, "small"], [/be kept.*Choose/s, ""]);
  await ui.shows(/Done\./);
  expect([ui.screen().includes(KEY), JSON.parse(p.read("../config/credentials")).keys[0].key]).toEqual([false, KEY]);
});

test("after a wrong code setup asks again, and takes the address from a browser on another machine", async () => {
  const p = openRouter();
  const ui = p.terminal(["setup", "-P", "openrouter", "-m", "small"], NO_BROWSER);
  await answer(ui, [/API base/, ""], [/Enter signs in/, ""], [/browser ends at/, "wrong"]);
  await answer(ui, [/sign-in failed.*Invalid code.*Enter signs in/s, ""]);
  const ended = (await fetch(await pageShown(ui, 2), { redirect: "manual" })).headers.get("location");
  ui.type(`${ended}\r`);
  await answer(ui, [/be kept.*Choose/s, ""]);
  expect([await ui.exited, (await p.cli(["--headless", "--prompt", "Go"])).code]).toEqual([0, 0]);
});

test("with several keys a first run asks which, even when the default has one, and remembers", async () => {
  const [minimax, work] = [model([]), model([])];
  const providers = { minimax: { base: minimax.base }, work: { base: work.base, model: "m", key_env: "WORK_KEY" } };
  const p = product({ "../config/settings.json": JSON.stringify({ providers }) });
  const env = { MINIMAX_API_KEY: "one", WORK_KEY: "two" };
  await p.cli(["--headless", "--prompt", "Go"], { env });
  const ui = p.terminal(["Hello"], { env });
  await answer(ui, [/Several providers have a key.*Choose 1/s, "work"]);
  await ui.shows(/Done\./);
  await p.cli(["--headless", "--prompt", "Go"], { env });
  expect([minimax.requests.length, work.requests.length]).toEqual([1, 2]);
});

test("setup asks for a cloud's missing part, or takes its whole address", async () => {
  const p = product();
  const { base, requests } = model([], () => new Response("Reached", { status: 400 }));
  const stdin = ["no good", new URL(base).origin, KEY, "mine", "file", ""].join("\n");
  const { stdout } = await p.cli(["setup", "-P", "azure"], { stdin });
  expect(stdout).toMatch(/Your resource, for https:..\{resource\}.*A name has letters/s);
  expect(JSON.parse(p.read("../config/settings.json")).providers.azure).toEqual({
    base: base.replace("/v1", "/openai/v1"),
    wire: "responses",
  });
  await p.cli(["--headless", "--prompt", "Go"]);
  expect(requests[0]).toMatchObject({ model: "mine", input: expect.anything() });
});

test("a key that the key command renewed is kept out of the session's log", async () => {
  const expired = () => new Response("expired", { status: 401 });
  const { base, headers } = model([expired, { code: 'return "token-0123456789-" + 2' }]);
  const key_command = "echo >> runs; echo token-0123456789-$(($(wc -l < runs)))";
  const p = product({
    "../config/settings.json": JSON.stringify({ providers: { work: { base, model: "m", key_command } } }),
  });
  const { done } = await p.json(["--headless", "--prompt", "Go", "-P", "work"]);
  expect([done.status, headers[1].get("authorization")]).toEqual(["ok", "Bearer token-0123456789-2"]);
  const logs = [...new Bun.Glob("**/*.jsonl").scanSync({ cwd: `${p.root}/..`, dot: true, absolute: true })];
  const logged = (await Promise.all(logs.map((log) => Bun.file(log).text()))).join();
  expect([logged.includes("token-0123456789-"), logged.includes("token-0123456789-2")]).toEqual([true, false]);
});
