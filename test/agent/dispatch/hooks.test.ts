import { expect, test } from "bun:test";
import { lastTold } from "#test/support/model.ts";
import { model, product, until } from "#test/support/product.ts";

const WORKER = `
import { appendFileSync } from "node:fs";
for await (const line of console) {
  if (!line) continue;
  const { id, method, params } = JSON.parse(line);
  appendFileSync(import.meta.dir + "/../../heard", method + " " + params.tool + "\\n");
  const refused = { decision: "deny", reason: "It is frozen." };
  const before = params.args?.path === "frozen" ? refused : { decision: "allow" };
  const after = params.changed?.length ? { note: "Looked at " + params.changed } : {};
  console.log(JSON.stringify({ id, result: method === "before_tool" ? before : after }));
}`;

function hookedProduct() {
  const worker = { command: [process.execPath, "worker.mjs"], hooks: { before_tool: ["*"], after_tool: ["*"] } };
  return product({
    "../config/plugins/watch/plugin.json": JSON.stringify({ worker }),
    "../config/plugins/watch/worker.mjs": WORKER,
  });
}

const write = (path) => `await tools.write_file({ path: "${path}", content: "x" })`;
const BASIC = ["--preset", "basic"];

test("hooks hear only what the guards allow, can refuse it, and their notes reach the model", async () => {
  const place = hookedProduct();
  const code = [".env", "frozen", "free"].map((path) => `${write(path)}.catch(() => {})`).join("\n");
  const { calls, requests } = await place.agent([{ code }], BASIC);
  expect([calls.map(({ decision }) => decision), place.exists("frozen")]).toEqual([["deny", "deny", "allow"], false]);
  expect(place.read("../config/heard")).toBe("before_tool write_file\nbefore_tool write_file\nafter_tool write_file\n");
  expect(lastTold(requests[1])).toMatch(/It is frozen\./);
  expect(lastTold(requests[1])).toMatch(/Looked at free/);
});

test("hooks hold for a subagent too", async () => {
  const place = hookedProduct();
  const replies = [{ code: 'await tools.task({ description: "d", prompt: "Work." })' }, { code: write("frozen") }];
  const { requests } = await place.agent(replies, BASIC);
  expect([lastTold(requests[2]), place.exists("frozen")]).toEqual([expect.stringContaining("It is frozen."), false]);
});

test("hooks hear of staged changes once the review has written them", async () => {
  const place = hookedProduct();
  const { flags, requests } = model([{ code: write("free") }]);
  const terminal = place.terminal([...flags, ...BASIC, "-A", "ask", "Go."]);
  await terminal.shows(/Allow\?/);
  terminal.type("y\r");
  await until(() => requests.length === 2);
  expect(place.read("../config/heard")).toEndWith("after_tool review_changes\n");
  expect(lastTold(requests[1])).toMatch(/Looked at free/);
});
