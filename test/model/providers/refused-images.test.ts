import { expect, test } from "bun:test";
import { GIF, PNG } from "#test/support/images.ts";
import { product } from "#test/support/product.ts";

const view = (path) => ({ code: `await tools.view_image({ path: "${path}" })` });
const holds = (request, text) => JSON.stringify(request).includes(text);
const refusing = (text, message) => (request) =>
  holds(request, text) ? Response.json({ error: { message } }, { status: 400 }) : { text: "Done." };
const textOnly = refusing("image_url", "unknown variant `image_url`, expected `text`");

test("a model that takes no images is told so, and its session goes on", async () => {
  const p = product({ "a.png": PNG });
  const first = await p.agent([view("a.png"), textOnly, { code: "return 1" }], [], { otherwise: textOnly });
  expect([first.code, first.requests.length]).toEqual([0, 4]);
  expect(first.stdout).toContain("will not see a.png");
  expect(holds(first.requests[3], "a.png is not shown")).toBe(true);
  expect((await p.agent([], ["-c"], { otherwise: textOnly })).code).toBe(0);
});

test("the images before a bad one are still shown", async () => {
  const p = product({ "a.png": PNG, "b.gif": GIF });
  const otherwise = refusing("image/gif", "Could not process image");
  const { code, requests } = await p.agent([view("a.png"), view("b.gif")], [], { otherwise });
  expect([code, holds(requests.at(-1), "image/png")]).toEqual([0, true]);
});

test("the user's own refused image ends that turn, but not the session", async () => {
  const p = product({ "a.png": PNG });
  const first = await p.agent([], ["--image", "a.png"], { otherwise: textOnly });
  expect([first.code, first.requests.length]).toEqual([1, 1]);
  expect((await p.agent([], ["-c"], { otherwise: textOnly })).code).toBe(0);
});

test("a refusal for another cause leaves the images alone", async () => {
  const p = product({ "a.png": PNG });
  const { code, requests } = await p.agent([view("a.png")], [], { otherwise: refusing("", "bad temperature") });
  expect([code, requests.length]).toEqual([1, 2]);
});
