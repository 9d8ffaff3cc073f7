import { expect, test } from "bun:test";
import fs from "node:fs";
import fc from "fast-check";
import { imageTypeOf } from "#system/files/image.ts";
import { GIF, JPEG, PNG, pngOf, WEBP } from "#test/support/images.ts";
import { product } from "#test/support/product.ts";

const LIMIT = 8 * 2 ** 20;
const url = (type, bytes) => `data:image/${type};base64,${bytes.toString("base64")}`;
const imagesIn = (request) => JSON.stringify(request).match(/data:image[^"]+/g) ?? [];
const flagsFor = (paths) => paths.flatMap((path) => ["--image", path]);

test("--image sends each format as what it is, whatever its name says", async () => {
  const files = { "a.jpg": PNG, "b.png": JPEG, c: GIF, "d é.txt": WEBP };
  const { requests, code } = await product(files).agent([], flagsFor(Object.keys(files)));
  expect(code).toBe(0);
  expect(imagesIn(requests[0])).toEqual([url("png", PNG), url("jpeg", JPEG), url("gif", GIF), url("webp", WEBP)]);
});

test("an image named with @ is sent once, and so is another of the same name", async () => {
  const place = product({ "old/a.png": PNG, "new/a.png": GIF });
  const { requests } = await place.agent([], ["--image", "old/a.png", "--prompt", "Compare @old/a.png and @new/a.png"]);
  expect(imagesIn(requests[0])).toEqual([url("png", PNG), url("gif", GIF)]);
});

test("--image finds a file in the workspace that -w names", async () => {
  const { requests } = await product({ "sub/a.png": PNG }).agent([], ["-w", "sub", "--image", "a.png"]);
  expect(imagesIn(requests[0])).toEqual([url("png", PNG)]);
});

test.each([
  [["none.png"], /none\.png does not exist/],
  [["text.png"], /not a PNG, JPEG, GIF or WebP.*Convert/],
  [["empty.png"], /is empty/],
  [["."], /not a regular file/],
  [["big.png"], /limit of 8 MiB.*Scale/],
  [Array(9).fill("a.png"), /9 times.*8 images/],
])("--image %p is refused before any request", async (paths, message) => {
  const place = product({ "a.png": PNG, "text.png": "<svg/>", "empty.png": "", "big.png": pngOf(LIMIT + 1) });
  const { code, stderr, requests } = await place.agent([], flagsFor(paths));
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toMatch(message);
});

test("view_image shows the model its images in the order asked for, up to exactly 8 MiB", async () => {
  const place = product({ "big.png": pngOf(LIMIT), "b.gif": GIF });
  const code = 'await Promise.all(["big.png", "b.gif"].map((path) => tools.view_image({ path })))';
  const { requests } = await place.agent([{ code }]);
  expect(imagesIn(requests[1]).map((found) => found.length)).toEqual([
    url("png", pngOf(LIMIT)).length,
    url("gif", GIF).length,
  ]);
});

test("a ninth image fails, and the first eight still arrive", async () => {
  const code = 'for (let i = 0; i < 9; i++) await tools.view_image({ path: "a.png" })';
  const { requests, result } = await product({ "a.png": PNG }).agent([{ code }]);
  expect(result.error.message).toContain("8 images");
  expect(imagesIn(requests[1])).toHaveLength(8);
});

test("view_image names the cause of a refusal, and read_file points to it", async () => {
  const place = product({ "a.png": PNG, "a.svg": "<svg/>", "huge.png": PNG });
  fs.truncateSync(place.path("huge.png"), 2 ** 30);
  const messages = await place.value(`
    const calls = ["a.svg", "huge.png", "none.png", "."].map((path) => tools.view_image({ path }));
    const all = await Promise.allSettled([...calls, tools.read_file({ path: "a.png" })]);
    return all.map((each) => each.reason.message);`);
  const causes = [/not a PNG/, /8 MiB/, /does not exist/, /folder/, /view_image/];
  expect(messages).toEqual(causes.map((cause) => expect.stringMatching(cause)));
});

test("path rules hold for view_image, through a link too", async () => {
  const place = product({ ".env": PNG });
  place.link(".env", "a.png");
  const { calls, requests } = await place.agent([{ code: 'await tools.view_image({ path: "a.png" })' }]);
  expect(calls[0].decision).toBe("deny");
  expect(imagesIn(requests)).toEqual([]);
});

test("only the signature decides the type, and a part of one is none", () => {
  const samples = fc.constantFrom([PNG, 8, "png"], [JPEG, 3, "jpeg"], [GIF, 6, "gif"], [WEBP, 12, "webp"]);
  const property = fc.property(samples, fc.uint8Array(), fc.nat(), ([bytes, length, type], rest, cut) => {
    expect(imageTypeOf(Buffer.concat([bytes.subarray(0, length), rest]))).toBe(`image/${type}`);
    expect(imageTypeOf(bytes.subarray(0, cut % length))).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
  expect(imageTypeOf(Buffer.from("RIFF\0\0\0\0WAVEfmt "))).toBeUndefined();
});
