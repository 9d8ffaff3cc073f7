// A real llama-server on loopback, with a tiny model of random weights. Not part of `npm test`. After a build, run:
//   LLAMA_SERVER=/path/to/llama-server node_modules/.bin/bun test --timeout 300000 ./test/peers/llama.peer.ts
// conda-forge has it as llama.cpp. Its checks of a request, its window and its errors are real; its words are not.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KEY } from "../support/model.ts";
import { product, until } from "../support/product.ts";
import { ANSWER, STEERING, THOUGHT, tinyModel } from "./tiny-model.ts";

const { LLAMA_SERVER } = process.env;
const WINDOW = 16_384;
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

describe.skipIf(!LLAMA_SERVER)("llama-server", () => {
  let folder;
  let server;
  let base;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "llama-"));
    const [model, log] = [join(folder, "tiny.gguf"), join(folder, "log")];
    await Bun.write(model, tinyModel());
    await Bun.write(log, "");
    const probe = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
    const { port } = probe;
    await probe.stop(true);
    const flags = ["--host", "127.0.0.1", "--port", port, "-c", WINDOW, "-np", 1, "-t", 1, "--api-key", KEY];
    server = Bun.spawn([LLAMA_SERVER, "-m", model, ...flags.map(String), ...STEERING], { stderr: Bun.file(log) });
    base = `http://127.0.0.1:${port}/v1`;
    await until(async () => (await Bun.file(log).text()).includes("server is listening"));
  });

  afterAll(async () => {
    server.kill();
    await server.exited;
    rmSync(folder, { recursive: true });
  });

  test("tells its window", async () => {
    const { stdout } = await product().cli([
      "doctor",
      "--live",
      "-P",
      "llama.cpp",
      "--api-base",
      base,
      "--api-key",
      KEY,
    ]);
    expect(stdout.replaceAll(",", "")).toContain(String(WINDOW));
  });

  describe.each(["chat", "responses", "anthropic"])("on the %s wire", (wire) => {
    function connected(more = {}, files = {}) {
      const preset = { base, wire, max_tokens: 50, extra_body: more };
      const settings = JSON.stringify({ providers: { "llama.cpp": preset } });
      const place = product({ "../config/settings.json": settings, ...files });
      const flags = ["--headless", "-P", "llama.cpp", "--api-base", base, "--api-key", KEY];
      return (prompt, ...others) => place.json([...flags, "--prompt", prompt, ...others]);
    }

    test.each([true, false])("takes back a thought, a call and its result (stream: %p)", async (stream) => {
      const ran = await connected({ stream })("Multiply.");
      expect(ran.done).toMatchObject({ status: "ok", text: ANSWER });
      expect([ran.results.map(({ value }) => value), ran.all("retry")]).toEqual([[42], []]);
      expect(ran.all("reasoning").map(({ text }) => text)).toEqual([THOUGHT]);
      const [first, second] = ran.all("usage");
      expect(second.input).toBeGreaterThan(first.input);
      expect(second.cachedInput).toBeGreaterThanOrEqual(first.input);
    });

    test("refuses too long a request in words that are read as an overflow, with its window", async () => {
      // Each digit is a token here, so this passes the estimate and not the server.
      const { done } = await connected()("7".repeat(WINDOW));
      expect(done.error).toContain(`exceeds the available context size (${WINDOW} tokens)`);
      expect(done.error).toContain("could not be made short enough");
    });

    test("has a session compacted after its overflow, which then goes on", async () => {
      const ask = connected();
      await ask("7".repeat(WINDOW * 0.4));
      const ran = await ask("8".repeat(WINDOW * 0.5), "-c");
      expect([ran.all("compaction").length, ran.done.status, ran.done.error]).toEqual([1, "ok", undefined]);
    });

    test("refuses a wrong key and an image at once, each with its cure", async () => {
      const ask = connected({}, { "a.png": Buffer.from(PNG, "base64") });
      const [key, image] = [await ask("Hi", "--api-key", "sk-wrong-0123456789"), await ask("Hi", "--image", "a.png")];
      expect(key.done.error).toContain("Invalid API Key. Check the API key.");
      expect(image.done.error).toMatch(/image input is not supported.*Leave the image out/);
      expect([...key.all("retry"), ...image.all("retry")]).toEqual([]);
    });
  });
});
