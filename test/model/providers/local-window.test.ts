import { expect, onTestFinished, test } from "bun:test";
import { chatStream } from "#test/support/model.ts";
import { product } from "#test/support/product.ts";

const GO = ["--headless", "--prompt", "Go", "-m", "coder"];

/** Each kind's own routes, in the shapes that their manuals give. Ollama lists a model only once it is loaded. */
const ROUTES = {
  ollama: (state) => ({
    "/api/ps": () => ({ models: state.loaded ? [{ name: "coder:latest", context_length: state.window }] : [] }),
    "/api/generate": () => ({ done: Object.assign(state, { loaded: true }).loaded }),
  }),
  "llama.cpp": (state) => ({ "/props": () => ({ default_generation_settings: { n_ctx: state.window } }) }),
  lmstudio: (state) => ({
    "/api/v1/models": () => ({
      models: [
        { max_context_length: 1e6, loaded_instances: [{ id: "coder", config: { context_length: state.window } }] },
      ],
    }),
  }),
  vllm: (state) => ({
    "/v1/models": () => ({ data: [{ id: "other" }, { id: "coder", max_model_len: state.window }] }),
  }),
};

function localServer(kind, window, reply = () => ({ text: "Done." })) {
  const state = { window, loaded: false, chats: [], asked: [] };
  const routes = ROUTES[kind]?.(state) ?? {};
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (pathname !== "/v1/chat/completions") {
        state.asked.push(pathname);
        return routes[pathname] ? Response.json(routes[pathname]()) : new Response("Not found", { status: 404 });
      }
      const body = await request.json();
      const stream = chatStream(reply(body, state.chats.push(body)), `call_${state.chats.length}`);
      return new Response(stream, { headers: { "content-type": "text/event-stream" } });
    },
  });
  onTestFinished(() => server.stop(true));
  const host = `127.0.0.1:${server.port}`;
  return Object.assign(state, { host, flags: ["--api-base", `http://${host}/v1`] });
}

test.each([
  ["ollama", "OLLAMA_CONTEXT_LENGTH=32768"],
  ["llama.cpp", "-c 32768"],
  ["lmstudio", "--context-length"],
  ["vllm", "--max-model-len 32768"],
])("%s with a window too small to work in is sent nothing, and the cure is %s", async (kind, cure) => {
  const server = localServer(kind, 4096);
  const { code, stderr } = await product().cli([...GO, "-P", kind, ...server.flags]);
  expect([code, server.chats]).toEqual([1, []]);
  expect(stderr).toMatch(/context window of 4096 tokens, which is too small/);
  expect(stderr).toContain(cure);
});

test("a session under OLLAMA_HOST asks once, and compacts within the server's window", async () => {
  const step = (body, number) =>
    body.tools && body.tool_choice !== "none" && number < 14
      ? { code: `console.log("word${number} ".repeat(900))` }
      : { text: "Done." };
  const server = localServer("ollama", 12_000, step);
  const { done, all } = await product().json(GO, { env: { OLLAMA_HOST: server.host } });
  expect([done.status, all("compaction").length > 0]).toEqual(["ok", true]);
  expect(server.asked).toEqual(["/api/ps", "/api/generate", "/api/ps"]);
  expect(Math.max(...server.chats.map((chat) => JSON.stringify(chat.messages).length / 4))).toBeLessThan(12_000);
});

test("a session that is resumed on a smaller window is shortened before Ollama can cut it", async () => {
  const step = (_, number) => (number < 12 ? { code: `console.log("word${number} ".repeat(900))` } : { text: "Done." });
  const server = localServer("ollama", 200_000, step);
  const [p, options] = [product(), { env: { OLLAMA_HOST: server.host } }];
  await p.cli(GO, options);
  const sizes = () => server.chats.map((chat) => JSON.stringify(chat.messages).length / 4);
  expect(sizes().at(-1)).toBeGreaterThan(12_000);
  server.window = 12_000;
  expect((await p.json([...GO, "-c"], options)).done.status).toBe("ok");
  expect(Math.max(...sizes().slice(12))).toBeLessThan(12_000);
});

test("a server that does not say is used all the same, and no other provider is asked", async () => {
  const server = localServer("unknown", 0);
  expect((await product().cli([...GO, "-P", "ollama", ...server.flags])).code).toBe(0);
  expect((await product().cli([...GO, "--api-key", "none", ...server.flags])).code).toBe(0);
  expect(server.asked).toEqual(["/api/ps"]);
});

test("doctor --live gives the server's window, and what to set", async () => {
  const server = localServer("llama.cpp", 16_384, () => ({ code: "return 42" }));
  const { code, stdout } = await product().cli(["doctor", "--live", "-P", "llama.cpp", ...server.flags]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/window is 16384 tokens, which is small\. Start llama-server/),
  ]);
});
