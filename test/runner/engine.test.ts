import { expect, test } from "bun:test";
import wasmPath from "@jitl/quickjs-wasmfile-release-sync/wasm" with { type: "file" };
import { servePrograms } from "#runner/engine.ts";
import { DEFAULT_LIMITS } from "#runner/program.ts";

test("the engine runs over any channel, and sends the calls of one tick in one message", async () => {
  const program = { code: "return Promise.all([tools.a(), tools.a()])", tools: ["a"] };
  const incoming = [{ program, limits: DEFAULT_LIMITS }, [0, 1].map((id) => ({ id, ok: true, value: id }))];
  const sent = [];
  await servePrograms(await Bun.file(wasmPath).arrayBuffer(), 16, {
    receive: () => JSON.stringify(incoming.shift()),
    send: (lines) => sent.push(Bun.JSONL.parse(lines).map((report) => report.type)),
  });
  expect(sent).toEqual([["started"], ["call", "call", "idle"], ["returned"]]);
});
