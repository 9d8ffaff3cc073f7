import { expect, test } from "bun:test";
import { KEY } from "../support/model.ts";
import { model, OPEN, product } from "../support/product.ts";

const refusal = (status, message) => Response.json({ error: { message } }, { status });

test("doctor sends nothing, and with --live one request, whose call is not run", async () => {
  const p = product();
  const { flags, requests } = model([{ code: `${OPEN}await tools.write_file({ path: "ran", content: "" })` }]);
  await p.cli(["doctor", ...flags]);
  expect(requests).toEqual([]);
  const { code, stdout } = await p.cli(["doctor", "--live", ...flags]);
  expect([code, requests.length, requests[0].tools.length, p.exists("ran")]).toEqual([0, 1, 1, false]);
  expect(stdout).toMatch(/ok: m answered.*took the key\n.*ok: It made the tool call\n.*100 tokens in and 10 out/);
  expect(stdout.replace(/^.*Others with.*$/m, "")).not.toMatch(/minimax/i);
});

test.each([
  [() => refusal(401, `Wrong key ${KEY}`), /FAILED: .*answered 401: Wrong key \[key\].*--api-key/],
  [() => refusal(529, "Overloaded"), /FAILED: .*answered 529: Overloaded/],
  [{ text: "It is 42." }, /ok: m answered.*\n.*FAILED: It made no tool call, and said "It is 42\.".*--protocol/],
  [{ args: "{" }, /FAILED: Its tool call is malformed/],
])("a failure is exit 1, with its cause, after one request (%#)", async (reply, said) => {
  const { flags, requests } = model([reply]);
  const { code, stdout } = await product().cli(["doctor", "--live", ...flags]);
  expect([code, requests.length, stdout]).toEqual([1, 1, expect.stringMatching(said)]);
});

test("a key that MiniMax rejects may be from its other region", async () => {
  const { flags } = model([() => refusal(401, "invalid api key (2049)")]);
  const { stdout } = await product().cli(["doctor", "--live", "-P", "minimax", ...flags]);
  expect(stdout).toMatch(/FAILED.*2049.*api\.minimax\.io.*minimax-global/);
});

test("with no key, it says so", async () => {
  const { code, stdout } = await product().cli(["doctor", "--live", "--api-base", model([]).base]);
  expect([code, stdout]).toEqual([1, expect.stringContaining("FAILED: There is no API key")]);
});
