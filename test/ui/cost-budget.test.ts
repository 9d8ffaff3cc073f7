import { expect, test } from "bun:test";
import { model, product } from "../support/product.ts";
import { editor } from "./editor/editor.ts";
import { listening, said } from "./http/served.ts";

const FLAGS = ["-P", "work", "--cost-budget", "1.5"];
const STOPPED = /cost budget of \$1\.50/;

/** A model that never ends its turn, at a dollar a reply. */
function priced() {
  const { base, requests } = model([], { code: "return 1" });
  const work = { base, model: "m", price: { input: 0, output: 100_000 } };
  return { place: product({ "../config/settings.json": JSON.stringify({ providers: { work } }) }), requests };
}

test.each(["dumb", "xterm-256color"])("the cost budget ends a turn in a %s terminal", async (TERM) => {
  const { place, requests } = priced();
  await place.terminal([...FLAGS, "Go"], { env: { TERM } }).shows(STOPPED);
  expect(requests.length).toBe(2);
});

test("the cost budget ends a turn in the server", async () => {
  const { place, requests } = priced();
  const server = await listening(place, ["serve", ...FLAGS]);
  expect(JSON.stringify(await said(await server.session(), "Go"))).toMatch(STOPPED);
  expect(requests.length).toBe(2);
});

test("the cost budget ends a turn in an editor", async () => {
  const { place, requests } = priced();
  const session = await (await editor(place, null, { flags: FLAGS })).open();
  const ended = await session.prompt("Go").catch(({ message }) => message);
  expect(JSON.stringify([ended, session.updates()])).toMatch(STOPPED);
  expect(requests.length).toBe(2);
});
